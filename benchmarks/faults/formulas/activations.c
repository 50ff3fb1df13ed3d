/* Element-wise operators of the catalogue. */
#include "rows.h"

typedef float (*activation)(float x, float other);

static opfuzz_status map(const opfuzz_tensor *x, const opfuzz_tensor *other, float constant, const opfuzz_tensor *y,
                         activation function) {
    int axis = x->rank - 1;
    for (int64_t number = 0; element_count(x) > 0 && number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row second = row_at(other != NULL ? other : x, axis, number);
        row out = row_at(y, axis, number);
        for (int64_t i = 0; i < in.length; i++) {
            put(out, i, function(get(in, i), other != NULL ? get(second, i) : constant));
        }
    }
    return OPFUZZ_OK;
}

static float gelu(float x, float unused) {
    (void)unused;
    return 0.5F * x * erfcf(-x * 0.70710678F);
}

static float gelu_tanh(float x, float unused) {
    (void)unused;
    float inner = 0.79788456F * (x + 0.044715F * x * x * x);
    return 0.5F * x * (1 + tanhf(inner));
}

/* For an argument that is not positive. Adding the constant leaves the nearest integer in the low bits. */
static float exp_of_negative(float x) {
    const float rounder = 0x1.8p23F;
    x = larger(x, -110);
    float shifted = x * 1.44269504F + rounder;
    int32_t exponent = (int32_t)(opfuzz_float_to_bits(shifted) - opfuzz_float_to_bits(rounder));
    double rest = x - (double)(shifted - rounder) * 0.6931471805599453;
    return exponent < -160 && !isnan(x) ? 0 : ldexpf(expf((float)rest), exponent);
}

static float softplus(float x, float unused) {
    (void)unused;
    return larger(x, 0) + log1pf(exp_of_negative(-fabsf(x)));
}

static float elu(float x, float alpha) {
    return x > 0 ? x : alpha * expm1f(x);
}

static float gated(float x, float up) {
    float sigmoid = 1 / (1 + expf(-x));
    return x * sigmoid * up;
}

opfuzz_status opfuzz_gelu(const opfuzz_tensor *x, const opfuzz_tensor *y) {
    return map(x, NULL, 0, y, gelu);
}

opfuzz_status opfuzz_gelu_tanh(const opfuzz_tensor *x, const opfuzz_tensor *y) {
    return map(x, NULL, 0, y, gelu_tanh);
}

opfuzz_status opfuzz_softplus(const opfuzz_tensor *x, const opfuzz_tensor *y) {
    return map(x, NULL, 0, y, softplus);
}

opfuzz_status opfuzz_elu(const opfuzz_tensor *x, float alpha, const opfuzz_tensor *y) {
    return map(x, NULL, alpha, y, elu);
}

opfuzz_status opfuzz_silu(const opfuzz_tensor *x, const opfuzz_tensor *y) {
    return map(x, NULL, 1, y, gated);
}

opfuzz_status opfuzz_swiglu(const opfuzz_tensor *gate, const opfuzz_tensor *up, const opfuzz_tensor *y) {
    return map(gate, up, 0, y, gated);
}
