#include "harness/case/scalar.h"
#include "harness/ops/cummin/cummin.h"
#include "harness/search/breaks.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

/* A rank-0 tensor is scanned as one of rank 1. */
static int64_t axis_count(int32_t rank) {
    return MAX(rank, 1);
}

static void lengthen(draft *d, int axis) {
    d->call.attrs[CUMMIN_DIM].integer = random_one_in(&d->random, 2) ? axis : axis - axis_count(d->frame.rank);
}

static void vary(draft *d, bool everything) {
    int64_t count = axis_count(d->frame.rank);
    lengthen(d, (int)(everything && pick_percent(&d->random, 20) ? count - 1 : random_below(&d->random, count)));
}

static void settle(draft *d) {
    int64_t dim = d->call.attrs[CUMMIN_DIM].integer;
    if (dim < -axis_count(d->frame.rank) || dim >= axis_count(d->frame.rank)) {
        vary(d, true);
    }
    draft_shape_operands(d);
}

/* The tensor as [outer, length, inner]. */
typedef struct {
    int64_t outer;
    int64_t length;
    int64_t inner;
} scan_shape;

static scan_shape scan_shape_of(const op_case *c) {
    const operand *self = &c->operands[CUMMIN_SELF];
    int64_t dim = c->attrs[CUMMIN_DIM].integer;
    dim += dim < 0 ? self->rank : 0;
    scan_shape shape = {1, 1, 1};
    for (int axis = 0; axis < self->rank; axis++) {
        *(axis < dim ? &shape.outer : axis == dim ? &shape.length : &shape.inner) *= MAX(self->shape[axis], 1);
    }
    return shape;
}

/* Random values seldom set a new minimum late in a line. These walk downward: each step falls, ties with the minimum or
 * rises above it. A long tensor repeats the walk. */
static void fill_walks(draft *d) {
    static const int fall_percents[] = {3, 10, 30, 60, 90};
    rng *random = &d->random;
    operand *self = &d->call.operands[CUMMIN_SELF];
    scan_shape shape = scan_shape_of(&d->call);
    palette source_palette = palette_choose(random, self->dtype);
    int64_t count = CLAMP(operand_stored_count(self), 1, FILLS_MOST_BYTES / (int64_t)sizeof(uint64_t));
    int fall_percent = PICK(random, fall_percents);
    int tie_percent = pick_percent(random, 30) ? 0 : 35;
    int64_t stride =
        source_palette.info->bits <= 8 ? 1 : INT64_C(1) << random_below(random, source_palette.info->bits / 2);
    stride = pick_percent(random, 50) ? 1 : stride;
    fill_reset(&self->elements, FILL_CYCLE, self->dtype, count);
    for (int64_t first = 0; first < count; first += shape.length * shape.inner) {
        for (int64_t start = first; start < MIN(first + shape.inner, count); start++) {
            uint64_t minimum = palette_draw(&source_palette, random);
            fill_set_value(&self->elements, start, minimum);
            for (int64_t j = 1, i = start + shape.inner; j < shape.length && i < count; j++, i += shape.inner) {
                bool falls = pick_percent(random, fall_percent);
                int64_t steps = falls                               ? -stride
                                : pick_percent(random, tie_percent) ? 0
                                                                    : pick_between(random, 1, 9) * stride;
                uint64_t bits = scalar_step(self->dtype, minimum, steps);
                minimum = falls ? bits : minimum;
                fill_set_value(&self->elements, i, bits);
            }
        }
    }
}

/* A NaN hides the rest of its line, but among many lines some can spare one. */
static void add_special_values(draft *d) {
    const dtype_info *info = dtype_describe(d->call.operands[CUMMIN_SELF].dtype);
    for (int64_t left = pick_between(&d->random, 0, 16); left > 0; left--) {
        int64_t place[OPFUZZ_MAX_RANK];
        frame_pick_place(&d->frame, &d->random, place);
        bool nan = info->family == DTYPE_FLOAT && pick_percent(&d->random, 40);
        fills_put(d, CUMMIN_SELF, place, nan ? info->quiet_nan : palette_special(info, &d->random));
    }
}

