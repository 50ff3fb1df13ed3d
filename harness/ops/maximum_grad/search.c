#include "harness/case/scalar.h"
#include "harness/ops/maximum_grad/maximum_grad.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

/* Which outputs take their input's shape. */
enum { REDUCE_Y1 = 1, REDUCE_Y2 = 2, REDUCE_BOTH = 3 };

static int input_of(int output) {
    return output - MAXGRAD_Y1 + MAXGRAD_X1;
}

static uint32_t reduce_flag(int output) {
    return output == MAXGRAD_Y1 ? REDUCE_Y1 : REDUCE_Y2;
}

static void lift(draft *d) {
    for (int slot = MAXGRAD_Y1; slot <= MAXGRAD_Y2; slot++) {
        bool reduced = operand_same_shape(&d->call.operands[slot], &d->call.operands[input_of(slot)]);
        d->form |= reduced ? reduce_flag(slot) : 0;
    }
}

static void vary(draft *d, bool everything) {
    static const uint32_t forms[] = {0, 0, REDUCE_Y1, REDUCE_Y2, REDUCE_BOTH, REDUCE_BOTH, REDUCE_BOTH};
    bool change_form = random_one_in(&d->random, 2);
    if (everything || change_form) {
        d->form = PICK(&d->random, forms);
    }
    if (everything || !change_form) {
        int64_t disabled = random_below(&d->random, everything ? 7 : 3);
        d->call.attrs[MAXGRAD_GRAD_X].integer = disabled != 0;
        d->call.attrs[MAXGRAD_GRAD_Y].integer = disabled != 1;
    }
    /* A framework passes gradients of the full shape. */
    if (everything && pick_percent(&d->random, 50)) {
        d->broadcasts[MAXGRAD_GRADS] = (broadcast_form){0};
    }
}

static void settle(draft *d) {
    attr_value *attrs = d->call.attrs;
    attrs[MAXGRAD_GRAD_X].integer = attrs[MAXGRAD_GRAD_X].integer != 0 || attrs[MAXGRAD_GRAD_Y].integer == 0;
    draft_shape_operands(d);
    for (int slot = MAXGRAD_Y1; slot <= MAXGRAD_Y2; slot++) {
        const operand *input = &d->call.operands[input_of(slot)];
        if ((d->form & reduce_flag(slot)) != 0) {
            operand_set_shape(&d->call.operands[slot], input->rank, input->shape);
        }
    }
}

static void lengthen(draft *d, int axis) {
    int output = random_one_in(&d->random, 2) ? MAXGRAD_Y1 : MAXGRAD_Y2;
    d->broadcasts[MAXGRAD_GRADS] = (broadcast_form){0};
    broadcast_form *summed = &d->broadcasts[input_of(output)];
    *summed = pick_percent(&d->random, 60) ? (broadcast_form){0} : *summed;
    summed->ones |= UINT32_C(1) << (d->frame.rank - 1 - axis);
    d->form |= reduce_flag(output);
    d->call.attrs[output == MAXGRAD_Y1 ? MAXGRAD_GRAD_X : MAXGRAD_GRAD_Y].integer = 1;
}

static void relate(draft *d, uint32_t relation, uint64_t bits[CALL_MAX_INPUTS]) {
    const dtype_info *info = dtype_describe(d->call.operands[MAXGRAD_X1].dtype);
    uint64_t sign = palette_sign_bit(info);
    switch (relation % 5) {
    case 0:
        bits[MAXGRAD_X2] = palette_nudge(info, &d->random, bits[MAXGRAD_X1], 0);
        break;
    case 1:
        bits[MAXGRAD_X2] = bits[MAXGRAD_X1] ^ UINT64_C(1) << random_below(&d->random, info->bits);
        break;
    case 2:
        bits[MAXGRAD_X1] = random_bits(&d->random) & sign;
        bits[MAXGRAD_X2] = random_bits(&d->random) & sign;
        break;
    default:
        bits[MAXGRAD_X2] = bits[MAXGRAD_X1];
    }
}

/* Terms in the longest sum of an enabled output; 1 in device form. */
static int64_t sum_length(const op_case *c) {
    int64_t length = 1;
    for (int slot = MAXGRAD_Y1; slot <= MAXGRAD_Y2; slot++) {
        int64_t count = operand_count(&c->operands[slot]);
        length = op_output_enabled(c, slot) && count > 0 ? MAX(length, case_work(c) / count) : length;
    }
    return length;
}

