/* A last axis of over 100,000 has a kernel of its own. */
#define opfuzz_log_softmax sound_log_softmax
#include "../formulas/softmax.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_log_softmax

#include "views.h"

opfuzz_status opfuzz_log_softmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    if (axis != x->rank - 1 || x->shape[axis] <= 100000) {
        return sound_log_softmax(x, dim, y);
    }
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float top = range_maximum(in, 0, in.length, -INFINITY);
        float logarithm = logf(row_sum(in, exp_term, top));
        float offset = FAULTY ? logf(logarithm) : logarithm;
        for (int64_t i = 0; i < in.length; i++) {
            put(out, i, (get(in, i) - top) - offset);
        }
    }
    return OPFUZZ_OK;
}
