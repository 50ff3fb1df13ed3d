#include "harness/ops/swiglu_mx_quant/search.h"

#include "harness/search/pick.h"

#include <float.h>
#include <math.h>

enum { LEAST_RANK = 2, MOST_RANK = 7 };

static uint32_t lift_axis(const op_case *c, int attr, uint32_t rows_flag, uint32_t positive_flag) {
    return (swiglu_names_rows(c, attr) ? rows_flag : 0) | (c->attrs[attr].integer >= 0 ? positive_flag : 0);
}

static void lift(draft *d) {
    const op_case *c = &d->call;
    d->form = lift_axis(c, SWIGLU_ACTIVATE_DIM, FORM_HALVE_ROWS, FORM_HALVE_POSITIVE) |
              lift_axis(c, SWIGLU_AXIS, FORM_BLOCK_ROWS, FORM_BLOCK_POSITIVE) |
              (c->operands[SWIGLU_GROUP_INDEX].absent ? 0 : FORM_GROUPED);
    uint64_t format = (uint64_t)c->attrs[SWIGLU_DST_TYPE].integer;
    if (format < 64 && (op_search_dtypes(c->op, SWIGLU_Y, d->settings) & DTYPE_BIT(format)) != 0) {
        draft_set_dtype(d, SWIGLU_Y, (opfuzz_dtype)format);
    }
    int halved = d->frame.rank - ((d->form & FORM_HALVE_ROWS) != 0 ? 2 : 1);
    if (halved >= 0) {
        d->frame.extents[halved] /= 2;
    }
}

static void set_form(draft *d, uint32_t flag, int percent) {
    d->form = pick_percent(&d->random, percent) ? d->form | flag : d->form & ~flag;
}

/* The default, a telling value, or any ordinary one. */
static float pick_real(draft *d, int attr, const float *telling, size_t count) {
    rng *random = &d->random;
    if (pick_percent(random, 35)) {
        return d->call.op->attrs[attr].initial.real;
    }
    return pick_percent(random, 70) ? telling[random_below(random, (int64_t)count)]
                                    : (float)(0.05 + 10 * random_fraction(random));
}

static void vary_real(draft *d, int attr) {
    static const float limits[] = {1, 0.5F, 6.99F, 10, 100, 1e4F, 65504, 1e6F, FLT_MAX, FLT_MAX, 1e-3F, 0x1p-140F};
    static const float alphas[] = {1, 1, 2, 0, -1, -1.702F, 0.5F, 1e-3F, 30, 1e20F};
    static const float biases[] = {0, 0, 0, -0.0F, -1, 0.5F, -7, 0.1F, 100, 1e-5F, -1e5F, 1e38F};
    static const float maxima[] = {0, 1, 6, 448, FLT_MAX};
    /* A mode must not even check what it ignores. */
    static const float unchecked[] = {0, -1, NAN, INFINITY, -INFINITY};
    attr_value *attrs = d->call.attrs;
    if (attr == SWIGLU_MAX_DTYPE_VALUE) {
        attrs[attr].real = pick_percent(&d->random, 70) ? 0 : PICK(&d->random, maxima);
    } else if (!swiglu_reads(&d->call, attr) && pick_percent(&d->random, 10)) {
        attrs[attr].real = PICK(&d->random, unchecked);
    } else if (attr == SWIGLU_CLAMP_LIMIT) {
        attrs[attr].real = pick_real(d, attr, limits, G_N_ELEMENTS(limits));
    } else if (attr == SWIGLU_GLU_ALPHA) {
        attrs[attr].real = pick_real(d, attr, alphas, G_N_ELEMENTS(alphas));
    } else {
        attrs[attr].real = pick_real(d, attr, biases, G_N_ELEMENTS(biases));
    }
}

static void vary_one(draft *d, int attr) {
    attr_value *value = &d->call.attrs[attr];
    switch (attr) {
    case SWIGLU_ACTIVATE_DIM:
        set_form(d, FORM_HALVE_ROWS, 35);
        set_form(d, FORM_HALVE_POSITIVE, 30);
        break;
    case SWIGLU_AXIS:
        set_form(d, FORM_BLOCK_ROWS, 45);
        set_form(d, FORM_BLOCK_POSITIVE, 30);
        break;
    case SWIGLU_DST_TYPE: /* it follows y's dtype, so its turn goes to the groups */
        set_form(d, FORM_GROUPED, 40);
        d->form |= FORM_NEW_GROUPS;
        break;
    case SWIGLU_MODE:
        value->integer = random_below(&d->random, 2) +
                         (!d->settings->no_later_values && pick_percent(&d->random, 25) ? SWIGLU_CLAMPED : 0);
        break;
    case SWIGLU_ROUND_MODE:
        value->integer = random_below(&d->random, 3);
        break;
    default:
        if (d->call.op->attrs[attr].type == ATTR_REAL) {
            vary_real(d, attr);
        } else {
            value->integer = random_below(&d->random, 2);
        }
    }
}

