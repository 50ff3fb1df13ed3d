/* Judges elements that each have a set of their own. */
#include "oracles/formula/judge/errors.h"
#include "oracles/formula/judge/ordinary.h"

typedef struct {
    formula_judging *judging;
    int output;
    output_rule rule;
    const ieee_format *format; /* of the output, or NULL */
} element_judging;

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

static bool same_bounds(value_bounds a, value_bounds b) {
    return bits_of_double(a.low) == bits_of_double(b.low) && bits_of_double(a.high) == bits_of_double(b.high) &&
           a.flags == b.flags;
}

/* How many elements from `first` on have its bits and its bounds, and so its verdict. Under ulp:N the exact values
 * count too, and equal bounds do not prove them equal. */
static int count_alike(const element_judging *self, strip bounds, const uint64_t *bits, int first) {
    const value_bounds *values = bounds.first;
    int end = first + 1;
    while (values != NULL && self->judging->finder.rules->level != ACCURACY_ULP && end < bounds.count &&
           bits[end] == bits[first] && (bounds.stride == 0 || same_bounds(values[end], values[first]))) {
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
    int passes = by_lanes ? judge_ordinary(judging->session, &self->rule, bounds.first, got, count, marks) : 0;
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
    element_judging self = {.judging = judging, .output = output, .rule = finder_output_rule(&judging->finder, output)};
    self.format = ieee_format_of(self.rule.dtype);
    while (start < end && !judging->session->stopped) {
        start += judge_strip(&self, start, end - start);
    }
}
