#include "harness/judge/causes/model.h"

#include "harness/judge/cut.h"

#include <math.h>

void model_run(op_case *result, const op_case *c, model_choice choice, uint8_t background) {
    case_copy(result, c);
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        operand *output = &result->operands[slot];
        fill *list = &output->elements;
        fill_reset(list, FILL_CYCLE, output->dtype, operand_count(output));
        memset(list->values, dtype_is_packed(output->dtype) ? background & 0xf : background,
               (size_t)(list->count * list->width));
    }
    op_triage_of(c->op)->model(result, choice);
}

uint64_t recorded_element(const op_case *c, int slot, int64_t index) {
    return fill_element(&c->operands[slot].elements, c->operands[slot].dtype, index);
}

void frame_walk_start(frame_walk *walk, const op_case *c) {
    operand frame = case_frame(c);
    walk->rank = frame.rank;
    walk->count = c->op->operand_count;
    walk->left = operand_count(&frame);
    memcpy(walk->shape, frame.shape, sizeof walk->shape);
    memset(walk->position, 0, sizeof walk->position);
    for (int slot = 0; slot < walk->count; slot++) {
        const operand *tensor = &c->operands[slot];
        int64_t step = 1;
        walk->index[slot] = 0;
        for (int axis = frame.rank - 1, own = tensor->rank - 1; axis >= 0; axis--, own--) {
            bool moves = own >= 0 && tensor->shape[own] > 1 && tensor->strides[own] != 0;
            walk->steps[slot][axis] = moves ? step : 0;
            step *= moves ? tensor->shape[own] : 1;
        }
    }
}

void frame_walk_next(frame_walk *walk) {
    walk->left--;
    for (int axis = walk->rank - 1; axis >= 0; axis--) {
        bool wraps = walk->position[axis] + 1 == walk->shape[axis];
        int64_t move = wraps ? -walk->position[axis] : 1;
        walk->position[axis] += move;
        for (int slot = 0; slot < walk->count; slot++) {
            walk->index[slot] += move * walk->steps[slot][axis];
        }
        if (!wraps) {
            return;
        }
    }
}

uint64_t frame_walk_input(const frame_walk *walk, const op_case *c, int slot) {
    return fill_element(&c->operands[slot].elements, c->operands[slot].dtype, walk->index[slot]);
}

void model_each_element(op_case *c, model_choice choice, element_model element) {
    int output = c->op->input_count;
    frame_walk walk = {0};
    for (frame_walk_start(&walk, c); walk.left > 0; frame_walk_next(&walk)) {
        uint64_t inputs[CALL_MAX_INPUTS];
        for (int slot = 0; slot < output; slot++) {
            inputs[slot] = frame_walk_input(&walk, c, slot);
        }
        fill_set_value(&c->operands[output].elements, walk.index[output], element(c, choice, inputs));
    }
}

static double round_whole(double value, rounding mode) {
    switch (mode) {
    case ROUND_TIES_AWAY:
        return round(value);
    case ROUND_TIES_IN:
        return ceil(fabs(value) - 0.5);
    case ROUND_TIES_UP:
        return floor(value + 0.5);
    case ROUND_TO_ZERO:
        return trunc(value);
    case ROUND_DOWN:
        return floor(value);
    default:
        return rint(value);
    }
}

double round_to_grid(opfuzz_dtype dtype, double value, rounding mode) {
    if (!isfinite(value) || value == 0) {
        return value;
    }
    const dtype_info *info = dtype_describe(dtype);
    int unit = MAX(exponent_of(value), 1 - info->bias) - info->mantissa_bits;
    return copysign(times_power_of_two(round_whole(times_power_of_two(value, -unit), mode), unit), value);
}

double largest_value(opfuzz_dtype dtype) {
    return scalar_to_double(dtype, dtype_describe(dtype)->largest);
}

double round_to(opfuzz_dtype dtype, double value, rounding mode) {
    double rounded = round_to_grid(dtype, value, mode);
    /* No format here overflows below 2^15, and most values are far smaller. */
    if (fabs(rounded) < 0x1p15 || !isfinite(value) || fabs(rounded) <= largest_value(dtype)) {
        return rounded;
    }
    return copysign(INFINITY, value);
}

double round_to_bits(double value, int bits, bool nearest) {
    if (!isfinite(value) || value == 0) {
        return value;
    }
    int unit = exponent_of(value) - bits;
    return times_power_of_two(round_whole(times_power_of_two(value, -unit), nearest ? ROUND_EVEN : ROUND_TO_ZERO),
                              unit);
}

double flushed(opfuzz_dtype dtype, double value, bool flush) {
    return flush && fabs(value) < times_power_of_two(1, 1 - dtype_describe(dtype)->bias) ? copysign(0, value) : value;
}
