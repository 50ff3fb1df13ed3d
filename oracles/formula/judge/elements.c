/* Judges elements that each have a set of their own. */
#include "oracles/formula/judge/errors.h"

typedef struct {
    formula_judging *judging;
    int output;
    output_rule rule;
    const ieee_format *format; /* of the output, or NULL */
    double least_width;        /* in ulp */
} element_judging;

LANEWISE int64_t width_class(double ulps) {
    double within = greater(lesser(ulps, 1 << 2 * (WIDTH_CLASSES - 2)), 0.5);
    return (int64_t)((bits_of_double(within) - bits_of_double(0.25)) >> 53);
}

/* The common case in one loop without branches: a finite, normal result inside the directly rounded ends. Gives each
 * such element its width class, and leaves the others waiting. */
VECTORISED static void screen_ordinary(const element_judging *restrict self, const value_bounds *restrict bounds,
                                       const double *restrict got, int count, int64_t *restrict classes,
                                       double *worst) {
    const ieee_format format = *self->format;
    double share = self->rule.share;
    double least_width = self->least_width;
    double absolute = self->rule.rounds ? self->judging->finder.rules->absolute : 0;
    /* The middle of a set is off the exact value by the square of its width, so only a narrow one gives an error. */
    double narrow = sqrt(format.epsilon) / 4;
    int64_t worst_margin = 0;
    int64_t worst_ulps = 0;
    for (int i = 0; i < count; i++) {
        double low = bounds[i].low * (bounds[i].low < 0 ? 1 + share : 1 - share) - absolute;
        double high = bounds[i].high * (bounds[i].high < 0 ? 1 - share : 1 + share) + absolute;
        double size = greater(high, -low);
        double first = ieee_round(&format, low);
        double last = ieee_round(&format, high);
        bool passes = (bounds[i].flags == 0) & (size >= format.min_normal) & (size < format.top_binade) &
                      (first <= got[i]) & (got[i] <= last) & (got[i] != 0);
        double per_ulp = double_of_bits((2046ULL << 52) - bits_of_double(ieee_ulp(&format, size)));
        classes[i] = passes ? width_class(greater((last - first) * per_ulp, least_width)) : MARK_WAITING;

        /* Doubles that are not negative are ordered as their patterns, and a maximum of integers vectorises. */
        double error = fabs(got[i] - (low + high) / 2) * per_ulp;
        double margin = error / greater((high - low) * per_ulp / 2 + 0.5, least_width / 2);
        int64_t margin_bits = passes ? (int64_t)bits_of_double(margin) : 0;
        int64_t ulps_bits = (passes & (high - low < size * narrow)) ? (int64_t)bits_of_double(error) : 0;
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

/* Judges one element, which stands for `count` in a row if the screen passes it. Marks those that are done, and returns
 * their number. */
static int judge_alike(const element_judging *self, int64_t index, uint64_t bits, int count, int64_t *marks) {
    set_finder *finder = &self->judging->finder;
    element_set set = {0};
    if (!finder->rules->no_screen) {
        set = finder_set(finder, &self->rule, index, BY_SCREEN);
    }
    bool screened = !finder->rules->no_screen && set_holds_bits(self, &set, bits);
    if (!screened) {
        set = finder_set(finder, &self->rule, index, BY_MPFR);
        count = 1;
        if (!set_holds_bits(self, &set, bits)) {
            report(self, &set, index, bits);
        }
    }
    count_elements(self, &set, number_decode(self->rule.dtype, bits), count);
    for (int i = 0; i < count; i++) {
        marks[i] = set.rule == RULE_OPEN ? MARK_OPEN : screened && i == 0 ? 0 : MARK_DONE;
    }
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

/* Returns how many elements it passed. */
static int count_ordinary(const element_judging *self, const value_bounds *bounds, const double *got, int count,
                          int64_t *marks) {
    judge_context *session = self->judging->session;
    double worst[2];
    screen_ordinary(self, bounds, got, count, marks, worst);
    int counts[4][WIDTH_CLASSES + 1] = {{0}}; /* four of them, so that one increment need not wait for the last */
    for (int i = 0; i < count; i++) {
        counts[i & 3][marks[i] + 1]++;
    }
    int passed = 0;
    for (int i = 1; i <= WIDTH_CLASSES; i++) {
        int total = counts[0][i] + counts[1][i] + counts[2][i] + counts[3][i];
        session->tally->widths[i - 1] += total;
        passed += total;
    }
    session->tally->judged += passed;
    session->tally->rules_reached |= passed > 0 ? 1U << RULE_ORDINARY : 0;
    bool estimates = self->rule.rounds && !session->rules->measures_errors;
    judge_context_record_error(session, RULE_ORDINARY, worst[0], estimates ? worst[1] : 0);
    return passed;
}

static bool same_bounds(value_bounds a, value_bounds b) {
    return bits_of_double(a.low) == bits_of_double(b.low) && bits_of_double(a.high) == bits_of_double(b.high) &&
           a.flags == b.flags;
}

/* How many elements from `first` on have its bits and its bounds, and so its verdict. Under ulp:N the exact values
 * count too, and equal bounds do not prove them equal. */
static int count_alike(const element_judging *self, strip bounds, const uint64_t *bits, int first) {
    const value_bounds *values = bounds.first;
    int end = first + 1;
    while (values != NULL && self->least_width == 0 && end < bounds.count && bits[end] == bits[first] &&
           (bounds.stride == 0 || same_bounds(values[end], values[first]))) {
        end++;
    }
    return end - first;
}

/* Returns how many of them the screen passed, and may be audited. */
static int judge_waiting(const element_judging *self, int64_t start, strip bounds, const uint64_t *bits,
                         int64_t *marks) {
    int passes = 0;
    for (int i = 0, done = 1, alike_until = 0; i < bounds.count && !self->judging->session->stopped; i += done) {
        done = 1;
        if (marks[i] == MARK_WAITING) {
            int alike = i < alike_until ? 1 : count_alike(self, bounds, bits, i);
            alike_until = i + alike > alike_until ? i + alike : alike_until;
            done = judge_alike(self, start + i, bits[i], alike, marks + i);
            passes += marks[i] >= 0;
        }
    }
    return passes;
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
    int count = bounds.count;
    traversal *output = &judging->outputs[self->output];
    uint32_t narrow_bits[PIECE];
    double got[PIECE];
    bool by_lanes = self->format != NULL && kind == ENCLOSE_SOUND_KERNELS && bounds.first != NULL &&
                    (bounds.stride == 1 || count == 1);
    bool measures = self->format != NULL && rules->measures_errors;
    if (by_lanes || measures) {
        traversal_read(output, start, count, narrow_bits);
        ieee_decode_all(self->format, narrow_bits, count, got);
    }
    int64_t marks[PIECE];
    memset(marks, MARK_WAITING, count * sizeof *marks);
    int passes = by_lanes ? count_ordinary(self, bounds.first, got, count, marks) : 0;
    if (passes < count) {
        uint64_t bits[PIECE];
        traversal_read_wide(output, start, count, bits);
        passes += judge_waiting(self, start, bounds, bits, marks);
    }
    if (judging->session->stopped) {
        return count;
    }
    if (measures) {
        measure_errors(judging, &self->rule, start, count, got, marks);
    }
    for (int i = 0, turn = judging_audit_turn(judging, passes); turn >= 0 && i < count; i++) {
        if (marks[i] >= 0 && turn-- == 0) {
            audit(self, start + i, traversal_get(output, start + i));
        }
    }
    return count;
}

void judge_elements(formula_judging *judging, int output, int64_t start, int64_t end) {
    const judging_rules *rules = judging->finder.rules;
    element_judging self = {.judging = judging, .output = output, .rule = finder_output_rule(&judging->finder, output)};
    self.format = ieee_format_of(self.rule.dtype);
    self.least_width = rules->level == ACCURACY_ULP && self.rule.rounds ? 2 * rules->ulps : 0;
    while (start < end && !judging->session->stopped) {
        start += judge_strip(&self, start, end - start);
    }
}
