/* The divisor must not be held to the range of the input's dtype. */
#define opfuzz_var sound_var
#include "../formulas/norms.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_var

#include "views.h"

opfuzz_status opfuzz_var(const opfuzz_tensor *x, int64_t dim, int64_t correction, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    float divisor = through(FAULTY ? x->dtype : OPFUZZ_FLOAT32, (float)(x->shape[axis] - correction));
    if (!isinf(divisor)) {
        return sound_var(x, dim, correction, y);
    }
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        put(row_at(y, -1, number), 0, sum_of_squares(in, row_mean(in)) / divisor);
    }
    return OPFUZZ_OK;
}
