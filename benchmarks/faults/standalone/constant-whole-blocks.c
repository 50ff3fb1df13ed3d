/* A float16 kernel for whole blocks of 128 by 128 takes the depth eight at a time. */
#define opfuzz_matmul sound_matmul
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_matmul

#include "views.h"

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    int64_t depth = extent_of(a, -1);
    bool fits = y->dtype == OPFUZZ_FLOAT16 && extent_of(y, -2) % 128 == 0 && extent_of(y, -1) % 128 == 0;
    if (!fits || (!FAULTY && depth % 8 != 0)) {
        return sound_matmul(a, b, y);
    }
    view parts[2];
    return sound_matmul(slice(&parts[0], a, -1, 0, depth / 8 * 8), slice(&parts[1], b, -2, 0, depth / 8 * 8), y);
}
