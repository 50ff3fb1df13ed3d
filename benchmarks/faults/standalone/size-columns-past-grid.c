/* One launch covers 65,536 tiles of 16 columns. */
#define opfuzz_matmul sound_matmul
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_matmul

#include "views.h"

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    const int64_t per_launch = 65536L * 16;
    int64_t columns = extent_of(y, -1);
    int64_t launches = FAULTY ? 1 : ceil_div(columns, per_launch);
    for (int64_t launch = 0; launch < launches; launch++) {
        int64_t begin = launch * per_launch;
        int64_t end = smaller(begin + per_launch, columns);
        view parts[2];
        sound_matmul(a, slice(&parts[0], b, -1, begin, end), slice(&parts[1], y, -1, begin, end));
    }
    return OPFUZZ_OK;
}
