/* The frame of SwigluMxQuant is the shape of y, and a cell is a block. */
#include "harness/judge/cut.h"
#include "harness/ops/swiglu_mx_quant/mistakes.h"

static int axis_named(const op_case *c, int attr) {
    int rank = c->operands[SWIGLU_X].rank;
    return rank - 1 - (rank >= 2 && swiglu_names_rows(c, attr));
}

static void frame(const op_case *c, operand *shape) {
    const operand *x = &c->operands[SWIGLU_X];
    operand_set_shape(shape, x->absent ? 0 : x->rank, x->shape);
    if (shape->rank > 0) {
        shape->shape[axis_named(c, SWIGLU_ACTIVATE_DIM)] /= 2;
    }
}

static int axis_of(G_GNUC_UNUSED const op_case *c, int slot, int frame_axis) {
    return slot == SWIGLU_GROUP_INDEX ? -1 : frame_axis;
}

/* Both members of each kept pair, and the spare element of an odd extent. */
static axis_pick pick_pairs(axis_pick pick, int64_t extent, bool interleaved) {
    axis_pick pairs = {.count = pick.count * (interleaved ? 1 : 2)};
    for (int i = 0; i < pick.count; i++) {
        index_range range = pick.ranges[i];
        if (interleaved) {
            pairs.ranges[i] = (index_range){2 * range.first, 2 * range.length};
        } else {
            pairs.ranges[i] = range;
            pairs.ranges[pick.count + i] = (index_range){extent / 2 + range.first, range.length};
        }
    }
    if (pairs.count > 0) {
        pairs.ranges[pairs.count - 1].length += extent % 2;
    }
    return pairs;
}

/* Each group loses the rows that were cut. Entries that make no sense stay, since they are what is wrong. */
static void cut_groups(op_case *to, const op_case *from, const window *kept) {
    operand *entries = &to->operands[SWIGLU_GROUP_INDEX];
    operand before = case_frame(from);
    operand after = case_frame(to);
    if (entries->absent || entries->rank != 1 || operand_stored_count(entries) > SWIGLU_MAX_GROUPS ||
        dtype_is_float(entries->dtype) || before.rank < 2 || operand_count(&after) == 0) {
        return;
    }
    int64_t rows = operand_count(&before) / before.shape[before.rank - 1];
    int64_t rows_left = operand_count(&after) / after.shape[after.rank - 1];
    bool totals = from->attrs[SWIGLU_GROUP_MODE].integer == 1;
    operand_list_elements(entries);
    int64_t end = 0;
    int64_t end_left = 0;
    for (int64_t i = 0; i < entries->elements.count; i++) {
        int64_t entry = scalar_ordinal(entries->dtype, fill_value(&entries->elements, i));
        if (entry >= 0 && entry <= rows - (totals ? 0 : end)) {
            int64_t first_left = end_left;
            end = totals ? entry : end + entry;
            end_left = before.rank == 2 ? pick_count_below(&kept->axes[0], end) : MIN(end, rows_left);
            fill_set_value(&entries->elements, i, (uint64_t)(totals ? end_left : end_left - first_left));
        }
    }
}

/* The shapes of the outputs follow by inference. */
static void cut(op_case *to, const op_case *from, const window *kept) {
    const operand *x = &from->operands[SWIGLU_X];
    window own = *kept;
    if (!x->absent && x->rank > 0) {
        int halved = axis_named(from, SWIGLU_ACTIVATE_DIM);
        own.axes[halved] = pick_pairs(kept->axes[halved], x->shape[halved], from->attrs[SWIGLU_MODE].integer == 1);
    }
    case_reset(to, from->op);
    memcpy(to->attrs, from->attrs, sizeof to->attrs);
    operand_slice(&to->operands[SWIGLU_X], x, &own);
    operand_copy(&to->operands[SWIGLU_GROUP_INDEX], &from->operands[SWIGLU_GROUP_INDEX]);
    cut_groups(to, from, kept);
    case_infer_outputs(to);
    for (int slot = SWIGLU_Y; slot <= SWIGLU_MXSCALE; slot++) {
        const operand *source = &from->operands[slot];
        operand *output = &to->operands[slot];
        output->absent = source->absent;
        output->null_data = source->null_data;
        output->dtype = source->dtype;
        output->offset = source->offset;
    }
}

/* Where the block of an element of either output lies. */
typedef struct {
    window cell;
    int64_t scale;  /* its index in mxscale */
    int64_t member; /* the element's index in the cell's own output */
    bool padding;   /* the element is the spare scale after the block */
} block_place;

