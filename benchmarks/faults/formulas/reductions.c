/* sum, mean, cumsum and argmax along any axis. */
#include "rows.h"

enum { SCAN_TILE = 4096, SEARCH_TILE = 256 };

opfuzz_status opfuzz_sum(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        put(row_at(y, -1, number), 0, row_sum(row_at(x, axis, number), plain_term, 0));
    }
    return OPFUZZ_OK;
}

opfuzz_status opfuzz_mean(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        put(row_at(y, -1, number), 0, row_sum(in, plain_term, 0) / (float)in.length);
    }
    return OPFUZZ_OK;
}

static void scan_row(row in, row out) {
    float carry = 0;
    for (int64_t begin = 0; begin < in.length; begin += SCAN_TILE) {
        float running = 0;
        for (int64_t i = begin; i < smaller(begin + SCAN_TILE, in.length); i++) {
            running += get(in, i);
            put(out, i, carry + running);
        }
        carry += running;
    }
}

opfuzz_status opfuzz_cumsum(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    int64_t blocks = row_count(x, axis);
    for (int64_t block = 0; block < blocks; block++) {
        scan_row(row_at(x, axis, block), row_at(y, axis, block));
    }
    return OPFUZZ_OK;
}

/* The first NaN is the largest of all. */
static bool beats(float value, float best) {
    return value > best || (isnan(value) && !isnan(best));
}

static int64_t search_row(row in) {
    int64_t best = 0;
    for (int64_t begin = 0; begin < in.length; begin += SEARCH_TILE) {
        int64_t own = begin;
        for (int64_t i = begin + 1; i < smaller(begin + SEARCH_TILE, in.length); i++) {
            own = beats(get(in, i), get(in, own)) ? i : own;
        }
        best = beats(get(in, own), get(in, best)) ? own : best;
    }
    return best;
}

opfuzz_status opfuzz_argmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        ((int64_t *)y->data)[row_at(y, -1, number).start] = search_row(row_at(x, axis, number));
    }
    return OPFUZZ_OK;
}
