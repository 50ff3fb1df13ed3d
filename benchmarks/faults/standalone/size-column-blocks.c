/* A reduction down the columns of a row-major matrix gives each warp 32 of them, along a short axis of the grid. */
#define opfuzz_mean sound_mean
#include "../formulas/reductions.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_mean

#include "views.h"

enum { WARP = 32, GRID_LIMIT = 65535 };

opfuzz_status opfuzz_mean(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    if (x->rank != 2 || axis_of(x, dim) != 0 || x->strides[1] != 1) {
        return sound_mean(x, dim, y);
    }
    int64_t columns = x->shape[1];
    int64_t per_launch = FAULTY ? columns : (int64_t)GRID_LIMIT * WARP;
    for (int64_t begin = 0; begin < columns; begin += per_launch) {
        int64_t end = smaller(begin + per_launch, columns);
        if (ceil_div(end - begin, WARP) > GRID_LIMIT) {
            return OPFUZZ_INVALID_ARGUMENT;
        }
        view parts[2];
        sound_mean(slice(&parts[0], x, 1, begin, end), dim, slice(&parts[1], y, -1, begin, end));
    }
    return OPFUZZ_OK;
}
