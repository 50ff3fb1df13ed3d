#include "harness/case/limits.h"
#include "harness/judge/causes/finder.h"

enum { FEW_ELEMENTS = 6, LARGEST_RERUN = 1 << 26 };

const char needs_size[] = "needs-size";
static const char needs_far_offsets[] = "needs-far-offsets";
static const char needs_strides[] = "needs-strides";

bool case_has_far_offsets(const op_case *c) {
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (!tensor->absent && operand_is_sparse(tensor) &&
            dtype_bytes(tensor->dtype, operand_span(tensor)) > INT32_MAX) {
            return true;
        }
    }
    return false;
}

static bool keep_if_failing(cause_finder *self, op_case *cell, int axis, axis_pick pick) {
    g_auto(op_case) part = {0};
    window kept = {0};
    kept.axes[axis] = pick;
    case_cut(&part, cell, &kept);
    bool fails = finder_run_past_confirmed(self, &part) == OUTCOME_FAIL;
    if (fails) {
        case_copy(cell, &part);
    }
    return fails;
}

/* Keeps two quarters, which holds any cause of two elements. Later ones come first, as the failing element is last. */
static bool halve(cause_finder *self, op_case *cell, int axis) {
    int64_t extent = case_frame(cell).shape[axis];
    if (extent <= 2) {
        return extent == 2 && (keep_if_failing(self, cell, axis, pick_range(1, 1)) ||
                               keep_if_failing(self, cell, axis, pick_range(0, 1)));
    }
    int64_t piece = extent <= 4 ? 1 : INT64_C(1) << (g_bit_storage((gulong)extent - 1) - 2);
    for (int64_t second = (extent - 1) / piece * piece; second > 0; second -= piece) {
        for (int64_t first = second - piece; first >= 0; first -= piece) {
            axis_pick pick = {2, {{first, piece}, {second, MIN(piece, extent - second)}}};
            if (keep_if_failing(self, cell, axis, pick)) {
                return true;
            }
        }
    }
    return false;
}

bool narrow_cell(cause_finder *self, op_case *cell) {
    operand frame = case_frame(cell);
    int64_t longest = 0;
    for (int axis = 0; axis < frame.rank; axis++) {
        while (halve(self, cell, axis)) {
        }
        int64_t extent = case_frame(cell).shape[axis];
        longest = MAX(longest, extent);
    }
    return longest <= FEW_ELEMENTS;
}

/* Brings far elements near, in the same order and still with gaps. */
static void draw_together(operand *tensor) {
    bool placed[CASE_MAX_RANK] = {false};
    int64_t stride = 1;
    for (int round = 0; round < tensor->rank; round++) {
        int finest = -1;
        for (int axis = 0; axis < tensor->rank; axis++) {
            finest = !placed[axis] && (finest < 0 || tensor->strides[axis] < tensor->strides[finest]) ? axis : finest;
        }
        placed[finest] = true;
        if (tensor->strides[finest] > 0 && tensor->shape[finest] > 1) {
            tensor->strides[finest] = MIN(tensor->strides[finest], stride + 1);
            stride = MAX(stride, tensor->strides[finest] * tensor->shape[finest]);
        }
    }
}

static bool drop_far_offsets(op_case *c) {
    bool far = case_has_far_offsets(c);
    for (int slot = 0; far && slot < c->op->operand_count; slot++) {
        draw_together(&c->operands[slot]);
    }
    return far;
}

static bool drop_strides(op_case *c) {
    bool odd = !case_is_plain(c);
    case_pack(c);
    return odd;
}

/* For tensors that are not aligned at the right. Axes that an input lacks are left as they are. */
static bool repeat_along_frame(op_case *c, const operand *frame) {
    bool broadcast = false;
    for (int slot = 0; slot < c->op->input_count; slot++) {
        for (int frame_axis = 0; frame_axis < frame->rank; frame_axis++) {
            operand *tensor = &c->operands[slot];
            int axis = case_axis_of(c, slot, frame_axis);
            if (axis >= 0 && tensor->shape[axis] == 1 && frame->shape[frame_axis] > 1) {
                tensor->shape[axis] = frame->shape[frame_axis];
                tensor->strides[axis] = 0;
                operand_pack(tensor);
                broadcast = true;
            }
        }
    }
    return broadcast;
}

static bool drop_broadcast(op_case *c) {
    operand frame = case_frame(c);
    if (op_triage_of(c->op)->frame != NULL) {
        return repeat_along_frame(c, &frame);
    }
    bool broadcast = false;
    for (int slot = 0; slot < c->op->input_count; slot++) {
        if (!c->operands[slot].absent && operand_count(&c->operands[slot]) < operand_count(&frame)) {
            bool summed = false; /* an output of its shape would no longer be valid */
            for (int output = c->op->input_count; output < c->op->operand_count; output++) {
                summed = summed || operand_same_shape(&c->operands[output], &c->operands[slot]);
            }
            if (!summed) {
                operand_broadcast(&c->operands[slot], &frame);
                broadcast = true;
            }
        }
    }
    return broadcast;
}

static bool drop_optional_inputs(op_case *c) {
    bool present = false;
    for (int slot = 0; slot < c->op->input_count; slot++) {
        present = present || (c->op->operands[slot].optional && !c->operands[slot].absent);
        c->operands[slot].absent = c->operands[slot].absent || c->op->operands[slot].optional;
    }
    if (present) {
        case_infer_outputs(c);
    }
    return present;
}

static bool has_unwritten(const verdict *result) {
    for (int i = 0; i < result->finding_count; i++) {
        if (result->findings[i].kind == KIND_UNWRITTEN) {
            return true;
        }
    }
    return false;
}

static bool writes_all(cause_finder *self, const op_case *c) {
    return finder_run(self, c, NULL) != OUTCOME_SKIP && !has_unwritten(&self->result);
}

const char *unwritten_need(cause_finder *self) {
    const op_case *c = self->c;
    bool strided = false;
    for (int output = c->op->input_count; output < c->op->operand_count; output++) {
        strided = strided || !operand_is_dense(&c->operands[output]);
    }
    if (!strided || case_work(c) > LARGEST_RERUN) {
        return NULL;
    }
    g_auto(op_case) plainer = {0};
    case_copy_call(&plainer, c);
    if (drop_far_offsets(&plainer) && writes_all(self, &plainer)) {
        return needs_far_offsets;
    }
    for (int output = c->op->input_count; output < c->op->operand_count; output++) {
        operand_pack(&plainer.operands[output]);
    }
    return writes_all(self, &plainer) ? needs_strides : NULL;
}

const char *position_need(cause_finder *self) {
    const op_case *c = self->c;
    static const struct {
        bool (*drop)(op_case *c);
        const char *word;
    } features[] = {
        {drop_far_offsets, needs_far_offsets},
        {drop_strides, needs_strides},
        {drop_broadcast, "needs-broadcast"},
        {drop_optional_inputs, "needs-groups"},
    };
    g_auto(op_case) plainer = {0};
    case_copy_call(&plainer, c);
    for (size_t i = 0; i < G_N_ELEMENTS(features) && case_work(c) <= LARGEST_RERUN; i++) {
        if (features[i].drop(&plainer) && finder_run_past_confirmed(self, &plainer) == OUTCOME_PASS &&
            !has_unwritten(&self->result)) {
            return features[i].word;
        }
    }
    return needs_size;
}
