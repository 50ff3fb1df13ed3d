/* Values for x, chosen block by block so that the activations land where quantisers go wrong. */
#include "harness/case/scalar.h"
#include "harness/ops/swiglu_mx_quant/search_activation.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

#include <math.h>

enum { MOST_AIMED = FILLS_MOST_BYTES / (2 * sizeof(uint16_t)), LEAST_SCALE_EXPONENT = -127, SIGN = 0x8000 };

typedef enum {
    BLOCK_BOUNDARIES, /* on and beside the format's codes and the midpoints between them */
    BLOCK_SPREAD,     /* of any size below the maximum */
    BLOCK_LONE,       /* zeros but for the maximum */
    BLOCK_ZEROS,
    BLOCK_EXTREME, /* activation_extreme */
    BLOCK_RAW,     /* gates and linear parts from palettes */
    BLOCK_STYLES,
} block_style;

typedef struct {
    draft *d;
    activation form;
    const dtype_info *format;
    double format_largest;
    int64_t half;    /* in x, from an element of the first half to its partner; 0 if they are interleaved */
    int gate_second; /* 1 if the gate is in the second half */
    palette palettes[2];
    int only_style; /* or -1 */
    int plain_percent;
} block_filler;

typedef struct {
    block_style style;
    uint16_t maximum;
    double scale;
    bool plain;
    int sign; /* of every member, or 0 for both */
} block_plan;

static block_filler start_filler(draft *d) {
    const op_case *c = &d->call;
    const frame *shape = &d->frame;
    block_filler p = {.d = d, .form = activation_of(c), .format = dtype_describe(c->operands[SWIGLU_Y].dtype)};
    p.format_largest = scalar_to_double(p.format->dtype, p.format->largest);
    if (c->attrs[SWIGLU_MODE].integer != SWIGLU_INTERLEAVED) {
        p.half =
            shape->extents[shape->rank - 1] * ((d->form & FORM_HALVE_ROWS) != 0 ? shape->extents[shape->rank - 2] : 1);
        p.gate_second = c->attrs[SWIGLU_ACTIVATE_LEFT].integer == 0;
    }
    return p;
}

/* The row-major index in x of the first (0) or second (1) source of an element of y. */
static int64_t source_index(const block_filler *p, int64_t index, int second) {
    return p->half == 0 ? 2 * index + second : index + (index / p->half + second) * p->half;
}

static double pick_maximum_size(const block_filler *p, rng *random) {
    const dtype_info *info = p->form.info;
    int highest = MAX(ilogb(activation_reach(&p->form)), -info->bias);
    int lowest = 1 - info->bias - info->mantissa_bits;
    int64_t exponents[] = {pick_between(random, lowest, highest), highest - random_below(random, 3),
                           lowest + random_below(random, info->mantissa_bits + 2),
                           /* Where the scale's code reaches 0. */
                           MAX(LEAST_SCALE_EXPONENT + ilogb(p->format_largest), lowest + 2) +
                               pick_between(random, -2, 2)};
    int64_t exponent = pick_percent(random, 55) ? pick_between(random, -4, 6) : PICK(random, exponents);
    return ldexp(1, (int)MIN(exponent, highest));
}

/* A power of two, the format's largest value, the midpoint above that, or a neighbour of one of them. */
static uint16_t pick_maximum(const block_filler *p, rng *random) {
    double top = p->format_largest / ldexp(1, ilogb(p->format_largest));
    double significands[] = {1, 1, 2, top, top, top + ldexp(0.5, -p->format->mantissa_bits), 1.5};
    double significand = pick_percent(random, 30) ? 1 + random_fraction(random) : PICK(random, significands);
    uint64_t bits = activation_encode(&p->form, significand * pick_maximum_size(p, random));
    bits = pick_percent(random, 50) ? palette_nudge(p->form.info, random, bits, 0) : bits;
    return (uint16_t)CLAMP(bits & ~SIGN, 1, p->form.info->largest);
}

