#include "harness/ops/cummin/cummin.h"

static opfuzz_status invoke(op_function function, const op_call *call) {
    return ((__typeof__(opfuzz_cummin) *)function)(call->inputs[0], call->attrs[CUMMIN_DIM].integer, call->outputs[0],
                                                   call->outputs[1]);
}

static void infer(op_case *c) {
    const operand *self = &c->operands[CUMMIN_SELF];
    c->operands[CUMMIN_VALUES].dtype = self->dtype;
    c->operands[CUMMIN_INDICES].dtype = OPFUZZ_INT64;
    operand_set_shape(&c->operands[CUMMIN_VALUES], self->rank, self->shape);
    operand_set_shape(&c->operands[CUMMIN_INDICES], self->rank, self->shape);
}

op_descriptor cummin_descriptor = {
    .name = "Cummin",
    .snake_name = "cummin",
    .input_count = 1,
    .operand_count = 3,
    .operands = {{.name = "self"}, {.name = "values"}, {.name = "indices"}},
    .attr_count = 1,
    .attrs = {{"dim", ATTR_INTEGER, .initial = {.integer = -1}, .is_axis = true}},
    .dtypes = DTYPE_BIT(OPFUZZ_FLOAT32) | DTYPE_BIT(OPFUZZ_FLOAT16) | DTYPE_BIT(OPFUZZ_BFLOAT16) |
              DTYPE_BIT(OPFUZZ_FLOAT64) | DTYPE_BIT(OPFUZZ_INT8) | DTYPE_BIT(OPFUZZ_UINT8) | DTYPE_BIT(OPFUZZ_INT16) |
              DTYPE_BIT(OPFUZZ_INT32) | DTYPE_BIT(OPFUZZ_INT64) | DTYPE_BIT(OPFUZZ_BOOL),
    .first_in_place = true,
    .oracle = &cummin_oracle,
    .invoke = invoke,
    .infer = infer,
    .search = &cummin_search,
    .triage = &cummin_triage,
    .device = &cummin_device,
};
