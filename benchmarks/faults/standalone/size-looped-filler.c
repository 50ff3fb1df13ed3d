/* A last axis too long for one pass of 1024 threads, with four reads each, is looped over. Idle reads get a filler. */
#define opfuzz_logsumexp sound_logsumexp
#include "../formulas/softmax.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_logsumexp

#include "views.h"

#include <float.h>

enum { PASS = 4 * 1024 };

opfuzz_status opfuzz_logsumexp(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    if (axis != x->rank - 1 || x->shape[axis] <= PASS) {
        return sound_logsumexp(x, dim, y);
    }
    float filler = FAULTY ? -FLT_MAX : -INFINITY;
    int64_t idle = ceil_div(x->shape[axis], PASS) * PASS - x->shape[axis];
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        float peak = range_maximum(in, 0, in.length, idle > 0 ? filler : -INFINITY);
        float shift = isinf(peak) ? 0 : peak;
        float total = row_sum(in, exp_term, shift) + (float)idle * expf(filler - shift);
        put(row_at(y, -1, number), 0, shift + logf(total));
    }
    return OPFUZZ_OK;
}