static block_plan plan_block(const block_filler *p) {
    static const uint8_t weights[BLOCK_STYLES] = {[BLOCK_BOUNDARIES] = 52, [BLOCK_SPREAD] = 16, [BLOCK_LONE] = 6,
                                                  [BLOCK_ZEROS] = 5,       [BLOCK_EXTREME] = 9, [BLOCK_RAW] = 12};
    rng *random = &p->d->random;
    block_plan plan = {.style = (block_style)(p->only_style >= 0 ? p->only_style : PICK_WEIGHTED(random, weights))};
    plan.maximum = pick_maximum(p, random);
    plan.plain = pick_percent(random, p->plain_percent);
    plan.sign = pick_percent(random, 20) ? pick_sign(random) : 0;
    double maximum = activation_decode(&p->form, plan.maximum);
    int exponent = ilogb(maximum) - ilogb(p->format_largest);
    exponent += p->d->call.attrs[SWIGLU_SCALE_ALG].integer == 1 && maximum > ldexp(p->format_largest, exponent);
    plan.scale = ldexp(1, MAX(exponent, LEAST_SCALE_EXPONENT));
    return plan;
}

/* The value of a code, or of the midpoint above it, counted in half codes. */
static double half_code_value(const dtype_info *format, int64_t halves) {
    int64_t unit = INT64_C(2) << format->mantissa_bits;
    int field = (int)(halves / unit);
    return ldexp((double)(halves % unit + (field > 0 ? unit : 0)),
                 MAX(field, 1) - format->bias - format->mantissa_bits - 1);
}

static uint16_t pick_member(const block_filler *p, const block_plan *plan) {
    rng *random = &p->d->random;
    if (plan->style == BLOCK_LONE || plan->style == BLOCK_ZEROS || pick_percent(random, 3)) {
        return 0;
    }
    if (plan->style == BLOCK_SPREAD || pick_percent(random, 6)) {
        int64_t below = pick_spread(random, 1, plan->maximum);
        return (uint16_t)(plan->maximum - below + pick_percent(random, 50));
    }
    int64_t count = 2 * (int64_t)p->format->largest + 2;
    /* The subnormal codes and the last few are where converters have special cases. */
    int64_t choices[] = {random_below(random, count), random_below(random, count) | 1, random_below(random, count) | 1,
                         pick_spread(random, 1, count - 1), count - pick_spread(random, 1, count - 1)};
    uint64_t bits = activation_encode(&p->form, plan->scale * half_code_value(p->format, PICK(random, choices)));
    bits = pick_percent(random, 45) ? palette_nudge(p->form.info, random, bits, 0) & ~SIGN : bits;
    return (uint16_t)MIN(bits, plan->maximum);
}

static activation_inputs pick_inputs(const block_filler *p, const block_plan *plan, bool leads) {
    rng *random = &p->d->random;
    activation_inputs inputs;
    if (plan->style == BLOCK_EXTREME) {
        return activation_extreme(&p->form, random);
    }
    if (plan->style == BLOCK_RAW) {
        inputs.gate = (uint16_t)palette_draw(&p->palettes[0], random);
        inputs.linear = (uint16_t)palette_draw(&p->palettes[1], random);
        return inputs;
    }
    uint16_t wanted = leads && plan->style != BLOCK_ZEROS ? plan->maximum : pick_member(p, plan);
    bool negative = plan->sign == 0 ? random_one_in(random, 2) : plan->sign < 0;
    if (wanted == 0 && random_one_in(random, 2)) {
        return (activation_inputs){negative ? SIGN : 0, activation_encode(&p->form, 2)};
    }
    return activation_solve(&p->form, random, negative ? wanted | SIGN : wanted, plan->plain);
}

/* Blocks along a line of y that starts at `first`. */
static void fill_line(const block_filler *p, int64_t first, int64_t length, int64_t stride) {
    fill *values = &p->d->call.operands[SWIGLU_X].elements;
    for (int64_t start = 0; start < length; start += SWIGLU_BLOCK) {
        int64_t size = MIN(length - start, SWIGLU_BLOCK);
        block_plan plan = plan_block(p);
        int64_t leader = position_within(&p->d->random, size);
        for (int64_t i = 0; i < size; i++) {
            activation_inputs inputs = pick_inputs(p, &plan, i == leader);
            int64_t index = first + (start + i) * stride;
            fill_set_value(values, source_index(p, index, p->gate_second), inputs.gate);
            fill_set_value(values, source_index(p, index, !p->gate_second), inputs.linear);
        }
    }
}

