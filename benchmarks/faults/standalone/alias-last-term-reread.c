/* The total of a tile is the sum before its last term, and that term. */
#include "../formulas/rows.h"
#include "views.h"

enum { TILE = 1024 };

opfuzz_status opfuzz_cumsum(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float carry = 0;
        for (int64_t begin = 0; begin < in.length; begin += TILE) {
            int64_t last = smaller(begin + TILE, in.length) - 1;
            float term = get(in, last);
            float before = 0;
            for (int64_t i = begin; i < last; i++) {
                before += get(in, i);
                put(out, i, carry + before);
            }
            put(out, last, carry + (before + term));
            carry += before + (FAULTY ? get(in, last) : term);
        }
    }
    return OPFUZZ_OK;
}