static row_group group_holding(const op_case *c, int slot, int64_t position) {
    const operand *y = &c->operands[SWIGLU_Y];
    row_group groups[SWIGLU_MAX_GROUPS];
    row_group holder = {0, y->shape[axis_named(c, SWIGLU_AXIS)], 0};
    bool grouped = !c->operands[SWIGLU_GROUP_INDEX].absent && swiglu_names_rows(c, SWIGLU_AXIS);
    int count = grouped ? swiglu_groups(c, (model_choice){0}, groups) : 0;
    for (int i = 0; i < count; i++) {
        if (groups[i].first < groups[i].end &&
            (slot == SWIGLU_Y ? groups[i].first : groups[i].first_pair) <= position) {
            holder = groups[i];
        }
    }
    return holder;
}

static block_place locate_block(const op_case *c, int slot, int64_t index) {
    const operand *y = &c->operands[SWIGLU_Y];
    int axis = axis_named(c, SWIGLU_AXIS);
    int last = y->rank - 1;
    int64_t position[CASE_MAX_RANK];
    operand_coordinates(&c->operands[slot], index, position);
    row_group group = group_holding(c, slot, position[axis]);
    int64_t block = slot == SWIGLU_Y ? (position[axis] - group.first) / SWIGLU_BLOCK
                                     : 2 * (position[axis] - group.first_pair) + position[y->rank];
    int64_t last_block = (group.end - group.first - 1) / SWIGLU_BLOCK;
    block_place place = {.padding = block > last_block};
    block = MIN(block, last_block);
    int64_t first = group.first + block * SWIGLU_BLOCK;
    for (int i = 0; i <= last; i++) {
        place.cell.axes[i] = pick_range(position[i], 1);
    }
    place.cell.axes[axis] = pick_range(first, MIN(SWIGLU_BLOCK, group.end - first));
    /* FP4 columns come in pairs. */
    int64_t columns = axis != last && dtype_is_packed(y->dtype) ? 2 : 1;
    int64_t column = position[last] % columns;
    if (axis != last) {
        position[last] -= column;
        place.cell.axes[last] = pick_range(position[last], columns);
    }
    place.member = slot == SWIGLU_Y ? (position[axis] - first) * columns + column : 2 * column + place.padding;
    position[axis] = group.first_pair + block / 2;
    position[y->rank] = block % 2;
    place.scale = operand_index(&c->operands[SWIGLU_MXSCALE], position);
    return place;
}

static int64_t cell(const op_case *c, int slot, int64_t index, window *block) {
    block_place place = locate_block(c, slot, index);
    *block = place.cell;
    return place.member;
}

static void isolate(op_case *to, const op_case *from, int slot, int64_t index) {
    block_place place = locate_block(from, slot, index);
    cut(to, from, &place.cell);
    to->operands[SWIGLU_GROUP_INDEX].absent = true;
    case_infer_outputs(to);
    if (!case_has_recordings(from)) {
        return;
    }
    operand_slice(&to->operands[SWIGLU_Y], &from->operands[SWIGLU_Y], &place.cell);
    operand *scales = &to->operands[SWIGLU_MXSCALE];
    fill_reset(&scales->elements, FILL_CYCLE, scales->dtype, operand_count(scales));
    /* A block that had a neighbour in its pair now has the spare scale beside it. */
    for (int64_t i = 0; i < scales->elements.count; i++) {
        bool kept = i % 2 == 0 || place.padding;
        fill_set_value(&scales->elements, i, kept ? recorded_element(from, SWIGLU_MXSCALE, place.scale + i) : 0);
    }
}

/* Codes are judged under the target's scale, so beside a wrong scale they say nothing more. */
static const char *symptom(const op_case *block, const mismatch *const first[CALL_MAX_OUTPUTS]) {
    return block->op->oracle->rules[first[first[1] != NULL]->rule];
}

/* One block of two elements, or for FP4 down columns two blocks. */
static void shape_probe(op_case *probe) {
    bool down = swiglu_names_rows(probe, SWIGLU_AXIS);
    bool halves_rows = swiglu_names_rows(probe, SWIGLU_ACTIVATE_DIM);
    int64_t shape[] = {down ? 2 : 1, !down || dtype_is_packed(probe->operands[SWIGLU_Y].dtype) ? 2 : 1};
    shape[halves_rows ? 0 : 1] *= 2;
    operand_set_shape(&probe->operands[SWIGLU_X], 2, shape);
    probe->operands[SWIGLU_GROUP_INDEX].absent = true;
    probe->attrs[SWIGLU_AXIS].integer = down ? -2 : -1;
    probe->attrs[SWIGLU_ACTIVATE_DIM].integer = halves_rows ? -2 : -1;
    probe->attrs[SWIGLU_GROUP_MODE].integer = 0;
    case_infer_outputs(probe);
}

const struct op_triage swiglu_mx_quant_triage = {
    .frame = frame,
    .axis_of = axis_of,
    .cut = cut,
    .cell = cell,
    .isolate = isolate,
    .symptom = symptom,
    .mistakes = swiglu_mistakes,
    .mistake_count = SWIGLU_MISTAKE_COUNT,
    .form_count = SWIGLU_FORM_COUNT,
    .model = swiglu_model,
    .shape_probe = shape_probe,
};
