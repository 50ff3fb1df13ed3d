#include <opfuzz/ops.h>

#ifndef LOST
#define LOST 0
#endif

opfuzz_status opfuzz_total(const opfuzz_tensor *x, const opfuzz_tensor *y) {
    if (x->dtype != OPFUZZ_FLOAT32) {
        return OPFUZZ_UNSUPPORTED;
    }
    float sum = 0;
    for (int64_t i = 0; i < x->shape[0] - (x->shape[0] > 4) * (int64_t)LOST; i++) {
        sum += ((const float *)x->data)[i * x->strides[0]];
    }
    *(float *)y->data = sum;
    return OPFUZZ_OK;
}
