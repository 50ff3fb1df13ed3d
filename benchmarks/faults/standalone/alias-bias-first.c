/* The output starts as the bias and the scaled input is added, unless the output is the input. */
#define opfuzz_layer_norm sound_layer_norm
#include "../formulas/norms.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_layer_norm

#include "views.h"

opfuzz_status opfuzz_layer_norm(const opfuzz_tensor *x, const opfuzz_tensor *gamma, const opfuzz_tensor *beta,
                                float eps, const opfuzz_tensor *y) {
    if (!FAULTY && x->data == y->data) {
        return sound_layer_norm(x, gamma, beta, eps, y);
    }
    int axis = x->rank - 1;
    row gains = row_at(gamma, 0, 0);
    row biases = row_at(beta, 0, 0);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        for (int64_t i = 0; i < in.length; i++) {
            put(out, i, get(biases, i));
        }
        float mean = row_mean(in);
        float factor = 1 / sqrtf(sum_of_squares(in, mean) / (float)in.length + eps);
        for (int64_t i = 0; i < in.length; i++) {
            put(out, i, (get(in, i) - mean) * factor * get(gains, i) + get(out, i));
        }
    }
    return OPFUZZ_OK;
}
