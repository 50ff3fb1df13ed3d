/* How the model walks blocks and groups. The arithmetic is in mistakes.c. */
#include "harness/ops/swiglu_mx_quant/mistakes.h"

static int64_t pairs_for(int64_t extent) {
    return (extent + SWIGLU_BLOCK_PAIR - 1) / SWIGLU_BLOCK_PAIR;
}

int swiglu_groups(const op_case *c, model_choice choice, row_group groups[SWIGLU_MAX_GROUPS]) {
    const operand *entries = &c->operands[SWIGLU_GROUP_INDEX];
    const operand *y = &c->operands[SWIGLU_Y];
    int64_t rows = operand_count(y) / y->shape[y->rank - 1];
    bool totals = c->attrs[SWIGLU_GROUP_MODE].integer == 1;
    totals = (totals || makes(choice, COUNTS_AS_TOTALS)) && !(totals && makes(choice, TOTALS_AS_COUNTS));
    int64_t first = 0;
    int64_t pair = 0;
    int64_t before = 0;
    for (int64_t i = 0; i < entries->shape[0]; i++) {
        int64_t entry = scalar_ordinal(entries->dtype, operand_element(entries, &i));
        /* A total that falls is an empty group. Kernels differ in where the next one then starts. */
        first = totals && choice.form == SWIGLU_FORM_BINARY64 ? MIN(before, rows) : first;
        int64_t count = !totals ? entry : entry - (choice.form == SWIGLU_FORM_PRODUCT ? before : first);
        int64_t end = first + CLAMP(count, 0, rows - first);
        groups[i] = (row_group){first, end, makes(choice, GROUP_SCALES_SPREAD) ? first / SWIGLU_BLOCK_PAIR + i : pair};
        pair += pairs_for(end - first);
        first = end;
        before = entry;
    }
    return (int)entries->shape[0];
}

static double activation_at(const op_case *c, const int64_t *place_in_y, model_choice choice) {
    const operand *x = &c->operands[SWIGLU_X];
    int axis = x->rank - 1 - swiglu_names_rows(c, SWIGLU_ACTIVATE_DIM);
    bool interleaved = c->attrs[SWIGLU_MODE].integer == 1 && !makes(choice, HALVES_NOT_INTERLEAVED) &&
                       !makes(choice, LONG_HALVES_NOT_INTERLEAVED);
    interleaved = interleaved || (c->attrs[SWIGLU_MODE].integer >= SWIGLU_CLAMPED && makes(choice, HALVES_INTERLEAVED));
    int64_t position[CASE_MAX_RANK];
    memcpy(position, place_in_y, sizeof position);
    position[axis] *= interleaved ? 2 : 1;
    uint64_t first = operand_element(x, position);
    position[axis] += interleaved ? 1 : x->shape[axis] / 2;
    return swiglu_model_activation(c, first, operand_element(x, position), choice);
}

/* A run of y that is cut into blocks, with its scales. */
typedef struct {
    int64_t first;
    int64_t length;
    int64_t step; /* between its elements; pairs of scales lie twice as far apart */
    int64_t first_scale;
} block_line;

static void model_line(op_case *c, block_line line, model_choice choice) {
    fill *scales = &c->operands[SWIGLU_MXSCALE].elements;
    int64_t neighbour = makes(choice, NIBBLES_SWAPPED) && dtype_is_packed(c->operands[SWIGLU_Y].dtype);
    int64_t position[CASE_MAX_RANK] = {0};
    operand_coordinates(&c->operands[SWIGLU_Y], line.first, position);
    int64_t *along = &position[c->operands[SWIGLU_Y].rank - 1 - swiglu_names_rows(c, SWIGLU_AXIS)];
    for (int64_t block = 0; block < 2 * pairs_for(line.length); block++) {
        int count = (int)CLAMP(line.length - block * SWIGLU_BLOCK, 0, SWIGLU_BLOCK);
        int64_t first = line.first + block * SWIGLU_BLOCK * line.step;
        double activations[SWIGLU_BLOCK];
        uint8_t codes[SWIGLU_BLOCK];
        for (int i = 0; i < count; i++, ++*along) {
            activations[i] = activation_at(c, position, choice);
        }
        uint64_t scale = count > 0 ? swiglu_model_block(c, activations, count, codes, choice) : 0;
        for (int i = 0; i < count; i++) {
            fill_set_value(&c->operands[SWIGLU_Y].elements, (first + i * line.step) ^ neighbour, codes[i]);
        }
        int64_t place = line.first_scale + block / 2 * 2 * line.step + block % 2;
        if (place < scales->count) {
            fill_set_value(scales, place, scale);
        }
    }
}

static void model_columns(op_case *c, row_group group, model_choice choice) {
    const operand *y = &c->operands[SWIGLU_Y];
    int64_t width = y->shape[y->rank - 1];
    for (int64_t column = 0; column < width; column++) {
        int64_t first_scale = 2 * (group.first_pair * width + column);
        model_line(c, (block_line){group.first * width + column, group.end - group.first, width, first_scale}, choice);
    }
}

void swiglu_model(op_case *c, model_choice choice) {
    const operand *y = &c->operands[SWIGLU_Y];
    int64_t width = y->shape[y->rank - 1];
    int64_t height = y->shape[y->rank - 2];
    int64_t rows = operand_count(y) / width;
    row_group groups[SWIGLU_MAX_GROUPS];
    int group_count = c->operands[SWIGLU_GROUP_INDEX].absent ? 0 : swiglu_groups(c, choice, groups);
    if (!swiglu_names_rows(c, SWIGLU_AXIS)) {
        for (int64_t row = 0; row < (group_count > 0 ? groups[group_count - 1].end : rows); row++) {
            model_line(c, (block_line){row * width, width, 1, 2 * row * pairs_for(width)}, choice);
        }
        return;
    }
    for (int i = 0; i < group_count; i++) {
        model_columns(c, groups[i], choice);
    }
    for (int64_t batch = 0; group_count == 0 && batch < rows / height; batch++) {
        model_columns(c, (row_group){batch * height, (batch + 1) * height, batch * pairs_for(height)}, choice);
    }
}
