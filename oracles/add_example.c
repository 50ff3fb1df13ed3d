/* AddExample: one correctly rounded binary32 addition, or an int32 addition that wraps. */
#include "oracles/core/explanation.h"
#include "oracles/core/pointwise.h"
#include "oracles/core/traversal.h"

enum { ORDINARY, TIE, SUBNORMAL, ZERO, NON_FINITE, INTEGER, WRAP, RULE_COUNT };

static const char *const rule_names[RULE_COUNT] = {"ordinary",   "tie",     "subnormal", "zero",
                                                   "non-finite", "integer", "wrap"};

static const char *const reasons[RULE_COUNT] = {
    [ORDINARY] = "y is x1 + x2",
    [TIE] = "x1 + x2 lies half way between two floats, and a tie goes to the even one",
    [SUBNORMAL] = "x1 + x2 is subnormal, and so exact",
    [ZERO] = "x1 + x2 is zero: -0 if both are -0, and +0 otherwise",
    [NON_FINITE] = "an infinity or NaN carries through a sum, and opposite infinities give NaN",
    [INTEGER] = "y is x1 + x2, exactly",
    [WRAP] = "x1 + x2 does not fit int32, and wraps modulo 2^32",
};

static real_bounds decide_bounds(calculator *calc, const ieee_format *format, const judging_rules *rules, double x1,
                                 double x2) {
    if (!isfinite(x1) || !isfinite(x2)) {
        return bounds_of_special(x1 + x2);
    }
    return bounds_of_interval(calc, format, rules, interval_add(calc, interval_of(calc, x1), interval_of(calc, x2)));
}

/* A sum of two binary32 numbers is inexact in binary64 only where one is under 2^-28 of the other, which is far from
 * any tie. So rounding the estimate to binary32 always rounds correctly. */
VECTORISED static void add_in_binary64(pointwise_piece *piece) {
    for (int i = 0; i < piece->count; i++) {
        double sum = piece->x[i] + piece->y[i];
        piece->estimate[i] = sum;
        double rule = (bits_of_double(sum) & 0x1fffffff) == 0x10000000 ? TIE : ORDINARY;
        rule = fabs(sum) < BINARY32_MIN_NORMAL ? SUBNORMAL : rule;
        rule = sum == 0 ? ZERO : rule;
        rule = fabs(sum) < INFINITY ? rule : NON_FINITE;
        piece->rule[i] = (int32_t)rule;
    }
}

static void estimate_piece(oracle_workspace *workspace, pointwise_piece *piece) {
    (void)workspace;
    add_in_binary64(piece);
}

static const pointwise_operator float_addition = {
    .kind = SCREEN_ADDITION,
    .rounded_rules = 1U << ORDINARY | 1U << TIE | 1U << SUBNORMAL,
    .reasons = reasons,
    .band_in_words = "it is rounded once, to nearest even",
    .estimate = estimate_piece,
    .bounds = decide_bounds,
};

typedef struct {
    traversal inputs[2];
    traversal output;
    int64_t total;
    uint32_t x1[PIECE];
    uint32_t x2[PIECE];
    uint32_t y[PIECE];
} integer_call;

static bool is_integer(const op_call *call) {
    return call->outputs[0]->dtype == OPFUZZ_INT32;
}

static void open_integers(integer_call *self, const op_call *call) {
    traversal_open(&self->inputs[0], call->inputs[0]);
    traversal_open(&self->inputs[1], call->inputs[1]);
    traversal_open(&self->output, call->outputs[0]);
    self->total = oracle_elements(call->outputs[0]);
}

static int read_integers(integer_call *self, int64_t start) {
    int count = traversal_piece(start, self->total);
    traversal_read(&self->inputs[0], start, count, self->x1);
    traversal_read(&self->inputs[1], start, count, self->x2);
    return count;
}

/* A sum wraps when its sign is that of neither term. */
static int integer_rule(uint32_t x1, uint32_t x2) {
    return ((x1 ^ (x1 + x2)) & (x2 ^ (x1 + x2))) >> 31 ? WRAP : INTEGER;
}

