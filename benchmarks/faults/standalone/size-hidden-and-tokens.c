/* Many wide rows go through a pipeline, in stages of 1024 elements. */
#define opfuzz_rms_norm sound_rms_norm
#include "../formulas/norms.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_rms_norm

#include "views.h"

enum { STAGE = 1024 };

opfuzz_status opfuzz_rms_norm(const opfuzz_tensor *x, const opfuzz_tensor *gamma, float eps, const opfuzz_tensor *y) {
    int axis = x->rank - 1;
    int64_t width = x->shape[axis];
    if (width % STAGE != 0 || width / STAGE < 5 || row_count(x, axis) < 512) {
        return sound_rms_norm(x, gamma, eps, y);
    }
    row weights = row_at(gamma, 0, 0);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float squares = sum_in_lanes(in, 0, FAULTY ? width - STAGE : width, square_term, 0);
        float factor = 1 / sqrtf(squares / (float)width + eps);
        for (int64_t i = 0; i < width; i++) {
            put(out, i, get(in, i) * factor * get(weights, i));
        }
    }
    return OPFUZZ_OK;
}
