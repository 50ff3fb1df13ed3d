/* Judges elements that each have a set of their own. */
#include "oracles/formula/judge/judge.h"

typedef struct {
    formula_judging *judging;
    int output;
    output_rule rule;
    const ieee_format *format; /* NULL unless screen_ordinary applies */
    double least_width;        /* in ulp */
} element_judging;

/* Only a narrow set's middle tells the exact value well enough to give an error in ulp. */
#define NARROW_SET 0x1p-16

LANEWISE int width_class(double ulps) {
    int exponent = (int)(bits_of_double(ulps) >> 52 & 0x7ff) - 1023;
    return exponent < 0 ? 0 : exponent / 2 + 1 < WIDTH_CLASSES ? exponent / 2 + 1 : WIDTH_CLASSES - 1;
}

/* The common case in one loop without branches: a finite, normal result inside the directly rounded ends. Gives each
 * such element its width class, and the others -1. */
VECTORISED static void screen_ordinary(const element_judging *restrict self, const value_bounds *restrict bounds,
                                       const double *restrict got, int count, int64_t *restrict classes,
                                       double *worst) {
    const ieee_format format = *self->format;
    double share = self->rule.share;
    double least_width = self->least_width;
    int64_t worst_margin = 0;
    int64_t worst_ulps = 0;
    for (int i = 0; i < count; i++) {
        double low = bounds[i].low * (bounds[i].low < 0 ? 1 + share : 1 - share);
        double high = bounds[i].high * (bounds[i].high < 0 ? 1 - share : 1 + share);
        double size = greater(high, -low);
        double first = ieee_round(&format, low);
        double last = ieee_round(&format, high);
        bool passes = (bounds[i].flags == 0) & (size >= format.min_normal) & (size < format.top_binade) &
                      (first <= got[i]) & (got[i] <= last) & (got[i] != 0);
        double per_ulp = double_of_bits((2046ULL << 52) - bits_of_double(ieee_ulp(&format, size)));
        classes[i] = passes ? width_class(greater((last - first) * per_ulp, least_width)) : -1;

        /* Doubles that are not negative are ordered as their patterns, and a maximum of integers vectorises. */
        double error = fabs(got[i] - (low + high) / 2) * per_ulp;
        double margin = error / greater((high - low) * per_ulp / 2 + 0.5, least_width / 2);
        int64_t margin_bits = passes ? (int64_t)bits_of_double(margin) : 0;
        int64_t ulps_bits = (passes & (high - low < size * NARROW_SET)) ? (int64_t)bits_of_double(error) : 0;
        worst_margin = margin_bits > worst_margin ? margin_bits : worst_margin;
        worst_ulps = ulps_bits > worst_ulps ? ulps_bits : worst_ulps;
    }
    worst[0] = double_of_bits((uint64_t)worst_margin);
    worst[1] = double_of_bits((uint64_t)worst_ulps);
}

static void count_elements(const element_judging *self, const element_set *set, double got, int count) {
    judging_tally *tally = self->judging->session->tally;
    tally->rules_reached |= 1U << set->rule;
    if (set->rule == RULE_OPEN) {
        tally->open += count;
        return;
    }
    double low = lesser(set->reach_low, set->band.low);
    double high = greater(set->reach_high, set->band.high);
    double ulp = number_ulp(self->rule.dtype, greater(high, -low));
    tally->judged += count;
    tally->widths[low < high ? width_class((high - low) / ulp) : 0] += count;
    double error = fabs(got - (low + high) / 2);
    if (isfinite(error) && low < high) {
        judge_context_record_error(self->judging->session, set->rule, 2 * error / (high - low), 0);
    }
}

static void report(const element_judging *self, const element_set *set, int64_t index, uint64_t bits) {
    set_finder *finder = &self->judging->finder;
    opfuzz_dtype dtype = self->rule.dtype;
    double exact = finder_value(finder, self->rule.step, index, dtype);
    double ulps = fabs(number_decode(dtype, bits) - exact) / number_ulp(dtype, exact);
    judge_context_record_error(self->judging->session, set->rule, 1, isfinite(ulps) && self->rule.rounds ? ulps : 0);
    judge_context_report(self->judging->session,
                         (mismatch){self->output, formula_output_index(&finder->binding, self->output, index),
                                    set->rule, bits, number_encode(dtype, exact)});
}

static bool set_holds_bits(const element_judging *self, const element_set *set, uint64_t bits) {
    return set->rule == RULE_OPEN || element_set_holds(set, number_decode(self->rule.dtype, bits));
}

/* Judges one element, which stands for `count` in a row if it passes. Returns how many are done, and marks those that
 * the screen passed. */