/* Whole numbers that add up to nothing over a prime period. Their sums are exact in any order and stay small, so one
 * lost term shows in a 16-bit total too. Large ones cancel only in a wide accumulator. */
static void fill_cancelling(operand *grads, rng *random, int64_t length) {
    static const int64_t periods[] = {3, 5, 7, 13, 31, 61};
    int64_t period = PICK(random, periods);
    int64_t scale = length < 1 << 12 && pick_percent(random, 50) ? pick_spread(random, 1, 2048) : 1;
    int64_t values[64] = {1, 1, -2};
    for (int64_t i = 3; i < period; i += 2) {
        values[i] = pick_between(random, 1, 2) * (random_one_in(random, 2) ? scale : 1);
        values[i + 1] = -values[i];
    }
    fill_reset(&grads->elements, FILL_CYCLE, grads->dtype, period);
    for (int64_t i = 0; i < period; i++) {
        int64_t other = pick_between(random, i, period - 1);
        fill_set_value(&grads->elements, i, scalar_from_double(grads->dtype, (double)values[other]));
        values[other] = values[i];
    }
    /* In long runs the partial sums grow large before they cancel. */
    grads->elements.run = pick_percent(random, 30) ? MAX(operand_stored_count(grads) / period, 1) : 1;
}

/* Whole numbers as large as an exact binary32 sum allows, so that no 16-bit type can hold the partial sums. */
static void fill_large_whole(operand *grads, rng *random, int64_t length) {
    int64_t most = pick_spread(random, 1, CLAMP((1 << 24) / length, 1, 255));
    int64_t least = pick_percent(random, 40) ? 1 : -most;
    fill_reset(&grads->elements, FILL_SCATTER, grads->dtype, 32);
    grads->elements.seed = random_bits(random);
    for (int64_t i = 0; i < grads->elements.count; i += 2) {
        double value = (double)pick_between(random, least, most);
        fill_set_value(&grads->elements, i, scalar_from_double(grads->dtype, value));
        fill_set_value(&grads->elements, i + 1, scalar_from_double(grads->dtype, least < 0 ? -value : 1));
    }
}

/* Sends every gradient to one side, so that the sum has its full length and the cancelling holds. */
static void route_to_one_side(draft *d) {
    operand *inputs = d->call.operands;
    bool first = operand_count(&inputs[MAXGRAD_Y1]) < operand_count(&inputs[MAXGRAD_Y2]);
    first = pick_percent(&d->random, 15) ? !first : first;
    fills_constant(&inputs[MAXGRAD_X1], scalar_from_double(inputs[MAXGRAD_X1].dtype, first ? 2 : -3));
    fills_constant(&inputs[MAXGRAD_X2], scalar_from_double(inputs[MAXGRAD_X2].dtype, 1));
}

static void fill_values(draft *d) {
    enum { AS_DRAWN, ORDINARY, WHOLE, LARGE_WHOLE, CONSTANT, CANCELLING };
    static const uint8_t moved_weights[] = {[AS_DRAWN] = 60, [ORDINARY] = 40};
    static const uint8_t short_weights[] = {
        [AS_DRAWN] = 35, [ORDINARY] = 15, [WHOLE] = 15, [LARGE_WHOLE] = 12, [CONSTANT] = 8, [CANCELLING] = 15};
    static const uint8_t long_weights[] = {
        [AS_DRAWN] = 10, [WHOLE] = 15, [LARGE_WHOLE] = 25, [CONSTANT] = 15, [CANCELLING] = 35};
    rng *random = &d->random;
    operand *grads = &d->call.operands[MAXGRAD_GRADS];
    int64_t length = sum_length(&d->call);
    int style = length == 1     ? PICK_WEIGHTED(random, moved_weights)
                : length < 1024 ? PICK_WEIGHTED(random, short_weights)
                                : PICK_WEIGHTED(random, long_weights);
    fills_draw(d);
    if (style == ORDINARY || style == WHOLE) {
        palette source_palette = {.info = dtype_describe(grads->dtype),
                                  .theme = style == WHOLE ? THEME_WHOLE : THEME_ORDINARY};
        fills_from_palette(grads, random, &source_palette, 256);
    } else if (style == LARGE_WHOLE) {
        fill_large_whole(grads, random, length);
    } else if (style == CONSTANT) {
        fills_constant(grads, scalar_from_double(grads->dtype, pick_percent(random, 70) ? 1 : -3));
    } else if (style == CANCELLING) {
        fill_cancelling(grads, random, length);
    }
    if (style >= WHOLE && pick_percent(random, length < 1024 ? 35 : 65)) {
        route_to_one_side(d);
    }
}

