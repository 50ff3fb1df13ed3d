/* Values for a formula that works along an axis. A "line" is an input's elements along that axis. */
#include "harness/case/scalar.h"
#include "harness/ops/formula/search/hooks.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

#include <float.h>

enum { MOST_VALUES = 1024, USUAL_VALUES = 256, LONG_LINE = 1 << 10, LONGEST_LINE = 1 << 22 };

typedef enum {
    LINE_ORDINARY,
    LINE_OFFSET, /* a mean that is far larger than the spread */
    LINE_CONSTANT,
    LINE_MASKED, /* wholly or partly -Inf, or a large negative number that stands for it */
    LINE_SPIKES, /* a few terms that matter, among many that do not */
    LINE_WHOLE,  /* sums are exact, so that one lost term shows at any length */
    LINE_RAMP,   /* a new maximum or minimum at every step */
    LINE_CANCELLING,
} line_style;

typedef struct {
    rng *random;
    const dtype_info *info;
    bool exponential;
    line_style style;
    double scale;
    double background; /* of spikes */
} line_painter;

static double ordinary(rng *random) {
    return 2 * (random_fraction(random) + random_fraction(random) - 1);
}

static double pick_scale(rng *random, const dtype_info *info) {
    if (info->family != DTYPE_FLOAT) {
        return (double)pick_spread(random, 1, 64);
    }
    int reach = pick_percent(random, 70) ? 6 : MIN(info->bias, 127) - 2;
    return pick_percent(random, 45) ? 1 : ldexp(1, (int)pick_between(random, -reach, reach));
}

static double pick_mask(rng *random) {
    static const double masks[] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -65504, -1e4, -1e9, -FLT_MAX, -200};
    return PICK(random, masks);
}

static line_painter choose_painter(draft *d, opfuzz_dtype dtype, int64_t length) {
    static const uint8_t short_weights[] = {
        [LINE_ORDINARY] = 22, [LINE_OFFSET] = 20, [LINE_CONSTANT] = 9, [LINE_MASKED] = 14,
        [LINE_SPIKES] = 10,   [LINE_WHOLE] = 10,  [LINE_RAMP] = 7,     [LINE_CANCELLING] = 8};
    static const uint8_t long_weights[] = {
        [LINE_ORDINARY] = 10, [LINE_OFFSET] = 10, [LINE_CONSTANT] = 8, [LINE_MASKED] = 8,
        [LINE_SPIKES] = 36,   [LINE_WHOLE] = 18,  [LINE_RAMP] = 7,     [LINE_CANCELLING] = 3};
    /* So few lines are this long, and rounding admits so much of their sums, that most should show a late term. */
    static const uint8_t longest_weights[] = {
        [LINE_ORDINARY] = 5, [LINE_CONSTANT] = 10, [LINE_SPIKES] = 70, [LINE_WHOLE] = 15};
    rng *random = &d->random;
    line_painter self = {random, dtype_describe(dtype), formula_search_of(&d->call)->has_exponential, 0, 0, 0};
    self.style = length < LONG_LINE      ? PICK_WEIGHTED(random, short_weights)
                 : length < LONGEST_LINE ? PICK_WEIGHTED(random, long_weights)
                                         : PICK_WEIGHTED(random, longest_weights);
    self.style =
        self.style == LINE_MASKED && !self.exponential && pick_percent(random, 60) ? LINE_ORDINARY : self.style;
    self.scale = pick_scale(random, self.info);
    /* Zero adds nothing to a sum, and a mask adds nothing to a sum of exponentials. */
    self.background = pick_percent(random, self.exponential ? 70 : 5) ? pick_mask(random)
                      : pick_percent(random, 80)                      ? 0
                                                                      : rint(2 * ordinary(random));
    return self;
}

static double spike(const line_painter *self) {
    double size = pick_percent(self->random, 50) ? 1 : 1 + random_fraction(self->random);
    if (self->exponential && self->background > -100) {
        return 20 + size * (pick_percent(self->random, 70) ? 1 : 100);
    }
    return self->exponential ? size : self->scale * size * (self->background != 0 ? 256 : 1);
}