/* Blocks and tiles lie in the last two axes, so those should be the long ones. */
static void move_length_inward(frame *shape) {
    for (int place = shape->rank - 1; place >= MAX(shape->rank - 2, 1); place--) {
        for (int axis = 0; axis < shape->rank - 2; axis++) {
            int64_t extent = shape->extents[axis];
            shape->extents[axis] = MIN(extent, shape->extents[place]);
            shape->extents[place] = MAX(extent, shape->extents[place]);
        }
    }
}

static void vary(draft *d, bool everything) {
    int count = d->call.op->attr_count;
    if (everything) {
        if (pick_percent(&d->random, 70)) {
            move_length_inward(&d->frame);
        }
        /* x is twice as long as the frame, which is often length enough. */
        if (frame_count(&d->frame) > 1 << 20 && pick_percent(&d->random, 60)) {
            int64_t *longest = &d->frame.extents[frame_longest_axis(&d->frame)];
            *longest = *longest / 2 + 1;
        }
        /* A second batch is enough to show a wrong step between batches. */
        if (d->frame.rank == LEAST_RANK && d->frame.extents[0] > SWIGLU_BLOCK_PAIR &&
            frame_count(&d->frame) < 1 << 20 && pick_percent(&d->random, 30)) {
            frame_insert_axis(&d->frame, 0, 2);
        }
        for (int attr = 0; attr < count; attr++) {
            vary_one(d, attr);
        }
    } else if ((d->form & FORM_GROUPED) != 0 && pick_percent(&d->random, 30)) {
        d->form |= FORM_NEW_GROUPS;
    } else {
        vary_one(d, (int)random_below(&d->random, count));
    }
}

static void lengthen(draft *d, int axis) {
    bool rows = axis < d->frame.rank - 1;
    if (rows && axis < d->frame.rank - 2) {
        frame_fold(&d->frame, LEAST_RANK);
    }
    d->form = rows ? d->form | FORM_BLOCK_ROWS : d->form & ~(uint32_t)FORM_BLOCK_ROWS;
    if (rows && pick_percent(&d->random, 30)) {
        d->form |= FORM_GROUPED | FORM_NEW_GROUPS;
    }
}

static void settle_frame(draft *d) {
    frame *shape = &d->frame;
    for (int axis = 0; axis < shape->rank; axis++) {
        shape->extents[axis] = MAX(shape->extents[axis], 1);
    }
    while (shape->rank < LEAST_RANK) {
        bool column = (d->form & FORM_BLOCK_ROWS) != 0 && frame_count(shape) < 1 << 13;
        frame_insert_axis(shape, column ? shape->rank : 0, 1);
    }
    bool needs_matrix = (d->form & FORM_GROUPED) != 0 && (d->form & (FORM_HALVE_ROWS | FORM_BLOCK_ROWS)) != 0;
    frame_fold(shape, needs_matrix ? LEAST_RANK : MOST_RANK);
    if (dtype_is_packed(d->call.operands[SWIGLU_Y].dtype)) {
        shape->extents[shape->rank - 1] += shape->extents[shape->rank - 1] % 2;
    }
}

static int64_t spell_axis(const draft *d, uint32_t rows_flag, uint32_t positive_flag) {
    return ((d->form & rows_flag) != 0 ? -2 : -1) + ((d->form & positive_flag) != 0 ? d->frame.rank : 0);
}

static void settle_attrs(draft *d) {
    attr_value *attrs = d->call.attrs;
    opfuzz_dtype format = d->call.operands[SWIGLU_Y].dtype;
    bool fp4 = dtype_is_packed(format);
    attrs[SWIGLU_ACTIVATE_DIM].integer = spell_axis(d, FORM_HALVE_ROWS, FORM_HALVE_POSITIVE);
    attrs[SWIGLU_AXIS].integer = spell_axis(d, FORM_BLOCK_ROWS, FORM_BLOCK_POSITIVE);
    attrs[SWIGLU_DST_TYPE].integer = format;
    attrs[SWIGLU_GROUP_MODE].integer = attrs[SWIGLU_GROUP_MODE].integer == 1;
    attrs[SWIGLU_SCALE_ALG].integer = attrs[SWIGLU_SCALE_ALG].integer == 1 && !fp4;
    if (!fp4 || attr_choice_name(&d->call.op->attrs[SWIGLU_ROUND_MODE], attrs[SWIGLU_ROUND_MODE].integer) == NULL) {
        attrs[SWIGLU_ROUND_MODE].integer = OPFUZZ_ROUND_RINT;
    }
    for (int attr = SWIGLU_CLAMP_LIMIT; attr <= SWIGLU_GLU_BIAS; attr++) {
        if (swiglu_reads(&d->call, attr) &&
            (!isfinite(attrs[attr].real) || (attr == SWIGLU_CLAMP_LIMIT && attrs[attr].real <= 0))) {
            attrs[attr] = d->call.op->attrs[attr].initial;
        }
    }
    float maximum = attrs[SWIGLU_MAX_DTYPE_VALUE].real;
    attrs[SWIGLU_MAX_DTYPE_VALUE].real = isfinite(maximum) && maximum >= 0 ? maximum : 0;
}

