/* Likely causes at one step of a formula: each mistake is tried at each step that can make it. */
#include "harness/case/step_text.h"
#include "harness/judge/oracle_query.h"
#include "harness/ops/formula/formula.h"
#include "harness/ops/formula/triage/hooks.h"

enum {
    MOST_STEP_CAUSES = 4,
    WIDEST_TILE = 1 << 16,
    /* Elements that may be evaluated in all, so that a long formula on a large case still ends. */
    MOST_WORK = 1 << 29,
    /* A float32 result counts as given if it is this near, and a sound one is this many times further. */
    NEAR_ULPS = 8,
    NEAR_LEAD = 64,
};

typedef enum { FIT_NONE, FIT_NEAR, FIT_SAMPLES, FIT_WHOLE } fit;

typedef struct {
    probe_setting setting;
    fit reached;
    int64_t length; /* of the step's reduction */
} trial_result;

typedef struct {
    cause_finder *finder;
    const op_case *c;
    const finding *found;
    evaluation values;
    const formula_binding *binding;
    int sample_count;
    int64_t indices[FINDING_SAMPLES];
    uint64_t sound[FORMULA_FORM_COUNT][FINDING_SAMPLES];
    int64_t work;
    fit best;
    GArray *fitting; /* of trial_result, all as good as the best */
} inquiry;

static uint64_t element_at(inquiry *self, int sample) {
    self->work += self->binding->cell_cost;
    return formula_probe_output(self->values.probe, self->found->slot - self->c->op->input_count,
                                self->indices[sample]);
}

static double steps_apart(opfuzz_dtype dtype, uint64_t a, uint64_t b) {
    bool finite = isfinite(scalar_to_double(dtype, a)) && isfinite(scalar_to_double(dtype, b));
    return finite ? fabs((double)scalar_ordinal(dtype, a) - (double)scalar_ordinal(dtype, b)) : INFINITY;
}

static fit fit_samples(inquiry *self, int form) {
    int slot = self->found->slot;
    opfuzz_dtype dtype = self->c->operands[slot].dtype;
    fit reached = FIT_SAMPLES;
    for (int i = 0; i < self->sample_count && reached != FIT_NONE; i++) {
        uint64_t got = recorded_element(self->c, slot, self->indices[i]);
        uint64_t bits = element_at(self, i);
        double apart = steps_apart(dtype, bits, got);
        if (results_match(self->c, slot, self->sound[form][i], bits)) {
            reached = FIT_NONE;
        } else if (!results_match(self->c, slot, bits, got)) {
            bool near = dtype == OPFUZZ_FLOAT32 && apart <= NEAR_ULPS &&
                        steps_apart(dtype, self->sound[form][i], got) >= NEAR_LEAD * apart;
            reached = near ? FIT_NEAR : FIT_NONE;
        }
    }
    return reached;
}

static bool fits_whole_case(inquiry *self) {
    if (self->work + self->binding->cost > MOST_WORK) {
        return false;
    }
    self->work += self->binding->cost;
    g_auto(op_case) modelled = {0};
    case_copy(&modelled, self->c);
    formula_record(&modelled, &self->values);
    return oracle_query_errs_alike(self->finder->query, &(judging_rules){0}, &modelled, self->c);
}

static void model_step(op_case *result, const op_case *c, const void *setting) {
    g_auto(evaluation) values = {0};
    case_copy(result, c);
    if (evaluation_open_copy(&values, c, setting)) {
        formula_record(result, &values);
    }
}

/* Returns whether the mistake fits at all. */
static bool try_mistake(inquiry *self, probe_setting setting, int64_t length) {
    fit reached = FIT_NONE;
    for (int form = 0; form < FORMULA_FORM_COUNT && reached != FIT_WHOLE && self->work < MOST_WORK; form++) {
        setting.float32 = form == FORM_FLOAT32;
        formula_probe_reset(self->values.probe, &setting);
        fit own = fit_samples(self, form);
        own = own == FIT_SAMPLES && fits_whole_case(self) ? FIT_WHOLE : own;
        reached = MAX(reached, own);
    }
    if (reached != FIT_NONE && reached >= self->best &&
        cause_is_refuted(self->finder, self->found, model_step, &setting)) {
        return false;
    }
    if (reached > self->best) {
        g_array_set_size(self->fitting, 0);
        self->best = reached;
    }
    if (reached != FIT_NONE && reached == self->best) {
        g_array_append_vals(self->fitting, &(trial_result){setting, reached, length}, 1);
    }
    return reached != FIT_NONE && reached == self->best;
}

/* What is left over by vectors or tiles of each width, and one whole vector or tile. */
static void try_tails(inquiry *self, int step, int64_t length) {
    bool fits = false;
    for (int64_t width = 1; !fits && width <= MIN(2 * length, WIDEST_TILE); width *= 2) {
        int64_t count = (length - 1) % width + 1;
        if (width == 1 || count > width / 2) {
            fits = try_mistake(self, (probe_setting){.mistake = PROBE_LOST_TAIL, .step = step, .count = count}, length);
        }
    }
}

static int64_t reduced_length(const inquiry *self, int number) {
    const formula_step *step = &self->binding->variant->steps[number];
    const oracle_shape *shape = &self->binding->steps[step->args[0]].shape;
    return shape->extents[step->op == STEP_MATMUL ? shape->rank - 1 : step->axis];
}

