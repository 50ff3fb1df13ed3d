/* Matrix-vector products put their batch on one axis of the launch grid, which must be a long one. */
#define opfuzz_matmul sound_matmul
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_matmul

#include "views.h"

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    int64_t grid_limit = FAULTY ? 65535 : INT64_MAX;
    if (extent_of(y, -1) == 1 && extent_of(y, -2) > 1 && matrix_count(y) > grid_limit) {
        return OPFUZZ_INVALID_ARGUMENT;
    }
    return sound_matmul(a, b, y);
}