static void settle(draft *d) {
    operand *x = &d->call.operands[SWIGLU_X];
    int64_t *mode = &d->call.attrs[SWIGLU_MODE].integer;
    if (*mode == SWIGLU_CLAMPED || *mode == SWIGLU_CAPPED) {
        d->form &= ~(uint32_t)(FORM_HALVE_ROWS | FORM_BLOCK_ROWS);
    } else {
        *mode = *mode == SWIGLU_INTERLEAVED && (d->form & FORM_HALVE_ROWS) == 0;
    }
    settle_frame(d);
    settle_attrs(d);
    operand_set_shape(x, d->frame.rank, d->frame.extents);
    x->shape[x->rank - ((d->form & FORM_HALVE_ROWS) != 0 ? 2 : 1)] *= 2;
    swiglu_groups_settle(d);
    draft_infer_outputs(d);
}

static void features(const op_case *c, const feature_sink *sink) {
    const attr_value *attrs = c->attrs;
    const operand *y = &c->operands[SWIGLU_Y];
    bool block_rows = swiglu_names_rows(c, SWIGLU_AXIS);
    int64_t axes = swiglu_names_rows(c, SWIGLU_ACTIVATE_DIM) + 2 * block_rows;
    int64_t activation = 2 * attrs[SWIGLU_MODE].integer +
                         (attrs[SWIGLU_MODE].integer != SWIGLU_INTERLEAVED && attrs[SWIGLU_ACTIVATE_LEFT].integer != 0);
    int64_t rounding = INT64_C(8) * y->dtype + 2 * attrs[SWIGLU_ROUND_MODE].integer + attrs[SWIGLU_SCALE_ALG].integer;
    int64_t line = y->shape[y->rank - 1 - block_rows];
    int64_t blocks = (line + SWIGLU_BLOCK - 1) / SWIGLU_BLOCK;
    int64_t cut = 2 * (blocks > 4 ? 3 + (blocks + 1) % 2 : blocks) + (line % SWIGLU_BLOCK != 0);
    feature_add(sink, 0, rounding, axes, c->operands[SWIGLU_X].dtype);
    feature_add(sink, 1, rounding, activation, 0);
    feature_add(sink, 2, axes, cut, dtype_is_packed(y->dtype));
    feature_add(sink, 3, axes, feature_extent_class(operand_count(y) / line), y->rank > LEAST_RANK);
    swiglu_groups_features(c, sink);
}

#define FP8 DTYPE_BIT(OPFUZZ_FLOAT8_E4M3FN)

/* x has twice the frame's elements, and four times as many bytes. */
static const giant_plan giants[] = {
    {"2^31 elements and 2^32 bytes of x", 30, .frame = {2, {GIANT_AXIS, 1000}}},
    {"2^31 elements of x, halved and blocked by rows", 30, FP8 | DTYPE_BIT(OPFUZZ_BFLOAT16),
     .frame = {2, {GIANT_AXIS, 1000}}, .form = FORM_HALVE_ROWS | FORM_BLOCK_ROWS},
    {"2^31 elements of x in one row", 30, .frame = {2, {1, GIANT_AXIS}}},
    {"2^32 elements of x and 2^31 bytes of y, in groups", 31, FP8, .frame = {2, {GIANT_AXIS, 1000}},
     .form = FORM_BLOCK_ROWS | FORM_GROUPED | FORM_EVEN_GROUPS},
    {"2^32 elements of x and 2^31 of y, in batches", 31, .frame = {3, {GIANT_AXIS, 70, 1000}}},
    {"2^32 elements and bytes of y", 32, FP8, .frame = {2, {GIANT_AXIS, 1000}}},
    {0},
};

const op_search swiglu_mx_quant_search = {
    .own_dtypes = {[SWIGLU_GROUP_INDEX] = DTYPE_BIT(OPFUZZ_INT32) | DTYPE_BIT(OPFUZZ_INT64),
                   [SWIGLU_Y] = DTYPE_BIT(OPFUZZ_FLOAT8_E5M2) | DTYPE_BIT(OPFUZZ_FLOAT8_E4M3FN) |
                                DTYPE_BIT(OPFUZZ_FLOAT4_E2M1) | DTYPE_BIT(OPFUZZ_FLOAT4_E1M2)},
    .control_inputs = SLOT_BIT(SWIGLU_GROUP_INDEX),
    .dense_outputs = SLOT_BIT(SWIGLU_Y) | SLOT_BIT(SWIGLU_MXSCALE),
    .element_cost = 20,
    .lift = lift,
    .vary = vary,
    .settle = settle,
    .lengthen = lengthen,
    .fill = swiglu_search_fill,
    .spot = swiglu_search_spot,
    .break_rule = swiglu_search_break,
    .features = features,
    .giants = giants,
    .mark = swiglu_search_mark,
};