static void judge_integers(judge_context *session, const op_call *call) {
    integer_call self;
    open_integers(&self, call);
    for (int64_t start = 0; start < self.total && !session->stopped; start += PIECE) {
        int count = read_integers(&self, start);
        traversal_read(&self.output, start, count, self.y);
        uint32_t reached = 0;
        uint32_t differences = 0;
        for (int i = 0; i < count; i++) {
            reached |= 1U << integer_rule(self.x1[i], self.x2[i]);
            differences |= self.y[i] ^ (self.x1[i] + self.x2[i]);
        }
        session->tally->judged += count;
        session->tally->rules_reached |= reached;
        for (int i = 0; differences != 0 && i < count; i++) {
            uint32_t sum = self.x1[i] + self.x2[i];
            if (self.y[i] != sum) {
                session->tally->misrounded++;
                judge_context_report(session,
                                     (mismatch){0, start + i, integer_rule(self.x1[i], self.x2[i]), self.y[i], sum});
            }
        }
    }
}

static opfuzz_status validate(const op_call *call, const char **why) {
    const opfuzz_tensor *tensors[] = {call->inputs[0], call->inputs[1], call->outputs[0]};
    opfuzz_status status = oracle_check_tensors(tensors, 3, why);
    if (status != OPFUZZ_OK) {
        return status;
    }
    opfuzz_dtype dtype = tensors[0]->dtype;
    if ((dtype != OPFUZZ_FLOAT32 && dtype != OPFUZZ_INT32) || tensors[1]->dtype != dtype ||
        tensors[2]->dtype != dtype) {
        return oracle_refuse(why, "x1, x2 and y must be all float32 or all int32");
    }
    oracle_shape shape = oracle_shape_of(tensors[0]);
    if (!oracle_has_shape(tensors[1], &shape) || !oracle_has_shape(tensors[2], &shape)) {
        return oracle_refuse(why, "x1, x2 and y must have one shape");
    }
    return OPFUZZ_OK;
}

static int64_t specified(const op_call *call, int output) {
    return oracle_elements(call->outputs[output]);
}

static void compute(oracle_workspace *workspace, const op_call *call) {
    if (!is_integer(call)) {
        pointwise_compute(&float_addition, workspace, call);
        return;
    }
    integer_call self;
    open_integers(&self, call);
    for (int64_t start = 0; start < self.total; start += PIECE) {
        int count = read_integers(&self, start);
        for (int i = 0; i < count; i++) {
            self.y[i] = self.x1[i] + self.x2[i];
        }
        traversal_write(&self.output, start, count, self.y);
    }
}

static void judge(oracle_workspace *workspace, const op_call *call, const judging_rules *rules,
                  mismatch_handler on_mismatch, void *context, judging_tally *tally) {
    judge_context session = judge_context_open(workspace, rules, on_mismatch, context, tally);
    if (is_integer(call)) {
        judge_integers(&session, call);
    } else {
        pointwise_judge(&float_addition, &session, call);
    }
}

static void explain(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                    int64_t index, element_explanation *result) {
    if (!is_integer(call)) {
        pointwise_explain(&float_addition, workspace, call, rules, index, result);
        return;
    }
    uint32_t x1 = (uint32_t)oracle_element(call->inputs[0], index);
    uint32_t x2 = (uint32_t)oracle_element(call->inputs[1], index);
    int rule = integer_rule(x1, x2);
    explanation_of_bits(result, rule, OPFUZZ_INT32, oracle_element(call->outputs[output], index), x1 + x2);
    explanation_add_reason(result, "%s", reasons[rule]);
    result->source_total = 2;
    explanation_add_source(result, call, 0, index);
    explanation_add_source(result, call, 1, index);
}

static void estimate(oracle_workspace *workspace, const op_call *call, int output, element_estimate *estimates) {
    (void)output;
    if (!is_integer(call)) {
        pointwise_estimate(&float_addition, workspace, call, estimates);
        return;
    }
    integer_call self;
    open_integers(&self, call);
    for (int64_t start = 0; start < self.total; start += PIECE) {
        int count = read_integers(&self, start);
        for (int i = 0; i < count; i++) {
            estimates[start + i] =
                (element_estimate){(int32_t)(self.x1[i] + self.x2[i]), fabs(1.0 * (int32_t)self.x2[i])};
        }
    }
}

const oracle add_example_oracle = {rule_names, RULE_COUNT, validate, specified, compute, judge, explain, estimate};
