/* The passes that drop strides, offsets, optional inputs and attributes. */
#include "harness/run/shrink/shrinker.h"

static bool offer_stride(shrinker *self, int slot, int axis, int64_t stride) {
    shrinker_draft(self)->operands[slot].strides[axis] = stride;
    return shrinker_offer(self);
}

/* Tries small strides, then powers of two, so that a far stride ends at the bit that matters. */
static void lessen_stride(shrinker *self, int slot, int axis) {
    const operand *tensor = &self->best->operands[slot];
    for (int64_t stride = 1; stride < tensor->strides[axis] && !shrinker_stopped(self);
         stride = stride < 4 ? stride + 1 : 2 * stride) {
        offer_stride(self, slot, axis, stride);
    }
}

static void shrink_layout(shrinker *self, int slot) {
    const operand *tensor = &self->best->operands[slot];
    operand_pack(&shrinker_draft(self)->operands[slot]);
    if (shrinker_offer(self)) {
        return;
    }
    for (int64_t offset = 0; offset < MIN(tensor->offset, 3); offset++) {
        shrinker_draft(self)->operands[slot].offset = offset;
        shrinker_offer(self);
    }
    int64_t offset = tensor->offset;
    operand_pack(&shrinker_draft(self)->operands[slot]);
    self->candidate.operands[slot].offset = offset;
    shrinker_offer(self);
    for (int axis = tensor->rank - 1; axis >= 0 && !operand_is_dense(tensor); axis--) {
        lessen_stride(self, slot, axis);
    }
}

void shrink_layouts(shrinker *self) {
    case_pack(shrinker_draft(self));
    shrinker_offer(self);
    for (int slot = 0; slot < self->best->op->operand_count; slot++) {
        if (!operand_is_plain(&self->best->operands[slot])) {
            shrink_layout(self, slot);
        }
    }
}

static void reset_attribute(shrinker *self, int attr) {
    const op_descriptor *op = self->best->op;
    shrinker_draft(self)->attrs[attr] = op->attrs[attr].initial;
    int64_t axis = self->best->attrs[attr].integer;
    int rank = self->best->operands[0].rank;
    if (!shrinker_offer(self) && op->attrs[attr].is_axis && axis >= 0 && axis < rank) {
        shrinker_draft(self)->attrs[attr].integer = axis - rank;
        shrinker_offer(self);
    }
}

void shrink_attributes(shrinker *self) {
    const op_descriptor *op = self->best->op;
    for (int slot = 0; slot < op->input_count; slot++) {
        if (op->operands[slot].optional && !self->best->operands[slot].absent) {
            shrinker_draft(self)->operands[slot].absent = true;
            shrinker_offer(self);
        }
    }
    op_case *draft = shrinker_draft(self);
    for (int attr = 0; attr < op->attr_count; attr++) {
        draft->attrs[attr] = op->attrs[attr].initial;
    }
    shrinker_offer(self);
    for (int attr = 0; attr < op->attr_count; attr++) {
        if (!attr_is_default(&op->attrs[attr], self->best->attrs[attr])) {
            reset_attribute(self, attr);
        }
    }
    case_infer_outputs(shrinker_draft(self));
    shrinker_offer(self);
}
