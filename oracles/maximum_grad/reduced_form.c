#include "oracles/maximum_grad/reduced_form.h"

#include "oracles/core/explanation.h"
#include "oracles/core/workspace.h"
#include "oracles/maximum_grad/exact_sum.h"

#include <inttypes.h>

typedef struct {
    const sum_layout *layout;
    const ieee_format *format; /* NULL for int32 */
    oracle_workspace *workspace;
    traversal result;
    judge_context *session;
    element_estimate *estimates;
} reduction;

static reduction open_reduction(oracle_workspace *workspace, const sum_layout *layout) {
    const opfuzz_tensor *result = layout->call->outputs[layout->output];
    reduction self = {.layout = layout, .format = ieee_format_of(result->dtype), .workspace = workspace};
    traversal_open(&self.result, result);
    return self;
}

/* Reads one line's terms again. */
static void sum_exactly(const sum_layout *layout, int64_t line, const judging_rules *rules, exact_sum *sum) {
    gradient_routing routing;
    routing_open(&routing, layout->call, layout->output, &layout->shape, layout->order);
    exact_sum_clear(sum);
    int step = layout->lines.inner < PIECE / 8 ? (int)layout->lines.inner : PIECE;
    for (int64_t row = 0; row < layout->lines.length; row += PIECE / step) {
        int rows = layout->lines.length - row < PIECE / step ? (int)(layout->lines.length - row) : PIECE / step;
        routing_read(&routing, sum_layout_place(layout, line, row), (rows - 1) * step + 1);
        exact_sum_add(sum, &routing, rows, step, rules->flush_subnormals);
    }
}

/* MPFR's verdict. `set` gets the set with no input flushed. */
static bool decide(const reduction *self, int64_t line, const judging_rules *rules, uint32_t got, admitted_set *set) {
    calculator *calc = &self->workspace->calc;
    exact_sum sum;
    sum_exactly(self->layout, line, rules, &sum);
    exact_sum_set(calc, &sum, self->format, rules, set);
    bool admitted = admitted_holds(set, self->format, got);
    for (unsigned reading = 0; !admitted && reading < exact_sum_readings(&sum); reading++) {
        admitted_set flushed;
        exact_sum_flushed_set(calc, &sum, self->format, rules, reading, &flushed);
        admitted = admitted_holds(&flushed, self->format, got);
    }
    return admitted;
}

/* The same, remembered where the screen's totals are exact and so name the sum. */
static bool recall(const reduction *self, int64_t line, const running_sum *sum, uint32_t got, admitted_set *set) {
    const judging_rules *rules = self->session->rules;
    if (rules->flush_subnormals || running_sum_doubt(sum) != 0) {
        return decide(self, line, rules, got, set);
    }
    uint64_t variant = bits_of_double(sum->grain) >> 52 << 8 | (uint64_t)self->format->fraction_bits;
    set_question question = workspace_question(SCREEN_SUM, variant, rules);
    question.operands[0] = bits_of_double(sum->positive);
    question.operands[1] = bits_of_double(sum->negative);
    question.operands[2] = bits_of_double(sum->count);
    bool known;
    admitted_set *remembered = workspace_recall(self->workspace, &question, &known);
    if (!known) {
        decide(self, line, rules, got, remembered);
    }
    *set = *remembered;
    return admitted_holds(set, self->format, got);
}

static bool compute_sum(void *context, int64_t line, const running_sum *sum) {
    reduction *self = context;
    uint32_t bits = sum->wrapped;
    if (self->format != NULL) {
        double value = sum->positive - sum->negative;
        double doubt = isfinite(value) ? running_sum_doubt(sum) : 0;
        bits = ieee_encode(self->format, value + doubt);
        if (bits != ieee_encode(self->format, value - doubt)) {
            admitted_set set;
            decide(self, line, &(judging_rules){.level = ACCURACY_EXACT}, bits, &set);
            bits = ieee_encode(self->format, set.exact);
        }
    }
    traversal_write(&self->result, line, 1, &bits);
    return true;
}

void reduced_form_compute(oracle_workspace *workspace, const sum_layout *layout) {
    reduction self = open_reduction(workspace, layout);
    running_sum_each(layout, compute_sum, &self);
}

static void measure(const reduction *self, int rule, const running_sum *sum, double got) {
    const judging_rules *rules = self->session->rules;
    double value = sum->positive - sum->negative;
    double error = fabs(got - value);
    if (error > 0 && error < INFINITY) {
        double ulp = ieee_ulp(self->format, value);
        double allowed =
            greater(running_sum_band(sum, rules) + ulp / 2, rules->level == ACCURACY_ULP ? rules->ulps * ulp : 0);
        /* Where terms cancel, the estimate may be all doubt. */
        judge_context_record_error(self->session, rule, error / allowed,
                                   greater(error - running_sum_doubt(sum), 0) / ulp);
    }
}

static bool judge_float_sum(const reduction *self, int64_t line, int rule, const running_sum *sum, uint32_t got,
                            admitted_set *set) {
    judge_context *session = self->session;
    double value = ieee_decode(self->format, got);
    measure(self, rule, sum, value);
    if (session->rules->no_screen) {
        return decide(self, line, session->rules, got, set);
    }
    if (!running_sum_proves(sum, self->format, session->rules, value)) {
        return recall(self, line, sum, got, set);
    }
    if (workspace_audit_turn(self->workspace, SCREEN_SUM, 1) < 0) {
        return true;
    }
    bool upheld = decide(self, line, session->rules, got, set);
    judge_context_record_audit(session, 1, upheld);
    return upheld;
}