static void paint_masked(const line_painter *self, double *values, int64_t count) {
    enum { ALL, HEAD, TAIL, SCATTERED, ALL_BUT_ONE };
    static const uint8_t weights[] = {[ALL] = 20, [HEAD] = 35, [TAIL] = 20, [SCATTERED] = 15, [ALL_BUT_ONE] = 10};
    int where = PICK_WEIGHTED(self->random, weights);
    int64_t border = position_within(self->random, count);
    double mask = pick_mask(self->random);
    for (int64_t i = 0; i < count; i++) {
        bool masked[] = {true, i<border, i> border, random_one_in(self->random, 2), i != border};
        values[i] = masked[where] ? mask : self->scale * ordinary(self->random);
    }
}

static void paint(const line_painter *self, double *values, int64_t count) {
    rng *random = self->random;
    double level = self->scale * (pick_percent(random, 50) ? (double)pick_between(random, -1, 2) : ordinary(random));
    int digits = self->info->family == DTYPE_FLOAT ? MIN(self->info->mantissa_bits, 23) : 8;
    double mean =
        pick_sign(random) * ldexp(self->scale * (1 + random_fraction(random)), (int)pick_between(random, 2, digits));
    double slope = pick_sign(random) * self->scale * (double)pick_spread(random, 1, 256) / (double)count;
    int64_t least_whole = pick_between(random, -2, 1);
    for (int64_t i = 0; i < count && self->style != LINE_MASKED; i++) {
        switch (self->style) {
        case LINE_OFFSET:
            values[i] = mean + self->scale * ordinary(random);
            break;
        case LINE_CONSTANT:
            values[i] = level;
            break;
        case LINE_SPIKES:
            values[i] = self->background;
            break;
        case LINE_WHOLE:
            values[i] = (double)pick_between(random, least_whole, 2);
            break;
        case LINE_RAMP:
            values[i] = level + slope * (double)i;
            break;
        case LINE_CANCELLING:
            values[i] = i >= (count + 1) / 2 ? -values[count - 1 - i] : self->scale * ordinary(random);
            break;
        default:
            values[i] = self->scale * ordinary(random);
        }
    }
    if (self->style == LINE_MASKED) {
        paint_masked(self, values, count);
    }
}

/* A tensor's stored elements as [outer, length, inner]. */
typedef struct {
    int axis; /* -1 if it has no core axes */
    int64_t length;
    int64_t inner;
} line_shape;

static line_shape choose_lines(draft *d, int slot) {
    const formula_search *self = formula_search_of(&d->call);
    const formula_parameter *input = self->graph->inputs[slot];
    const operand *tensor = &d->call.operands[slot];
    uint32_t all = SLOT_BIT(input->core_rank) - 1;
    uint32_t reduced = 0;
    for (int i = 0; i < input->core_rank; i++) {
        reduced |= (uint32_t)(input->core[i].name < 0 || (self->reduced >> input->core[i].name & 1) != 0) << i;
    }
    line_shape lines = {-1, 1, 1};
    if (all != 0) {
        lines.axis = (input->batch ? sizes_core_place(&d->call, tensor->rank, input->core_rank) : 0) +
                     pick_bit(&d->random, reduced != 0 ? reduced : all);
        for (int axis = lines.axis; axis < tensor->rank; axis++) {
            *(axis == lines.axis ? &lines.length : &lines.inner) *=
                tensor->strides[axis] != 0 ? MAX(tensor->shape[axis], 1) : 1;
        }
    }
    return lines;
}

/* Whole lines, each painted anew, now and then in another style. A large tensor repeats an odd number of them. */
static void list_lines(draft *d, operand *tensor, const line_painter *usual, line_shape lines, int64_t most) {
    int64_t slab = lines.length * lines.inner;
    int64_t count = MAX(operand_stored_count(tensor), slab);
    count = count <= most ? count : ((most / slab - 1) | 1) * slab;
    int other_percent = pick_percent(&d->random, 50) ? 0 : 40;
    fill_reset(&tensor->elements, FILL_CYCLE, tensor->dtype, count);
    for (int64_t line = 0; line < count / lines.length; line++) {
        line_painter painter =
            pick_percent(&d->random, other_percent) ? choose_painter(d, tensor->dtype, lines.length) : *usual;
        double values[MOST_VALUES];
        paint(&painter, values, lines.length);
        for (int64_t left = painter.style == LINE_SPIKES ? pick_spread(&d->random, 1, 4) : 0; left > 0; left--) {
            values[position_within(&d->random, lines.length)] = spike(&painter);
        }
        for (int64_t i = 0; i < lines.length; i++) {
            fill_set_value(&tensor->elements, line / lines.inner * slab + i * lines.inner + line % lines.inner,
                           scalar_from_double(tensor->dtype, values[i]));
        }
    }
}

