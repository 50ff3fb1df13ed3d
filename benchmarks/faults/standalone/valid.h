/* Whether a call of a native operator is valid and not empty. The others are left to the sound kernels. */
#ifndef STANDALONE_VALID_H
#define STANDALONE_VALID_H

#include "../sound/tensor.h"

static inline bool add_has_work(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    const opfuzz_tensor *tensors[] = {x1, x2, y};
    return check_tensors(tensors, 3) == OPFUZZ_OK && (y->dtype == OPFUZZ_FLOAT32 || y->dtype == OPFUZZ_INT32) &&
           x1->dtype == y->dtype && x2->dtype == y->dtype && same_shape(x1, y) && same_shape(x2, y) &&
           element_count(y) > 0;
}

static inline bool xlog1py_has_work(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z) {
    const opfuzz_tensor *tensors[] = {x, y, z};
    extents shape;
    return check_tensors(tensors, 3) == OPFUZZ_OK && (x->dtype == OPFUZZ_FLOAT32 || is_half(x->dtype)) &&
           (y->dtype == OPFUZZ_FLOAT32 || is_half(y->dtype)) && z->dtype == x->dtype && broadcast(tensors, 2, &shape) &&
           has_shape(z, shape.rank, shape.of) && element_count(z) > 0;
}

#endif
