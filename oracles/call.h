/* One call of any operator, in the form that oracles and targets both take. */
#ifndef OPFUZZ_ORACLES_CALL_H
#define OPFUZZ_ORACLES_CALL_H

#include <opfuzz/ops.h>

enum { CALL_MAX_INPUTS = 8, CALL_MAX_OUTPUTS = 4, CALL_MAX_ATTRS = 12 };

/* Booleans and named choices are integers. */
typedef struct {
    int64_t integer;
    float real;
} attr_value;

/* Tensors and attributes stand in the order of their prototype in ops.h. An absent tensor is NULL. */
typedef struct {
    const opfuzz_tensor *inputs[CALL_MAX_INPUTS];
    const opfuzz_tensor *outputs[CALL_MAX_OUTPUTS];
    const attr_value *attrs;
    const void *context; /* the operator's own data, such as a formula's graph */
} op_call;

#endif