static bool judge_sum(void *context, int64_t line, const running_sum *sum) {
    reduction *self = context;
    judge_context *session = self->session;
    uint32_t got = (uint32_t)traversal_get(&self->result, line);
    int rule = running_sum_rule(sum, self->format);
    session->tally->judged++;
    session->tally->rules_reached |= 1U << rule;
    admitted_set set;
    if (self->format == NULL ? got != sum->wrapped : !judge_float_sum(self, line, rule, sum, got, &set)) {
        uint32_t wanted = self->format == NULL ? sum->wrapped : ieee_encode(self->format, set.exact);
        judge_context_report(session, (mismatch){self->layout->output, line, rule, got, wanted});
    }
    return !session->stopped;
}

void reduced_form_judge(judge_context *session, const sum_layout *layout) {
    reduction self = open_reduction(session->workspace, layout);
    self.session = session;
    uint32_t comparisons = running_sum_each(layout, judge_sum, &self);
    session->tally->rules_reached |= comparisons;
}

static bool estimate_sum(void *context, int64_t line, const running_sum *sum) {
    const reduction *self = context;
    double exact = self->format != NULL ? sum->positive - sum->negative : (int32_t)sum->wrapped;
    self->estimates[line] = (element_estimate){exact, sum->positive + sum->negative};
    return true;
}

void reduced_form_estimate(const sum_layout *layout, element_estimate *estimates) {
    reduction self = open_reduction(NULL, layout);
    self.estimates = estimates;
    running_sum_each(layout, estimate_sum, &self);
}

/* The rows of a line's largest terms, largest first. */
typedef struct {
    int count;
    int64_t rows[EXPLANATION_MAX_SOURCES + 1];
    double sizes[EXPLANATION_MAX_SOURCES + 1];
} leading_terms;

static void rank_term(leading_terms *leading, int64_t row, double term) {
    double size = isnan(term) ? INFINITY : fabs(term);
    int place = leading->count;
    for (; place > 0 && leading->sizes[place - 1] < size; place--) {
        leading->rows[place] = leading->rows[place - 1];
        leading->sizes[place] = leading->sizes[place - 1];
    }
    leading->rows[place] = row;
    leading->sizes[place] = size;
    leading->count += leading->count < EXPLANATION_MAX_SOURCES;
}

static running_sum survey_line(const sum_layout *layout, int64_t line, leading_terms *leading) {
    gradient_routing routing;
    routing_open(&routing, layout->call, layout->output, &layout->shape, layout->order);
    running_sum sum = running_sum_of_nothing;
    for (int64_t row = 0; row < layout->lines.length; row++) {
        routing_read(&routing, sum_layout_place(layout, line, row), 1);
        running_sum_add(&sum, routing.format, routing.routed[0]);
        rank_term(leading, row, explanation_value(layout->call->inputs[0]->dtype, routing.routed[0]));
    }
    return sum;
}

static void explain_float_sum(const reduction *self, int64_t line, const judging_rules *rules, int rule, uint32_t got,
                              element_explanation *explanation) {
    static const char *const bands[GRAD_RULES] = {
        [GRAD_ZERO_SUM] = "either zero is admitted",
        [GRAD_EXACT_SUM] = "every order of binary32 additions gives the same result",
        [GRAD_ROUNDED_SUM] = "the band covers every order of binary32 additions",
        [GRAD_OVERFLOWING_SUM] = "the band covers every order of binary32 additions, some of which overflow",
        [GRAD_NON_FINITE_SUM] = "a NaN or an infinity among them decides the sum",
    };
    calculator *calc = &self->workspace->calc;
    exact_sum sum;
    admitted_set set;
    sum_exactly(self->layout, line, rules, &sum);
    real_bounds bounds = exact_sum_set(calc, &sum, self->format, rules, &set);
    explanation_of_set(explanation, rule, self->format, got, &set);
    explanation_write_exact(explanation, &bounds);
    explanation_add_reason(
        explanation, "this is a sum of %" PRId64 " routed gradients, of which %" PRId64 " are finite and not zero",
        self->layout->lines.length, sum.plain.count);
    explanation_add_level(explanation, rules, bands[rule]);
    for (unsigned reading = 0; reading < exact_sum_readings(&sum); reading++) {
        exact_sum_flushed_set(calc, &sum, self->format, rules, reading, &set);
        explanation->admitted |= admitted_holds(&set, self->format, got);
        explanation_add_set(explanation, self->format, &set);
    }
    if (exact_sum_readings(&sum) > 0) {
        explanation_add_extra(explanation, "the sums that follow from reading subnormals as zero");
    }
}

void reduced_form_explain(oracle_workspace *workspace, const sum_layout *layout, const judging_rules *rules,
                          int64_t index, element_explanation *explanation) {
    reduction self = open_reduction(workspace, layout);
    uint32_t got = (uint32_t)traversal_get(&self.result, index);
    leading_terms leading = {0};
    running_sum sum = survey_line(layout, index, &leading);
    int rule = running_sum_rule(&sum, self.format);
    if (self.format != NULL) {
        explain_float_sum(&self, index, rules, rule, got, explanation);
    } else {
        explanation_of_bits(explanation, rule, OPFUZZ_INT32, got, sum.wrapped);
        explanation_add_reason(explanation, "this is a sum of %" PRId64 " routed gradients, modulo 2^32",
                               layout->lines.length);
    }
    explanation->source_total = 3 * layout->lines.length;
    for (int i = 0; i < leading.count && explanation->source_count + 3 <= EXPLANATION_MAX_SOURCES; i++) {
        int64_t place = sum_layout_broadcast_index(layout, index, leading.rows[i]);
        for (int input = 0; input < 3; input++) {
            int64_t source = oracle_source_index(layout->call->inputs[input], &layout->shape, place);
            explanation_add_source(explanation, layout->call, input, source);
        }
    }
}
