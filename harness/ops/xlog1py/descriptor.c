#include "harness/ops/xlog1py/xlog1py.h"

static opfuzz_status invoke(op_function function, const op_call *call) {
    return ((__typeof__(opfuzz_xlog1py) *)function)(call->inputs[0], call->inputs[1], call->outputs[0]);
}

static void infer(op_case *c) {
    c->operands[XLOG1PY_Z].dtype = c->operands[XLOG1PY_X].dtype;
    operand_set_broadcast_shape(&c->operands[XLOG1PY_Z], c->operands, 2);
}

op_descriptor xlog1py_descriptor = {
    .name = "Xlog1py",
    .snake_name = "xlog1py",
    .input_count = 2,
    .operand_count = 3,
    .operands = {{.name = "x"}, {.name = "y"}, {.name = "z"}},
    .dtypes = DTYPE_BIT(OPFUZZ_FLOAT32) | DTYPE_BIT(OPFUZZ_FLOAT16) | DTYPE_BIT(OPFUZZ_BFLOAT16),
    .element_wise = true,
    .oracle = &xlog1py_oracle,
    .invoke = invoke,
    .infer = infer,
    .search = &xlog1py_search,
    .triage = &xlog1py_triage,
    .device = &xlog1py_device,
};
