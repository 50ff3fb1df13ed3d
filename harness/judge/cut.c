#include "harness/judge/cut.h"

operand case_frame(const op_case *c) {
    operand frame = {0};
    if (op_triage_of(c->op)->frame != NULL) {
        op_triage_of(c->op)->frame(c, &frame);
    } else {
        operand_set_broadcast_shape(&frame, c->operands, c->op->input_count);
    }
    return frame;
}

static int axis_in(const op_case *c, const operand *frame, int slot, int frame_axis) {
    const operand *tensor = &c->operands[slot];
    int axis = op_triage_of(c->op)->axis_of != NULL ? op_triage_of(c->op)->axis_of(c, slot, frame_axis)
                                                    : frame_axis - (frame->rank - tensor->rank);
    return !tensor->absent && axis >= 0 && axis < tensor->rank ? axis : -1;
}

int case_axis_of(const op_case *c, int slot, int frame_axis) {
    operand frame = case_frame(c);
    return axis_in(c, &frame, slot, frame_axis);
}

void cut_aligned(op_case *to, const op_case *from, const window *kept) {
    operand frame = case_frame(from);
    to->op = from->op;
    memcpy(to->attrs, from->attrs, sizeof to->attrs);
    for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
        const operand *tensor = &from->operands[slot];
        window own = {0};
        for (int frame_axis = 0; frame_axis < frame.rank && !tensor->absent; frame_axis++) {
            int axis = axis_in(from, &frame, slot, frame_axis);
            if (axis >= 0 && tensor->shape[axis] == frame.shape[frame_axis]) {
                own.axes[axis] = kept->axes[frame_axis];
            }
        }
        operand_slice(&to->operands[slot], tensor, &own);
    }
}

void case_cut(op_case *to, const op_case *from, const window *kept) {
    (op_triage_of(from->op)->cut != NULL ? op_triage_of(from->op)->cut : cut_aligned)(to, from, kept);
}

int64_t cell_aligned(const op_case *c, int slot, int64_t index, window *cell) {
    operand frame = case_frame(c);
    const operand *output = &c->operands[slot];
    int64_t position[CASE_MAX_RANK];
    operand_coordinates(output, index, position);
    *cell = (window){0};
    for (int frame_axis = 0; frame_axis < frame.rank; frame_axis++) {
        int axis = axis_in(c, &frame, slot, frame_axis);
        if (axis >= 0 && output->shape[axis] == frame.shape[frame_axis]) {
            cell->axes[frame_axis] = pick_range(position[axis], 1);
        }
    }
    return 0;
}

int64_t case_cell(const op_case *c, int slot, int64_t index, window *cell) {
    return (op_triage_of(c->op)->cell != NULL ? op_triage_of(c->op)->cell : cell_aligned)(c, slot, index, cell);
}

bool case_cells_are_cheaper(const op_case *c, int slot, int64_t index, int64_t count) {
    enum { COST_OF_A_CUT = 32 };
    operand frame = case_frame(c);
    window cell;
    case_cell(c, slot, index, &cell);
    int64_t size = 1;
    for (int axis = 0; axis < frame.rank; axis++) {
        axis_pick pick = pick_spelled_out(cell.axes[axis], frame.shape[axis]);
        size *= pick_count_below(&pick, frame.shape[axis]);
    }
    return case_work(c) >= CELLS_PAY_FROM && size + COST_OF_A_CUT < operand_count(&frame) / count;
}

void case_pack(op_case *c) {
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        operand_pack(&c->operands[slot]);
    }
}

int64_t case_isolate(op_case *to, const op_case *from, int slot, int64_t index) {
    window cell;
    int64_t index_in_cell = case_cell(from, slot, index, &cell);
    if (op_triage_of(from->op)->isolate != NULL) {
        op_triage_of(from->op)->isolate(to, from, slot, index);
    } else {
        case_cut(to, from, &cell);
    }
    case_pack(to);
    return index_in_cell;
}

/* Each attribute keeps its spelling, from the front or from the back. */
static void renumber_attrs(op_case *c, int rank, int dropped) {
    for (int attr = 0; attr < c->op->attr_count; attr++) {
        int64_t *axis = &c->attrs[attr].integer;
        if (c->op->attrs[attr].is_axis && *axis >= -rank && *axis < rank) {
            *axis += *axis < 0 ? *axis + rank <= dropped && *axis < -1 : -(*axis > dropped);
        }
    }
}

static void drop_everywhere(op_case *c, const operand *frame, int frame_axis) {
    int axes[CASE_MAX_OPERANDS] = {0};
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        axes[slot] = axis_in(c, frame, slot, frame_axis);
    }
    bool renumbered = false;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        if (axes[slot] >= 0 && !renumbered) {
            renumber_attrs(c, c->operands[slot].rank, axes[slot]);
            renumbered = true;
        }
        if (axes[slot] >= 0) {
            operand_drop_axis(&c->operands[slot], axes[slot]);
        }
    }
}

bool case_drop_axis(op_case *c, int axis) {
    operand frame = case_frame(c);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        int own = axis_in(c, &frame, slot, axis);
        if (own >= 0 && c->operands[slot].shape[own] != 1) {
            return false;
        }
    }
    drop_everywhere(c, &frame, axis);
    return true;
}

bool case_merge_axes(op_case *c, int axis) {
    operand frame = case_frame(c);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        int own = axis_in(c, &frame, slot, axis);
        if (own >= 0 && (axis_in(c, &frame, slot, axis + 1) != own + 1 || !operand_is_dense(tensor) ||
                         operand_count(tensor) == 0)) {
            return false;
        }
    }
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        operand *tensor = &c->operands[slot];
        int own = axis_in(c, &frame, slot, axis);
        if (own >= 0) {
            tensor->shape[own + 1] *= tensor->shape[own];
            tensor->shape[own] = 1;
            operand_set_dense_strides(tensor);
        }
    }
    drop_everywhere(c, &frame, axis);
    return true;
}
