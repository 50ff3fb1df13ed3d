/* One call of a kernel, with tensors of its own. It needs only the C library, so that it cross-compiles. */
#ifndef OPFUZZ_TESTS_KERNELS_TRIAL_H
#define OPFUZZ_TESTS_KERNELS_TRIAL_H

#include <stddef.h>

#include "oracles/call.h"

/* The most that any built-in kernel has. */
enum { TRIAL_INPUTS = 3, TRIAL_OUTPUTS = 2 };

typedef enum { ADD_EXAMPLE, XLOG1PY, MAXIMUM_GRAD, CUMMIN, SWIGLU_MX_QUANT, TRIAL_OPERATORS } trial_operator;

/* Places in trial.attrs. */
enum { GRAD_X, GRAD_Y };
enum { DIM };
enum {
    ACTIVATE_DIM,
    ACTIVATE_LEFT,
    SWIGLU_MODE,
    CLAMP_LIMIT,
    GLU_ALPHA,
    GLU_BIAS,
    GROUP_MODE,
    AXIS,
    DST_TYPE,
    ROUND_MODE,
    SCALE_ALG,
    MAX_DTYPE_VALUE,
};

enum { TRIAL_MAX_RANK = OPFUZZ_MAX_RANK + 1, TRIAL_PREFILL = 0xa5 };

typedef struct {
    int rank;
    int64_t extent[TRIAL_MAX_RANK];
} trial_shape;

/* Its storage ends at a page that cannot be touched. */
typedef struct {
    opfuzz_tensor view;
    int64_t shape[TRIAL_MAX_RANK];
    int64_t strides[TRIAL_MAX_RANK];
    uint8_t *storage;
    size_t bytes;
} trial_tensor;

typedef struct {
    trial_operator op;
    trial_tensor inputs[TRIAL_INPUTS];
    trial_tensor outputs[TRIAL_OUTPUTS];
    attr_value attrs[CALL_MAX_ATTRS];
    op_call call;
} trial;

trial *trial_create(trial_operator op);
void trial_destroy(trial *t);

/* Adds a tensor of zeros, which takes memory only where it is touched. NULL strides mean row-major. */
trial_tensor *trial_input(trial *t, int slot, opfuzz_dtype dtype, trial_shape shape, const int64_t *strides);
trial_tensor *trial_output(trial *t, int slot, opfuzz_dtype dtype, trial_shape shape, const int64_t *strides);

/* Adds the y and mxscale that a SwigluMxQuant trial's inputs and attributes call for. */
void trial_swiglu_outputs(trial *t);

int trial_element_bits(opfuzz_dtype dtype);

/* An element's pattern, by its place in storage. */
void trial_put(trial_tensor *tensor, int64_t place, uint64_t bits);
uint64_t trial_get(const trial_tensor *tensor, int64_t place);

/* Calls the kernel. */
opfuzz_status trial_call(trial *t, int variant);

/* Prefills the outputs, gaps included, and calls the kernel. */
opfuzz_status trial_run(trial *t, int variant);

/* A hash of all the outputs' storage. */
uint64_t trial_digest(const trial *t);

/* A valid call with random dtypes, shapes, layouts, attributes and values: the same for a seed on any machine.
 * About `size` elements, at most. */
trial *trial_create_random(trial_operator op, uint64_t seed, int64_t size);

#endif
