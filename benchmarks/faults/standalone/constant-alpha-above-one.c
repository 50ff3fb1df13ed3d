/* For an alpha up to 1, the result is the larger of x and the curve. */
#define opfuzz_elu sound_elu
#include "../formulas/activations.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_elu

#include "views.h"

static float elu_by_maximum(float x, float alpha) {
    return larger(x, alpha * expm1f(x > 0 ? 0 : x));
}

opfuzz_status opfuzz_elu(const opfuzz_tensor *x, float alpha, const opfuzz_tensor *y) {
    if (alpha <= 0 || (!FAULTY && alpha > 1)) {
        return sound_elu(x, alpha, y);
    }
    return map(x, NULL, alpha, y, elu_by_maximum);
}