/* Lists the sources of y's first `count` elements, which are whole matrices or, with blocks along rows, whole rows. */
static void fill_blocks(const block_filler *p, int64_t count) {
    const frame *shape = &p->d->frame;
    int64_t rows = shape->extents[shape->rank - 2];
    int64_t columns = shape->extents[shape->rank - 1];
    operand *x = &p->d->call.operands[SWIGLU_X];
    fill_reset(&x->elements, FILL_CYCLE, x->dtype, 2 * count);
    if ((p->d->form & FORM_BLOCK_ROWS) == 0) {
        for (int64_t first = 0; first < count; first += columns) {
            fill_line(p, first, columns, 1);
        }
        return;
    }
    group_sizes groups;
    groups.count = swiglu_groups_read(&p->d->call, rows, &groups) ? groups.count : 0;
    for (int64_t row = 0, g = 0; row < count / columns; g++) {
        int64_t height = MIN(g < groups.count ? groups.sizes[g] : rows - row % rows, count / columns - row);
        for (int64_t column = 0; column < columns && height > 0; column++) {
            fill_line(p, row * columns + column, height, columns);
        }
        row += height;
    }
}

/* For tensors too large to aim: finite values of many sizes, so that neighbouring blocks differ in scale. */
static void scatter(draft *d) {
    operand *x = &d->call.operands[SWIGLU_X];
    activation form = activation_of(&d->call);
    int64_t count = pick_spread(&d->random, 16, operand_count(x) > 1 << 17 ? 48 : 512);
    int spread = (int)pick_between(&d->random, 2, 8);
    fill_reset(&x->elements, FILL_SCATTER, x->dtype, count);
    x->elements.seed = random_bits(&d->random);
    for (int64_t i = 0; i < count; i++) {
        double value = 4 * random_fraction(&d->random) - 1.5;
        int exponent = pick_percent(&d->random, 25) ? (int)pick_between(&d->random, -spread, spread / 2 + 1) : 0;
        fill_set_value(&x->elements, i, activation_encode(&form, ldexp(value, exponent)));
    }
}

void swiglu_search_fill(draft *d) {
    static const int plain_percents[] = {0, 30, 70, 100};
    rng *random = &d->random;
    block_filler p = start_filler(d);
    int64_t count = frame_count(&d->frame);
    /* x repeats after a whole number of these. */
    int64_t unit = MAX(p.half, d->frame.extents[d->frame.rank - 1]);
    if (unit > MOST_AIMED || pick_percent(random, count <= 512 ? 8 : 45)) {
        scatter(d);
        return;
    }
    for (int i = 0; i < 2; i++) {
        p.palettes[i] = palette_choose(random, p.form.info->dtype);
        p.palettes[i].theme = pick_percent(random, 40) ? THEME_ORDINARY : p.palettes[i].theme;
        p.palettes[i].special_percent /= 8;
    }
    p.only_style = pick_percent(random, 6) ? BLOCK_RAW : -1;
    p.plain_percent = PICK(random, plain_percents);
    int64_t most = count <= 512 ? count : pick_spread(random, 512, MOST_AIMED);
    fill_blocks(&p, count <= most ? count : MAX(most / unit, 1) * unit);
}

static void put_inputs(draft *d, const int64_t *coordinates, activation_inputs inputs, int only) {
    block_filler p = start_filler(d);
    operand *x = &d->call.operands[SWIGLU_X];
    int64_t index = operand_index(&d->call.operands[SWIGLU_Y], coordinates);
    for (int linear = 0; linear < 2; linear++) {
        int64_t place[CASE_MAX_RANK];
        operand_coordinates(x, source_index(&p, index, p.gate_second != linear), place);
        if (only < 0 || only == linear) {
            fills_put(d, SWIGLU_X, place, linear ? inputs.linear : inputs.gate);
        }
    }
}

void swiglu_search_spot(draft *d, const int64_t *coordinates) {
    rng *random = &d->random;
    block_filler p = start_filler(d);
    activation_inputs inputs;
    int only = -1;
    if (pick_percent(random, 55)) {
        inputs.gate = (uint16_t)palette_special(p.form.info, random);
        inputs.linear = (uint16_t)palette_special(p.form.info, random);
        only = (int)pick_between(random, -1, 1);
    } else if (pick_percent(random, 50)) {
        inputs = activation_extreme(&p.form, random);
    } else {
        uint16_t maximum = pick_maximum(&p, random);
        inputs = activation_solve(&p.form, random, maximum | (random_bits(random) & SIGN), false);
    }
    put_inputs(d, coordinates, inputs, only);
}

void swiglu_search_mark(draft *d, const int64_t *coordinates, int number) {
    activation form = activation_of(&d->call);
    put_inputs(d, coordinates, (activation_inputs){activation_encode(&form, 3), activation_encode(&form, number)}, -1);
}