/* Falling or equal values move the index at every step, so any index that is cut short or rounded shows. Rising ones
 * carry the first element through every tile. */
static void fill_values(draft *d) {
    enum { DRAWN, WALKS, FALLING, RISING, EQUAL };
    static const uint8_t short_weights[] = {[DRAWN] = 56, [WALKS] = 28, [FALLING] = 7, [RISING] = 4, [EQUAL] = 5};
    static const uint8_t long_weights[] = {[DRAWN] = 35, [WALKS] = 10, [FALLING] = 25, [RISING] = 10, [EQUAL] = 20};
    static const uint8_t longest_weights[] = {[DRAWN] = 15, [FALLING] = 35, [EQUAL] = 50};
    rng *random = &d->random;
    operand *self = &d->call.operands[CUMMIN_SELF];
    int64_t length = scan_shape_of(&d->call).length;
    int style = length <= 1 << 10  ? PICK_WEIGHTED(random, short_weights)
                : length < 1 << 24 ? PICK_WEIGHTED(random, long_weights)
                                   : PICK_WEIGHTED(random, longest_weights);
    if (style == DRAWN) {
        fills_draw(d);
    } else if (style == WALKS) {
        fill_walks(d);
    } else if (style == EQUAL && dtype_is_float(self->dtype) && pick_percent(random, 30)) {
        /* Equal, and yet not the same. */
        fill_reset(&self->elements, FILL_SCATTER, self->dtype, 2);
        self->elements.seed = random_bits(random);
        fill_set_value(&self->elements, 0, 0);
        fill_set_value(&self->elements, 1, palette_sign_bit(dtype_describe(self->dtype)));
    } else if (style == EQUAL) {
        palette source_palette = palette_choose(random, self->dtype);
        fills_constant(self, palette_draw(&source_palette, random));
    } else {
        fills_ramp(self, random, style == FALLING ? -1 : 1);
    }
    if (operand_count(self) / length >= 64) {
        add_special_values(d);
    }
}

/* A special value or a new minimum, and often the same again or its opposite further along the line. */
static void spot(draft *d, const int64_t *coordinates) {
    rng *random = &d->random;
    const operand *self = &d->call.operands[CUMMIN_SELF];
    const dtype_info *info = dtype_describe(self->dtype);
    uint64_t bits = pick_percent(random, 30)
                        ? scalar_from_ordinal(self->dtype, -(int64_t)(info->largest - info->largest / 16))
                        : palette_special(info, random);
    int64_t place[OPFUZZ_MAX_RANK];
    int64_t dim = d->call.attrs[CUMMIN_DIM].integer;
    dim += dim < 0 ? self->rank : 0;
    memcpy(place, coordinates, (size_t)self->rank * sizeof *place);
    /* An early minimum would hold the index still for the rest of a line that is there to move it. */
    if (self->rank > 0 && self->shape[dim] > 1 << 24) {
        place[dim] = self->shape[dim] - 1 - random_below(random, 2);
    }
    fills_put(d, CUMMIN_SELF, place, bits);
    if (self->rank > 0 && pick_percent(random, 40)) {
        place[dim] += position_within(random, self->shape[dim] - place[dim]);
        bool negate = info->family == DTYPE_FLOAT && pick_percent(random, 30);
        fills_put(d, CUMMIN_SELF, place, negate ? bits ^ palette_sign_bit(info) : bits);
    }
}

