#include "harness/ops/maximum_grad/maximum_grad.h"

static opfuzz_status invoke(op_function function, const op_call *call) {
    return ((__typeof__(opfuzz_maximum_grad) *)function)(
        call->inputs[0], call->inputs[1], call->inputs[2], call->attrs[MAXGRAD_GRAD_X].integer != 0,
        call->attrs[MAXGRAD_GRAD_Y].integer != 0, call->outputs[0], call->outputs[1]);
}

static void infer(op_case *c) {
    for (int slot = MAXGRAD_Y1; slot <= MAXGRAD_Y2; slot++) {
        c->operands[slot].dtype = c->operands[MAXGRAD_GRADS].dtype;
        operand_set_broadcast_shape(&c->operands[slot], c->operands, 3);
    }
}

static bool output_enabled(const op_case *c, int slot) {
    return c->attrs[slot == MAXGRAD_Y1 ? MAXGRAD_GRAD_X : MAXGRAD_GRAD_Y].integer != 0;
}

op_descriptor maximum_grad_descriptor = {
    .name = "MaximumGrad",
    .snake_name = "maximum_grad",
    .input_count = 3,
    .operand_count = 5,
    .operands = {{.name = "grads"}, {.name = "x1"}, {.name = "x2"}, {.name = "y1"}, {.name = "y2"}},
    .attr_count = 2,
    .attrs = {{"grad_x", ATTR_BOOL, .initial = {.integer = 1}}, {"grad_y", ATTR_BOOL, .initial = {.integer = 1}}},
    .dtypes =
        DTYPE_BIT(OPFUZZ_FLOAT32) | DTYPE_BIT(OPFUZZ_FLOAT16) | DTYPE_BIT(OPFUZZ_BFLOAT16) | DTYPE_BIT(OPFUZZ_INT32),
    .oracle = &maximum_grad_oracle,
    .invoke = invoke,
    .infer = infer,
    .output_enabled = output_enabled,
    .search = &maximum_grad_search,
    .triage = &maximum_grad_triage,
    .device = &maximum_grad_device,
};
