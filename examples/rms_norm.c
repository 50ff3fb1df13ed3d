/* A kernel for examples/norms.py, with a fault that allclose misses: eps is added after the square root. */
#include <math.h>
#include <opfuzz/ops.h>

opfuzz_status opfuzz_rms_norm(const opfuzz_tensor *x, const opfuzz_tensor *gamma, float eps, const opfuzz_tensor *y);

opfuzz_status opfuzz_rms_norm(const opfuzz_tensor *x, const opfuzz_tensor *gamma, float eps, const opfuzz_tensor *y) {
    if (x->dtype != OPFUZZ_FLOAT32 || x->rank != 1) {
        return OPFUZZ_UNSUPPORTED;
    }
    const float *xs = x->data;
    const float *gammas = gamma->data;
    float *ys = y->data;
    int64_t n = x->shape[0];
    float squares = 0;
    for (int64_t i = 0; i < n; i++) {
        squares += xs[i * x->strides[0]] * xs[i * x->strides[0]];
    }
    float scale = 1 / (sqrtf(squares / (float)n) + eps);
    for (int64_t i = 0; i < n; i++) {
        ys[i * y->strides[0]] = xs[i * x->strides[0]] * scale * gammas[i * gamma->strides[0]];
    }
    return OPFUZZ_OK;
}