static void break_rule(draft *d) {
    int64_t count = axis_count(d->frame.rank);
    if (pick_percent(&d->random, 85)) {
        d->call.attrs[CUMMIN_DIM].integer = break_integer(&d->random, -count, count - 1);
        return;
    }
    /* An axis too long for int32 indices needs no memory in an empty tensor. */
    static const int64_t lengths[] = {(INT64_C(1) << 31) + 1, INT64_C(1) << 32, (INT64_C(1) << 32) + 1};
    d->frame = (frame){2, {0, PICK(&d->random, lengths)}};
    draft_set_dtype(d, CUMMIN_INDICES, OPFUZZ_INT32);
    draft_clear_layouts(d);
    lengthen(d, 1);
    draft_settle(d);
}

static void features(const op_case *c, const feature_sink *sink) {
    scan_shape shape = scan_shape_of(c);
    int length = feature_extent_class(shape.length);
    int inner = feature_extent_class(shape.inner);
    feature_add(sink, 0, length, inner, shape.outer > 1);
    feature_add(sink, 1, c->operands[CUMMIN_SELF].dtype, inner / 2 + (inner > 0), c->operands[CUMMIN_INDICES].dtype);
    feature_add(sink, 2, c->attrs[CUMMIN_DIM].integer + OPFUZZ_MAX_RANK, MIN(c->operands[CUMMIN_SELF].rank, 4), 0);
}

/* Each mark is a new minimum. Before the first, and on lines without one, the zeros tie and the index moves on. */
static void mark(draft *d, const int64_t *coordinates, int number) {
    opfuzz_dtype dtype = d->call.operands[CUMMIN_SELF].dtype;
    fills_put(d, CUMMIN_SELF, coordinates, scalar_from_double(dtype, number == 1 ? 1 : -number));
}

static void scan_first_axis(draft *d) {
    d->call.attrs[CUMMIN_DIM].integer = 0;
}

static void scan_middle_axis(draft *d) {
    d->call.attrs[CUMMIN_DIM].integer = 1;
}

#define WIDE DTYPE_BIT(OPFUZZ_FLOAT32)
#define WIDE_INDICES (DTYPE_BIT(OPFUZZ_INT8) | DTYPE_BIT(OPFUZZ_INT64))

static const giant_plan giants[] = {
    {"2^32 bytes of int64 indices", 29, WIDE_INDICES, .frame = {1, {GIANT_AXIS}}},
    {"2^32 bytes in many lines", 30, WIDE, .frame = {2, {GIANT_AXIS, 1000}}},
    {"2^31 elements in many short lines", 31, .frame = {2, {GIANT_AXIS, 1000}}},
    {"2^31 elements along the first axis", 31, .frame = {2, {GIANT_AXIS, 1000}}, .prepare = scan_first_axis},
    {"2^31 elements along a middle axis", 31, .frame = {3, {GIANT_AXIS, 3, 1000}}, .prepare = scan_middle_axis},
    {"the longest axis for int32 indices", 0, .frame = {1, {INT64_C(1) << 31}}},
    {"an axis too long for int32 indices", 0, .frame = {1, {(INT64_C(1) << 31) + 1}}, .invalid = true},
    {"2^31 elements in one line", 31, WIDE_INDICES, .frame = {1, {GIANT_AXIS}}},
    {"2^32 elements in many short lines", 32, .frame = {2, {GIANT_AXIS, 1000}}},
    {"2^32 elements along a middle axis", 32, .frame = {3, {GIANT_AXIS, 3, 1000}}, .prepare = scan_middle_axis},
    {"2^32 elements in one line", 32, WIDE_INDICES, .frame = {1, {GIANT_AXIS}}},
    {0},
};

const op_search cummin_search = {
    .own_dtypes = {[CUMMIN_INDICES] = DTYPE_BIT(OPFUZZ_INT32) | DTYPE_BIT(OPFUZZ_INT64)},
    .counts_elements = true,
    .vary = vary,
    .settle = settle,
    .lengthen = lengthen,
    .fill = fill_values,
    .spot = spot,
    .break_rule = break_rule,
    .features = features,
    .giants = giants,
    .mark = mark,
};
