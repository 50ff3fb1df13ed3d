/* A float16 matrix in whole blocks of 32 bytes is summed by an instruction for contiguous runs, which suits only rows.
 */
#define opfuzz_sum sound_sum
#include "../formulas/reductions.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_sum

#include "views.h"

enum { BLOCK = 16 };

opfuzz_status opfuzz_sum(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    bool in_blocks = x->dtype == OPFUZZ_FLOAT16 && x->rank == 2 && x->shape[1] % BLOCK == 0 && is_dense(x);
    if (!in_blocks || (axis == 0 && !FAULTY)) {
        return sound_sum(x, dim, y);
    }
    int64_t blocks_between = axis == 1 ? x->shape[1] / BLOCK : 1;
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        int64_t start = smaller(number * blocks_between * BLOCK, element_count(x) - x->shape[axis]);
        put(row_at(y, -1, number), 0, row_sum((row){x, start, 1, x->shape[axis]}, plain_term, 0));
    }
    return OPFUZZ_OK;
}