static int judge_alike(const element_judging *self, int64_t index, uint64_t bits, int count, bool *screened) {
    set_finder *finder = &self->judging->finder;
    element_set set = {0};
    if (!finder->rules->no_screen) {
        set = finder_set(finder, &self->rule, index, BY_SCREEN);
    }
    *screened = !finder->rules->no_screen && set_holds_bits(self, &set, bits);
    if (!*screened) {
        set = finder_set(finder, &self->rule, index, BY_MPFR);
        count = 1;
        if (!set_holds_bits(self, &set, bits)) {
            report(self, &set, index, bits);
        }
    }
    count_elements(self, &set, number_decode(self->rule.dtype, bits), count);
    return count;
}

static void audit(const element_judging *self, int64_t index, uint64_t bits) {
    element_set set = finder_set(&self->judging->finder, &self->rule, index, BY_MPFR);
    bool upheld = set_holds_bits(self, &set, bits);
    judge_context_record_audit(self->judging->session, 1, upheld);
    if (!upheld) {
        report(self, &set, index, bits);
    }
}

/* Returns how many elements are left for judge_alike. */
static int count_ordinary(const element_judging *self, const value_bounds *bounds, const uint64_t *bits, int count,
                          int64_t *classes) {
    judge_context *session = self->judging->session;
    uint32_t narrow_bits[PIECE];
    double got[PIECE];
    double worst[2];
    for (int i = 0; i < count; i++) {
        narrow_bits[i] = (uint32_t)bits[i];
    }
    ieee_decode_all(self->format, narrow_bits, count, got);
    screen_ordinary(self, bounds, got, count, classes, worst);
    int64_t counts[4][WIDTH_CLASSES + 1] = {{0}}; /* four of them, so that one increment need not wait for the last */
    for (int i = 0; i < count; i++) {
        counts[i % 4][classes[i] + 1]++;
    }
    int passed = 0;
    for (int i = 1; i <= WIDTH_CLASSES; i++) {
        int64_t total = counts[0][i] + counts[1][i] + counts[2][i] + counts[3][i];
        session->tally->widths[i - 1] += total;
        passed += (int)total;
    }
    session->tally->judged += passed;
    session->tally->rules_reached |= passed > 0 ? 1U << RULE_ORDINARY : 0;
    judge_context_record_error(session, RULE_ORDINARY, worst[0], self->rule.rounds ? worst[1] : 0);
    return count - passed;
}

/* Judges the elements of one strip, and returns their number. */
static int judge_strip(const element_judging *self, int64_t start, int64_t most) {
    formula_judging *judging = self->judging;
    const judging_rules *rules = judging->finder.rules;
    enclosure_kind kind = rules->level == ACCURACY_EXACT ? ENCLOSE_EXACT_VALUES : ENCLOSE_SOUND_KERNELS;
    strip bounds = {NULL, 1, traversal_piece(0, most)};
    if (!rules->no_screen) {
        bounds = evaluator_read(finder_evaluator(&judging->finder, kind, BY_SCREEN), self->rule.step, start, most);
    }
    uint64_t bits[PIECE];
    int64_t classes[PIECE]; /* -1 until the screen has passed the element */
    traversal_read_wide(&judging->outputs[self->output], start, bounds.count, bits);
    int left = bounds.count;
    if (self->format != NULL && bounds.first != NULL && (bounds.stride == 1 || bounds.count == 1)) {
        left = count_ordinary(self, bounds.first, bits, bounds.count, classes);
    } else {
        memset(classes, 0xff, bounds.count * sizeof *classes);
    }
    /* Under ulp:N the exact values must be alike too, which equal bounds do not prove. */
    bool alike = bounds.stride == 0 && rules->level != ACCURACY_ULP &&
                 memcmp(bits, bits + 1, (bounds.count - 1) * sizeof *bits) == 0;
    int passes = bounds.count - left;
    for (int i = 0; left > 0 && i < bounds.count && !judging->session->stopped; i++) {
        bool screened;
        if (classes[i] < 0) {
            int done = judge_alike(self, start + i, bits[i], alike ? bounds.count - i : 1, &screened);
            classes[i] = screened ? 0 : -1;
            passes += screened;
            i += done - 1;
        }
    }
    int turn = judging->session->stopped ? -1 : judging_audit_turn(judging, passes);
    for (int i = 0; turn >= 0 && i < bounds.count; i++) {
        if (classes[i] >= 0 && turn-- == 0) {
            audit(self, start + i, bits[i]);
        }
    }
    return bounds.count;
}

void judge_elements(formula_judging *judging, int output, int64_t start, int64_t end) {
    const judging_rules *rules = judging->finder.rules;
    element_judging self = {.judging = judging, .output = output, .rule = finder_output_rule(&judging->finder, output)};
    self.format = rules->level != ACCURACY_EXACT && rules->absolute == 0 ? ieee_format_of(self.rule.dtype) : NULL;
    self.least_width = rules->level == ACCURACY_ULP && self.rule.rounds ? 2 * rules->ulps : 0;
    while (start < end && !judging->session->stopped) {
        start += judge_strip(&self, start, end - start);
    }
}