/* Spikes of one size in one line or a few, so that each is a large part of its line's sum. Often all lie past the last
 * power of two, where a short index wraps and a tail begins, since only the first of several maxima counts. */
static void add_spikes(draft *d, operand *tensor, const line_painter *painter, line_shape lines) {
    frame shape;
    frame_read(&shape, tensor->rank, tensor->shape);
    int64_t own[OPFUZZ_MAX_RANK];
    int64_t count = pick_percent(&d->random, 50) ? pick_spread(&d->random, 1, 8) : FILL_MAX_PATCHES * 3 / 4;
    int64_t length = tensor->shape[lines.axis];
    int64_t first = length > 1 && pick_percent(&d->random, length < LONGEST_LINE ? 40 : 80)
                        ? INT64_C(1) << floor_log2(length - 1)
                        : 0;
    for (int64_t i = 0; i < count; i++) {
        if (i % 24 == 0) {
            frame_pick_place(&shape, &d->random, own);
        }
        own[lines.axis] = length - 1 - position_within(&d->random, length - first);
        own[lines.axis] = pick_percent(&d->random, 60) && first == 0 ? length - 1 - own[lines.axis] : own[lines.axis];
        fills_put_own(tensor, own, scalar_from_double(tensor->dtype, spike(painter)));
    }
}

/* Lines that are too long to list: one painted line is stretched over them, or repeated along them, or scattered. */
static void stretch_line(draft *d, operand *tensor, const line_painter *painter, line_shape lines, int64_t most) {
    rng *random = &d->random;
    bool ordered = painter->style == LINE_RAMP || painter->style == LINE_MASKED || painter->style == LINE_CANCELLING;
    bool stretched = pick_percent(random, ordered ? 75 : 10);
    int64_t run = INT64_C(1) << g_bit_storage((gulong)((lines.length - 1) / most));
    int64_t count = stretched ? (lines.length - 1) / run + 1 : pick_spread(random, 16, most - 1) | 1;
    double values[MOST_VALUES];
    paint(painter, values, count);
    /* A fault may lose a term at a place that is no border. */
    bool sprinkled = painter->style == LINE_SPIKES && lines.length < LONGEST_LINE && pick_percent(random, 25);
    values[0] = sprinkled ? spike(painter) : values[0];
    count = painter->style == LINE_SPIKES && !sprinkled ? 1 : count;
    bool scattered = !stretched && !ordered && count > 1 && pick_percent(random, 70);
    fill_reset(&tensor->elements, scattered ? FILL_SCATTER : FILL_CYCLE, tensor->dtype, count);
    tensor->elements.run = stretched ? run * lines.inner : ordered ? lines.inner : 1;
    tensor->elements.seed = scattered ? random_bits(random) : 0;
    for (int64_t i = 0; i < count; i++) {
        fill_set_value(&tensor->elements, i, scalar_from_double(tensor->dtype, values[i]));
    }
    if (painter->style == LINE_SPIKES && operand_count(tensor) > 0) {
        add_spikes(d, tensor, painter, lines);
    }
}

/* One input leads. The others are mostly tame, so that they hide nothing of what it shows. */
void formula_fill_rows(draft *d) {
    rng *random = &d->random;
    const op_descriptor *op = d->call.op;
    int leader = pick_percent(random, 65) ? 0 : (int)random_below(random, op->input_count);
    line_shape leading_lines = choose_lines(d, leader);
    line_painter leading = choose_painter(d, d->call.operands[leader].dtype, leading_lines.length);
    int64_t most = op->input_count > 4 || pick_percent(random, 60) ? USUAL_VALUES : MOST_VALUES;
    for (int slot = 0; slot < op->input_count; slot++) {
        operand *tensor = &d->call.operands[slot];
        line_shape lines = slot == leader ? leading_lines : choose_lines(d, slot);
        line_painter painter = slot == leader ? leading : choose_painter(d, tensor->dtype, lines.length);
        if (slot != leader && pick_percent(random, 75)) {
            painter.style = leading.style == LINE_WHOLE || pick_percent(random, 20) ? LINE_WHOLE : LINE_ORDINARY;
            painter.scale = 1;
        }
        if (lines.length * lines.inner <= most) {
            list_lines(d, tensor, &painter, lines, most);
        } else {
            stretch_line(d, tensor, &painter, lines, most);
        }
    }
}