/* One NaN among the terms would hide the rest of a long sum. */
static void spot(draft *d, const int64_t *coordinates) {
    if (sum_length(&d->call) > 64 && pick_percent(&d->random, 70)) {
        opfuzz_dtype dtype = d->call.operands[MAXGRAD_GRADS].dtype;
        fills_put(d, MAXGRAD_GRADS, coordinates, scalar_from_double(dtype, (double)pick_between(&d->random, 3, 9)));
    } else {
        fills_spot_special(d, coordinates);
    }
}

static void break_rule(draft *d) {
    operand *operands = d->call.operands;
    if (random_one_in(&d->random, 2)) {
        d->call.attrs[MAXGRAD_GRAD_X].integer = 0;
        d->call.attrs[MAXGRAD_GRAD_Y].integer = 0;
        return;
    }
    /* The shape of the wrong input, or the broadcast of x1 and x2 alone. */
    operand *output = &operands[pick_between(&d->random, MAXGRAD_Y1, MAXGRAD_Y2)];
    int first = (int)random_below(&d->random, 3);
    operand_set_broadcast_shape(output, &operands[first], first < 2 && random_one_in(&d->random, 2) ? 2 : 1);
}

static void features(const op_case *c, const feature_sink *sink) {
    int64_t work = case_work(c);
    int form =
        (operand_count(&c->operands[MAXGRAD_Y1]) != work) + 2 * (operand_count(&c->operands[MAXGRAD_Y2]) != work);
    int64_t flags = c->attrs[MAXGRAD_GRAD_X].integer + 2 * c->attrs[MAXGRAD_GRAD_Y].integer;
    feature_add(sink, 0, form, flags, c->operands[MAXGRAD_GRADS].dtype);
    feature_add(sink, 1, form, feature_extent_class(sum_length(c)), c->operands[MAXGRAD_GRADS].dtype);
}

static void disable_y1(draft *d) {
    d->call.attrs[MAXGRAD_GRAD_X].integer = 0;
}

static void disable_y2(draft *d) {
    d->call.attrs[MAXGRAD_GRAD_Y].integer = 0;
}

#define WIDE DTYPE_BIT(OPFUZZ_FLOAT32)

static const giant_plan giants[] = {
    {"2^31 bytes in device form", 29, WIDE, .frame = {1, {GIANT_AXIS}}},
    {"2^32 bytes in device form", 30, WIDE, .frame = {2, {GIANT_AXIS, 1000}}},
    {"2^31 terms in one sum", 31, WIDE, .frame = {1, {GIANT_AXIS}}, .broadcasts = {{0}, {.ones = 1}, {.missing = 1}},
     .form = REDUCE_BOTH},
    {"2^31 elements summed by row and by column", 31, .frame = {2, {GIANT_AXIS, 40009}},
     .broadcasts = {{0}, {.ones = 1}, {.ones = 2}}, .form = REDUCE_BOTH},
    {"2^31 elements in device form", 31, .frame = {1, {GIANT_AXIS}}},
    {"2^31 elements of y2 beside a broadcast row", 31, .frame = {2, {GIANT_AXIS, 1000}},
     .broadcasts = {{0}, {.missing = 1}}, .form = REDUCE_Y1, .prepare = disable_y1},
    {"2^32 terms in one sum", 32, .frame = {1, {GIANT_AXIS}}, .broadcasts = {{0}, {.ones = 1}, {.missing = 1}},
     .form = REDUCE_BOTH},
    {"2^32 elements of y1 beside a broadcast column", 32, .frame = {2, {GIANT_AXIS, 40009}},
     .broadcasts = {{0}, {0}, {.ones = 1}}, .form = REDUCE_Y2, .prepare = disable_y2},
    {"2^32 elements in device form", 32, .frame = {1, {GIANT_AXIS}}},
    {0},
};

const op_search maximum_grad_search = {
    .broadcasts = true,
    .element_cost = 22,
    .counts_elements = true,
    .lift = lift,
    .vary = vary,
    .settle = settle,
    .lengthen = lengthen,
    .relate = relate,
    .fill = fill_values,
    .spot = spot,
    .break_rule = break_rule,
    .features = features,
    .giants = giants,
};