static bool step_can_make(const formula_step *step, probe_mistake made) {
    formula_op op = step->op;
    bool sums = op == STEP_SUM || op == STEP_MEAN || op == STEP_CUMSUM || op == STEP_MATMUL;
    switch (made) {
    case PROBE_ROUNDED_ACCUMULATOR:
        return sums;
    case PROBE_LOST_TAIL:
        return formula_op_is_reduction(op) || op == STEP_MATMUL;
    case PROBE_DROPPED_NAN:
        return op == STEP_MAXIMUM || op == STEP_MINIMUM || (op >= STEP_MAX && op <= STEP_ARGMIN);
    default:
        return sums || (op >= STEP_ADD && op <= STEP_POW) || (made == PROBE_ROUNDED_STEP && op <= STEP_EXTENT);
    }
}

/* The narrower mistakes come first: a step that overflows in float16 is also one that is rounded to it. */
static void try_steps(inquiry *self) {
    static const probe_setting settings[] = {
        {.mistake = PROBE_DROPPED_NAN},
        {.mistake = PROBE_LOST_TAIL},
        {.mistake = PROBE_OVERFLOW, .dtype = OPFUZZ_FLOAT16},
        {.mistake = PROBE_OVERFLOW, .dtype = OPFUZZ_FLOAT32},
        {.mistake = PROBE_FLUSHED, .dtype = OPFUZZ_FLOAT32},
        {.mistake = PROBE_ROUNDED_ACCUMULATOR, .dtype = OPFUZZ_FLOAT16},
        {.mistake = PROBE_ROUNDED_ACCUMULATOR, .dtype = OPFUZZ_BFLOAT16},
        {.mistake = PROBE_ROUNDED_STEP, .dtype = OPFUZZ_FLOAT16},
        {.mistake = PROBE_ROUNDED_STEP, .dtype = OPFUZZ_BFLOAT16},
    };
    const formula_variant *variant = self->binding->variant;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        probe_setting setting = settings[i];
        for (setting.step = 0; setting.step < variant->step_count; setting.step++) {
            if (!variant->steps[setting.step].used || !step_can_make(&variant->steps[setting.step], setting.mistake)) {
                continue;
            }
            if (setting.mistake == PROBE_LOST_TAIL) {
                try_tails(self, setting.step, reduced_length(self, setting.step));
            } else {
                try_mistake(self, setting, 0);
            }
        }
    }
}

static likely_cause describe(const inquiry *self, const trial_result *result) {
    static const char *const names[] = {
        [PROBE_ROUNDED_STEP] = "16-bit-step", [PROBE_ROUNDED_ACCUMULATOR] = "16-bit-accumulator",
        [PROBE_LOST_TAIL] = "lost-tail",      [PROBE_OVERFLOW] = "step-overflow",
        [PROBE_DROPPED_NAN] = "nan-dropped",  [PROBE_FLUSHED] = "flushed-subnormals"};
    const probe_setting *setting = &result->setting;
    g_autofree char *place = step_text_with_line(self->binding, setting->step);
    g_autoptr(GString) text = g_string_new(place);
    if (setting->mistake == PROBE_ROUNDED_STEP) {
        g_string_append_printf(text, " is rounded to %s", dtype_name(setting->dtype));
    } else if (setting->mistake == PROBE_ROUNDED_ACCUMULATOR) {
        g_string_append_printf(text, " keeps its running sum in %s", dtype_name(setting->dtype));
    } else if (setting->mistake == PROBE_LOST_TAIL) {
        g_string_append_printf(text, " leaves out the last %" G_GINT64_FORMAT " of its %" G_GINT64_FORMAT " terms",
                               setting->count, result->length);
    } else if (setting->mistake == PROBE_OVERFLOW) {
        g_string_append_printf(text, " overflows, as it would in %s", dtype_name(setting->dtype));
    } else {
        g_string_append(text, setting->mistake == PROBE_FLUSHED ? " flushes subnormals to zero"
                                                                : " passes over NaN, as fmax does");
    }
    return (likely_cause){names[setting->mistake], g_intern_string(text->str), result->reached == FIT_WHOLE,
                          result->reached == FIT_NEAR};
}

int formula_add_causes(cause_finder *finder, const finding *found, likely_cause causes[CAUSES_MAX], int count) {
    const op_case *c = finder->c;
    inquiry self = {.finder = finder, .c = c, .found = found, .sample_count = MAX(found->sample_count, 1)};
    if (case_input_count(c) > MOST_WORK || !evaluation_open_copy(&self.values, c, &(probe_setting){0})) {
        evaluation_close(&self.values);
        return count;
    }
    g_autoptr(GArray) fitting = g_array_new(FALSE, FALSE, sizeof(trial_result));
    self.fitting = fitting;
    self.binding = formula_probe_binding(self.values.probe);
    for (int form = 0; form < FORMULA_FORM_COUNT; form++) {
        formula_probe_reset(self.values.probe, &(probe_setting){.float32 = form == FORM_FLOAT32});
        for (int i = 0; i < self.sample_count; i++) {
            self.indices[i] = found->sample_count > 0 ? found->samples[i].index : found->index;
            self.sound[form][i] = element_at(&self, i);
        }
    }
    try_steps(&self);
    /* One step says more than a mistake that is made everywhere, so it comes first, or takes that one's place. */
    likely_cause listed[CAUSES_MAX];
    memcpy(listed, causes, (size_t)count * sizeof *causes);
    int added = self.best == FIT_NEAR && count > 0 ? 0 : MIN((int)fitting->len, MOST_STEP_CAUSES);
    for (int i = 0; i < added; i++) {
        causes[i] = describe(&self, &g_array_index(fitting, trial_result, i));
    }
    int total = added;
    for (const likely_cause *cause = listed; cause < listed + count && total < CAUSES_MAX; cause++) {
        bool replaced = false;
        for (int i = 0; i < added; i++) {
            replaced =
                replaced || (g_str_equal(causes[i].name, cause->name) && causes[i].whole_case >= cause->whole_case);
        }
        causes[total] = *cause;
        total += !replaced;
    }
    evaluation_close(&self.values);
    return total;
}
