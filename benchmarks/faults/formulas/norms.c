/* rms_norm, layer_norm and var, with the mean taken first and the deviations in a second pass. */
#include "rows.h"

static float square_term(row r, int64_t i, float mean) {
    float deviation = get(r, i) - mean;
    return deviation * deviation;
}

static float row_mean(row r) {
    return row_sum(r, plain_term, 0) / (float)r.length;
}

static float sum_of_squares(row r, float mean) {
    return row_sum(r, square_term, mean);
}

opfuzz_status opfuzz_rms_norm(const opfuzz_tensor *x, const opfuzz_tensor *gamma, float eps, const opfuzz_tensor *y) {
    int axis = x->rank - 1;
    row weights = row_at(gamma, 0, 0);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float factor = 1 / sqrtf(sum_of_squares(in, 0) / (float)in.length + eps);
        for (int64_t i = 0; i < in.length; i++) {
            put(out, i, get(in, i) * factor * get(weights, i));
        }
    }
    return OPFUZZ_OK;
}

opfuzz_status opfuzz_layer_norm(const opfuzz_tensor *x, const opfuzz_tensor *gamma, const opfuzz_tensor *beta,
                                float eps, const opfuzz_tensor *y) {
    int axis = x->rank - 1;
    row gains = row_at(gamma, 0, 0);
    row biases = row_at(beta, 0, 0);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float mean = row_mean(in);
        float factor = 1 / sqrtf(sum_of_squares(in, mean) / (float)in.length + eps);
        for (int64_t i = 0; i < in.length; i++) {
            put(out, i, (get(in, i) - mean) * factor * get(gains, i) + get(biases, i));
        }
    }
    return OPFUZZ_OK;
}

opfuzz_status opfuzz_var(const opfuzz_tensor *x, int64_t dim, int64_t correction, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        put(row_at(y, -1, number), 0, sum_of_squares(in, row_mean(in)) / (float)(in.length - correction));
    }
    return OPFUZZ_OK;
}
