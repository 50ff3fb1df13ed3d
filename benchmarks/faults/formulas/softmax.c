/* softmax in one pass over tiles, with a running maximum; log_softmax and logsumexp in two. */
#include "rows.h"

enum { TILE = 128 };

static float range_maximum(row r, int64_t begin, int64_t end, float peak) {
    for (int64_t i = begin; i < end; i++) {
        peak = larger(get(r, i), peak);
    }
    return peak;
}

static float exp_term(row r, int64_t i, float peak) {
    return expf(get(r, i) - peak);
}

static void softmax_row(row in, row out) {
    float peak = -INFINITY;
    float total = 0;
    for (int64_t begin = 0; begin < in.length; begin += TILE) {
        int64_t end = smaller(begin + TILE, in.length);
        float next = range_maximum(in, begin, end, peak);
        if (next != -INFINITY) {
            total = total * expf(peak - next) + sum_in_lanes(in, begin, end, exp_term, next);
        }
        peak = next;
    }
    for (int64_t i = 0; i < in.length; i++) {
        put(out, i, exp_term(in, i, peak) / total);
    }
}

opfuzz_status opfuzz_softmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        softmax_row(row_at(x, axis, number), row_at(y, axis, number));
    }
    return OPFUZZ_OK;
}

opfuzz_status opfuzz_log_softmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float top = range_maximum(in, 0, in.length, -INFINITY);
        float logarithm = logf(row_sum(in, exp_term, top));
        for (int64_t i = 0; i < in.length; i++) {
            put(out, i, (get(in, i) - top) - logarithm);
        }
    }
    return OPFUZZ_OK;
}

opfuzz_status opfuzz_logsumexp(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        float peak = range_maximum(in, 0, in.length, -INFINITY);
        float shift = isinf(peak) ? 0 : peak;
        put(row_at(y, -1, number), 0, shift + logf(row_sum(in, exp_term, shift)));
    }
    return OPFUZZ_OK;
}
