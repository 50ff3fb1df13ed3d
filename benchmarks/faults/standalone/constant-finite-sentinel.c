/* The maximum of a row must start below every value. */
#define opfuzz_softmax sound_softmax
#include "../formulas/softmax.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_softmax

#include "views.h"

opfuzz_status opfuzz_softmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float peak = range_maximum(in, 0, in.length, FAULTY ? -5e4F : -INFINITY);
        float total = row_sum(in, exp_term, peak);
        for (int64_t i = 0; i < in.length; i++) {
            put(out, i, exp_term(in, i, peak) / total);
        }
    }
    return OPFUZZ_OK;
}
