#include "harness/case/validity.h"

#include "harness/case/descriptor.h"

/* Only the values of a short optional input, such as group_index, can decide validity. */
enum { CONTROL_MOST = 1024 };

const char *case_broken_rule(const op_case *c) {
    /* An input's strides never decide validity, so with strides of 0 one element stands for any input's. */
    static const int64_t no_strides[CASE_MAX_RANK] = {0};
    uint64_t elements[CALL_MAX_INPUTS][CONTROL_MOST];
    operand packed[CALL_MAX_INPUTS];
    opfuzz_tensor views[CASE_MAX_OPERANDS];
    op_call call = {.attrs = c->attrs, .context = c->op->context};
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        bool input = slot < c->op->input_count;
        uint64_t *data = elements[input ? slot : 0];
        views[slot] = (opfuzz_tensor){tensor->null_data ? NULL : data, tensor->dtype, tensor->rank, tensor->shape,
                                      input ? no_strides : tensor->strides};
        *(input ? &call.inputs[slot] : &call.outputs[slot - c->op->input_count]) = tensor->absent ? NULL : &views[slot];
        if (!input) {
            continue;
        }
        data[0] = 0;
        if (c->op->operands[slot].optional && !tensor->absent && operand_count(tensor) <= CONTROL_MOST) {
            fill_expand(&tensor->elements, tensor->dtype, 0, operand_stored_count(tensor), data);
            operand_set_shape(&packed[slot], tensor->rank, tensor->shape);
            views[slot].strides = operand_stored_count(tensor) > 1 ? packed[slot].strides : no_strides;
        }
    }
    const char *why = NULL;
    return c->op->oracle->validate(&call, &why) == OPFUZZ_OK ? NULL : why;
}
