#include "harness/ops/add_example/add_example.h"

static opfuzz_status invoke(op_function function, const op_call *call) {
    return ((__typeof__(opfuzz_add_example) *)function)(call->inputs[0], call->inputs[1], call->outputs[0]);
}

static void infer(op_case *c) {
    const operand *x1 = &c->operands[ADD_X1];
    c->operands[ADD_Y].dtype = x1->dtype;
    operand_set_shape(&c->operands[ADD_Y], x1->rank, x1->shape);
}

op_descriptor add_example_descriptor = {
    .name = "AddExample",
    .snake_name = "add_example",
    .input_count = 2,
    .operand_count = 3,
    .operands = {{.name = "x1"}, {.name = "x2"}, {.name = "y"}},
    .dtypes = DTYPE_BIT(OPFUZZ_FLOAT32) | DTYPE_BIT(OPFUZZ_INT32),
    .element_wise = true,
    .oracle = &add_example_oracle,
    .invoke = invoke,
    .infer = infer,
    .search = &add_example_search,
    .triage = &add_example_triage,
    .device = &add_example_device,
};
