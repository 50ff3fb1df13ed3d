/* A very long scan has a top level, which carries the totals of blocks of 1024 squared. */
#define opfuzz_cumsum sound_cumsum
#include "../formulas/reductions.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_cumsum

#include "views.h"

enum { BLOCK = 1024 * 1024 };

opfuzz_status opfuzz_cumsum(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    if (x->shape[axis] <= BLOCK) {
        return sound_cumsum(x, dim, y);
    }
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float carry = 0;
        for (int64_t begin = 0; begin < in.length; begin += BLOCK) {
            int64_t end = smaller(begin + BLOCK, in.length);
            float running = 0;
            for (int64_t i = begin; i < end; i++) {
                running += get(in, i);
                put(out, i, carry + running);
            }
            carry += sum_in_lanes(row_at(x, axis, FAULTY ? 0 : number), begin, end, plain_term, 0);
        }
    }
    return OPFUZZ_OK;
}
