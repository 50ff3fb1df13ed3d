#include "harness/ops/formula/evaluation.h"

bool evaluation_open(evaluation *self, const probe_setting *setting) {
    self->call = (op_call){.attrs = self->c.attrs, .context = self->c.op->context};
    for (int slot = 0; slot < self->c.op->input_count; slot++) {
        operand *tensor = &self->c.operands[slot];
        operand_list_elements(tensor);
        int64_t step = 1;
        for (int axis = tensor->rank - 1; axis >= 0; axis--) {
            self->strides[slot][axis] = tensor->strides[axis] != 0 ? step : 0;
            step *= tensor->strides[axis] != 0 ? tensor->shape[axis] : 1;
        }
        self->views[slot] =
            (opfuzz_tensor){tensor->elements.values, tensor->dtype, tensor->rank, tensor->shape, self->strides[slot]};
        self->call.inputs[slot] = &self->views[slot];
    }
    self->probe = formula_probe_create(&self->call, setting);
    return self->probe != NULL;
}

bool evaluation_open_copy(evaluation *self, const op_case *c, const probe_setting *setting) {
    self->c.op = c->op;
    memcpy(self->c.attrs, c->attrs, sizeof c->attrs);
    for (int slot = 0; slot < c->op->input_count; slot++) {
        operand_copy(&self->c.operands[slot], &c->operands[slot]);
    }
    return evaluation_open(self, setting);
}

void evaluation_close(evaluation *self) {
    g_clear_pointer(&self->probe, formula_probe_destroy);
    case_release(&self->c);
}
