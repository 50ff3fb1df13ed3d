/* AddExample for vectors, with a fault that shows only after an earlier call: its plan is keyed by the length alone. */
#include <opfuzz/ops.h>

static int64_t planned = -1, step;

opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    if (y->dtype != OPFUZZ_FLOAT32 || y->rank != 1) {
        return OPFUZZ_UNSUPPORTED;
    }
    if (y->shape[0] != planned) { /* the fault: the plan also depends on the strides */
        planned = y->shape[0];
        step = x2->strides[0];
    }
    for (int64_t i = 0; i < planned; i++) {
        ((float *)y->data)[i * y->strides[0]] = ((float *)x1->data)[i * x1->strides[0]] + ((float *)x2->data)[i * step];
    }
    return OPFUZZ_OK;
}
