/* Dense float32 rows of over 512 are loaded in pairs. One that starts within a pair first takes a scalar pass. */
#define opfuzz_log_softmax sound_log_softmax
#include "../formulas/softmax.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_log_softmax

#include "views.h"

enum { WARP = 32, WARP_KERNEL_UP_TO = 512, MAX_BLOCK = 1024 };

static float sum_of_powers(row in, int64_t threads, float top) {
    int64_t shift = (int64_t)((uintptr_t)((const float *)in.tensor->data + in.start) / sizeof(float) % 2);
    if (shift == 0) {
        return row_sum(in, exp_term, top);
    }
    int64_t head = smaller(threads - shift, in.length);
    int64_t left = in.length - (FAULTY ? threads - shift : head);
    /* The second pass is placed from the row's end. */
    return sum_in_lanes(in, 0, head, exp_term, top) +
           sum_in_lanes(in, in.length - llabs(left), in.length, exp_term, top);
}

opfuzz_status opfuzz_log_softmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    if (x->dtype != OPFUZZ_FLOAT32 || axis != x->rank - 1 || x->shape[axis] <= WARP_KERNEL_UP_TO || !is_dense(x)) {
        return sound_log_softmax(x, dim, y);
    }
    int64_t threads = smaller(ceil_div(x->shape[axis], WARP) * WARP, MAX_BLOCK);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float top = range_maximum(in, 0, in.length, -INFINITY);
        float logarithm = logf(sum_of_powers(in, threads, top));
        for (int64_t i = 0; i < in.length; i++) {
            put(out, i, (get(in, i) - top) - logarithm);
        }
    }
    return OPFUZZ_OK;
}
