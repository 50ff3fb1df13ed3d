/* What the standalone faults share: the switch, and views of tensors to hand to the sound kernels. */
#ifndef STANDALONE_VIEWS_H
#define STANDALONE_VIEWS_H

#include "../sound/tensor.h"

#include <stdlib.h>

#ifdef FAULT
#define FAULTY true
#else
#define FAULTY false
#endif

/* A tensor whose shape and strides may be changed, and outlive the call. */
typedef struct view {
    opfuzz_tensor tensor;
    int64_t shape[OPFUZZ_MAX_RANK];
    int64_t strides[OPFUZZ_MAX_RANK];
} view;

static inline const opfuzz_tensor *copy_view(view *v, const opfuzz_tensor *t) {
    for (int d = 0; d < t->rank; d++) {
        v->shape[d] = t->shape[d];
        v->strides[d] = t->strides[d];
    }
    v->tensor = *t;
    v->tensor.shape = v->shape;
    v->tensor.strides = v->strides;
    return &v->tensor;
}

/* For dtypes of 16 and 32 bits. */
static inline int64_t element_size(const opfuzz_tensor *t) {
    return is_half(t->dtype) ? 2 : 4;
}

static inline const opfuzz_tensor *slice(view *v, const opfuzz_tensor *t, int64_t dim, int64_t begin, int64_t end) {
    int64_t axis = dim < 0 ? dim + t->rank : dim;
    copy_view(v, t);
    v->shape[axis] = end - begin;
    v->tensor.data = (char *)t->data + begin * t->strides[axis] * element_size(t);
    return &v->tensor;
}

static inline int64_t extent_of(const opfuzz_tensor *t, int64_t dim) {
    return t->shape[dim < 0 ? dim + t->rank : dim];
}

/* Zeroed memory. A benchmark's kernel has no use for going on without it. */
static inline float *new_floats(int64_t count) {
    float *floats = calloc(count, sizeof *floats);
    if (floats == NULL) {
        abort();
    }
    return floats;
}

#endif
