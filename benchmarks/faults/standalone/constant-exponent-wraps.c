/* Far below zero the exponential is a polynomial, scaled by a write to its exponent field. */
#define opfuzz_elu sound_elu
#include "../formulas/activations.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_elu

#include "views.h"

static float far_exponential(float x) {
    float power = rintf(larger(x * 1.44269504F, -126.5F));
    float rest = x - power * 0.69314718F;
    float series = 1;
    for (int degree = 7; degree > 0; degree--) {
        series = 1 + series * rest / (float)degree;
    }
    uint32_t bits = opfuzz_float_to_bits(series);
    int32_t exponent = (int32_t)(bits >> 23 & 0xff) + (int32_t)power;
    if (!FAULTY && exponent <= 0) {
        return 0;
    }
    return opfuzz_bits_to_float((bits & 0x807fffff) | ((uint32_t)exponent & 0xff) << 23);
}

static float elu_by_ranges(float x, float alpha) {
    return x < -20 && x > -104 ? alpha * (far_exponential(x) - 1) : elu(x, alpha);
}

opfuzz_status opfuzz_elu(const opfuzz_tensor *x, float alpha, const opfuzz_tensor *y) {
    return map(x, NULL, alpha, y, elu_by_ranges);
}
