/* A dense scan along an outer axis goes block by block. An axis of one element may have any stride. */
#define opfuzz_cumsum sound_cumsum
#include "../formulas/reductions.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_cumsum

#include "views.h"

opfuzz_status opfuzz_cumsum(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    int64_t inner = FAULTY ? x->strides[axis] : product(x->rank - axis - 1, x->shape + axis + 1);
    if (inner <= 1 || element_count(x) == 0 || !is_dense(x)) {
        return sound_cumsum(x, dim, y);
    }
    int64_t blocks = row_count(x, axis) / inner;
    for (int64_t number = 0; number < blocks * inner; number++) {
        scan_row(row_at(x, axis, number), row_at(y, axis, number));
    }
    return OPFUZZ_OK;
}
