/* Solves for the inputs at which a step meets a goal, by bisection on a sample of the call. */
#include "harness/case/scalar.h"
#include "harness/ops/formula/search/goals.h"
#include "harness/ops/formula/search/hooks.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

enum { MOST_GOALS = 6, BRACKET_TRIES = 6, USUAL_SAMPLE = 64, LARGEST_SAMPLE = 1 << 14, WHOLE_INPUT = -1 };

/* What is solved for: one element of an input, or a factor for all of them. It moves along its dtype's order. */
typedef struct {
    cell_sample *sample;
    int slot;
    int64_t index;
    opfuzz_dtype dtype;
    fill before; /* the input's values */
} unknown;

static double unknown_value(const unknown *self, int64_t ordinal) {
    return scalar_to_double(self->dtype, scalar_from_ordinal(self->dtype, ordinal));
}

static uint64_t scaled(opfuzz_dtype dtype, uint64_t bits, double factor) {
    double value = scalar_to_double(dtype, bits);
    return isfinite(value) ? scalar_step(dtype, scalar_from_double(dtype, value * factor), 0) : bits;
}

static double excess_at(unknown *self, const step_goal *goal, int64_t ordinal) {
    operand *input = &self->sample->values.c.operands[self->slot];
    if (self->index != WHOLE_INPUT) {
        fill_set_value(&input->elements, self->index, scalar_from_ordinal(self->dtype, ordinal));
    }
    for (int64_t i = 0; self->index == WHOLE_INPUT && i < self->before.count; i++) {
        fill_set_value(&input->elements, i,
                       scaled(input->dtype, fill_value(&self->before, i), unknown_value(self, ordinal)));
    }
    return goal_excess(self->sample, goal);
}

/* Leaves the sample beside the goal, and returns the unknown's ordinal through `found`. */
static bool solve(unknown *self, const step_goal *goal, rng *random, int64_t *found) {
    const dtype_info *info = dtype_describe(self->dtype);
    int64_t top = (int64_t)MIN(info->largest, INT64_MAX - 1);
    int64_t sign = self->index == WHOLE_INPUT ? 1 : pick_sign(random);
    int64_t one = scalar_ordinal(self->dtype, scalar_from_double(self->dtype, 1));
    int64_t now =
        self->index == WHOLE_INPUT
            ? one
            : scalar_ordinal(self->dtype, scalar_step(self->dtype, fill_value(&self->before, self->index), 0));
    int64_t tries[BRACKET_TRIES] = {now,
                                    sign * top,
                                    0,
                                    self->index == WHOLE_INPUT ? 1 : -sign * top,
                                    sign * random_below(random, top),
                                    self->index == WHOLE_INPUT ? top / 4 * 3 : -one};
    int64_t ends[2] = {0};
    bool known[2] = {false};
    for (int i = 0; i < BRACKET_TRIES && !(known[0] && known[1]); i++) {
        double excess = excess_at(self, goal, tries[i]);
        if (!isnan(excess)) {
            ends[excess > 0] = tries[i];
            known[excess > 0] = true;
        }
    }
    if (!known[0] || !known[1]) {
        return false;
    }
    /* A factor need not be exact, since the values that it scales are rounded. */
    uint64_t close = self->index == WHOLE_INPUT ? 1 << 14 : 1;
    while ((uint64_t)MAX(ends[0], ends[1]) - (uint64_t)MIN(ends[0], ends[1]) > close) {
        int64_t middle = (ends[0] & ends[1]) + (ends[0] ^ ends[1]) / 2;
        ends[excess_at(self, goal, middle) > 0] = middle;
    }
    *found = ends[random_below(random, 2)];
    excess_at(self, goal, *found);
    return true;
}

static void scale_input(operand *tensor, double factor) {
    fill *recipe = &tensor->elements;
    for (int64_t i = 0; i < recipe->count; i++) {
        fill_set_value(recipe, i, scaled(tensor->dtype, fill_value(recipe, i), factor));
    }
    for (int i = 0; i < recipe->patch_count; i++) {
        recipe->patches[i].bits = scaled(tensor->dtype, recipe->patches[i].bits, factor);
    }
}

/* Repeats the sample through every input's values, each time with the unknown a little elsewhere. */
static void repeat_sample(draft *d, const unknown *self) {
    const dtype_info *info = dtype_describe(self->dtype);
    int reach = (int)random_below(&d->random, info->family == DTYPE_FLOAT ? info->mantissa_bits + 1 : 3);
    uint64_t percent = pick_percent(&d->random, 50) ? 100 : 30;
    uint64_t seed = random_bits(&d->random);
    for (int slot = 0; slot < d->call.op->input_count; slot++) {
        fill *recipe = &d->call.operands[slot].elements;
        const fill *sampled = &self->sample->values.c.operands[slot].elements;
        for (int64_t i = 0; i < recipe->count; i++) {
            uint64_t bits = fill_value(sampled, i % sampled->count);
            if (random_mix(seed + (uint64_t)(i / sampled->count)) % 100 < percent) {
                bool moves = slot == self->slot && i % sampled->count == self->index;
                fill_set_value(recipe, i, moves ? palette_nudge(info, &d->random, bits, reach) : bits);
            }
        }
    }
}

static void adopt(draft *d, const unknown *self, int64_t ordinal, bool widely) {
    operand *tensor = &d->call.operands[self->slot];
    if (self->index == WHOLE_INPUT) {
        /* A long sum meets its goal with smaller terms than the sample's. */
        int64_t length = MAX(frame_count(&d->frame) / self->before.count, 1);
        double share = pick_percent(&d->random, 50) ? 1 : (double)pick_spread(&d->random, 1, length);
        scale_input(tensor, unknown_value(self, ordinal) / share);
        return;
    }
    if (widely) {
        repeat_sample(d, self);
    }
    int64_t own[CASE_MAX_RANK];
    sample_source(self->sample, self->slot, self->index, own);
    fills_put_own(tensor, own, scalar_from_ordinal(self->dtype, ordinal));
}

void formula_aim(draft *d, const int64_t *coordinates, bool widely) {
    rng *random = &d->random;
    g_auto(cell_sample) sample = {0};
    /* A formula with long fixed axes has no small sample, so it is aimed at less often. */
    if (!sample_take(&sample, &d->call, coordinates, pick_percent(random, 90) ? 4 * USUAL_SAMPLE : LARGEST_SAMPLE)) {
        return;
    }
    unknown self = {.sample = &sample};
    bool solved = false;
    for (int attempt = 0, goals = 0; attempt < 4 * MOST_GOALS && goals < MOST_GOALS && !solved; attempt++) {
        step_goal goal;
        if (!goal_pick(&sample, random, &goal)) {
            continue;
        }
        goals++;
        self.slot = (int)random_below(random, d->call.op->input_count);
        operand *input = &sample.values.c.operands[self.slot];
        fill_copy(&self.before, &input->elements);
        bool whole = widely && self.before.count > 1 && dtype_is_float(input->dtype) && pick_percent(random, 50);
        /* An element most often feeds the one at its own place. */
        int64_t index =
            pick_percent(random, 70) ? goal.index % self.before.count : random_below(random, self.before.count);
        self.index = whole ? WHOLE_INPUT : index;
        self.dtype = whole ? OPFUZZ_FLOAT32 : input->dtype;
        int64_t ordinal = 0;
        solved = solve(&self, &goal, random, &ordinal);
        if (solved) {
            adopt(d, &self, ordinal, widely);
        } else {
            fill_copy(&input->elements, &self.before);
            formula_probe_reset(sample.values.probe, &(probe_setting){0});
        }
    }
    fill_release(&self.before);
}
