#include "oracles/core/pointwise.h"

#include "oracles/core/explanation.h"
#include "oracles/core/pointwise_screen.h"
#include "oracles/core/traversal.h"

/* One call, opened for reading. The result has the format of x. */
typedef struct {
    const pointwise_operator *op;
    oracle_workspace *workspace;
    const ieee_format *format;
    const ieee_format *y_format;
    opfuzz_dtype x_dtype;
    opfuzz_dtype y_dtype;
    oracle_shape shape;
    int64_t total;
    traversal x;
    traversal y;
    traversal result;
} pointwise_call;

static void open_call(pointwise_call *self, const pointwise_operator *op, oracle_workspace *workspace,
                      const op_call *call) {
    self->op = op;
    self->workspace = workspace;
    self->x_dtype = call->inputs[0]->dtype;
    self->y_dtype = call->inputs[1]->dtype;
    self->format = ieee_format_of(self->x_dtype);
    self->y_format = ieee_format_of(self->y_dtype);
    self->shape = oracle_shape_of(call->outputs[0]);
    self->total = oracle_elements(call->outputs[0]);
    traversal_open_as(&self->x, call->inputs[0], &self->shape, NULL);
    traversal_open_as(&self->y, call->inputs[1], &self->shape, NULL);
    traversal_open(&self->result, call->outputs[0]);
}

static void read_piece(pointwise_call *self, int64_t start, int count, pointwise_piece *piece) {
    piece->count = count;
    traversal_read(&self->x, start, count, piece->x_bits);
    traversal_read(&self->y, start, count, piece->y_bits);
}

static void estimate_piece(const pointwise_call *self, pointwise_piece *piece) {
    piece->y_dtype = self->y_dtype;
    ieee_decode_all(self->format, piece->x_bits, piece->count, piece->x);
    ieee_decode_all(self->y_format, piece->y_bits, piece->count, piece->y);
    self->op->estimate(self->workspace, piece);
}

static real_bounds decide_bounds(const pointwise_call *self, const judging_rules *rules, uint32_t x, uint32_t y) {
    calculator *calc = &self->workspace->calc;
    real_bounds bounds;
    interval_begin(calc);
    do {
        bounds =
            self->op->bounds(calc, self->format, rules, ieee_decode(self->format, x), ieee_decode(self->y_format, y));
    } while (interval_retry(calc));
    return bounds;
}

/* MPFR's set: the union over each way of reading the inputs. */
static const admitted_set *decide_set(const pointwise_call *self, const judging_rules *rules, uint32_t x, uint32_t y) {
    set_question question = workspace_question(self->op->kind, (uint64_t)(self->x_dtype << 8 | self->y_dtype), rules);
    question.operands[0] = (uint64_t)x << 32 | y;
    bool known;
    admitted_set *set = workspace_recall(self->workspace, &question, &known);
    if (known) {
        return set;
    }
    const uint32_t xs[] = {x, rules->flush_subnormals ? ieee_flush(self->format, x) : x};
    const uint32_t ys[] = {y, rules->flush_subnormals ? ieee_flush(self->y_format, y) : y};
    for (int i = 0; i <= (xs[1] != x); i++) {
        for (int j = 0; j <= (ys[1] != y); j++) {
            real_bounds bounds = decide_bounds(self, rules, xs[i], ys[j]);
            if (i + j == 0) {
                admitted_clear(set, bounds.exact);
            }
            admitted_add_bounds(set, self->format, rules, &bounds);
        }
    }
    return set;
}

void pointwise_compute(const pointwise_operator *op, oracle_workspace *workspace, const op_call *call) {
    const judging_rules exact = {.level = ACCURACY_EXACT};
    pointwise_call self;
    open_call(&self, op, workspace, call);
    pointwise_piece piece;
    uint32_t results[PIECE];
    for (int64_t start = 0; start < self.total; start += piece.count) {
        read_piece(&self, start, traversal_piece(start, self.total), &piece);
        estimate_piece(&self, &piece);
        for (int i = 0; i < piece.count; i++) {
            double value = ieee_round(self.format, piece.estimate[i] * (1 - op->estimate_error));
            if (value != ieee_round(self.format, piece.estimate[i] * (1 + op->estimate_error)) && !isnan(value)) {
                value = decide_set(&self, &exact, piece.x_bits[i], piece.y_bits[i])->exact;
            }
            results[i] = ieee_encode(self.format, value);
        }
        traversal_write(&self.result, start, piece.count, results);
    }
}

/* Screens once more, with every subnormal input read as zero. */
static bool screen_flushed(const pointwise_call *self, const judging_rules *rules, const pointwise_piece *piece,
                           const double *got, int64_t *open) {
    pointwise_piece flushed;
    flushed.count = piece->count;
    for (int i = 0; i < piece->count; i++) {
        flushed.x_bits[i] = ieee_flush(self->format, piece->x_bits[i]);
        flushed.y_bits[i] = ieee_flush(self->y_format, piece->y_bits[i]);
    }
    estimate_piece(self, &flushed);
    return pointwise_screen(self->op, self->format, rules, &flushed, got, open);
}

static bool confirm(const pointwise_call *self, judge_context *session, int64_t start, const pointwise_piece *piece,
                    const uint32_t *got, int i) {
    const admitted_set *set = decide_set(self, session->rules, piece->x_bits[i], piece->y_bits[i]);
    if (admitted_holds(set, self->format, got[i])) {
        return true;
    }
    judge_context_report(session,
                         (mismatch){0, start + i, piece->rule[i], got[i], ieee_encode(self->format, set->exact)});
    return false;
}

static void judge_piece(const pointwise_call *self, judge_context *session, int64_t start, pointwise_piece *piece,
                        const uint32_t *got_bits) {
    const judging_rules *rules = session->rules;
    double got[PIECE];
    int64_t open[PIECE];
    ieee_decode_all(self->format, got_bits, piece->count, got);
    estimate_piece(self, piece);
    pointwise_measure(self->op, self->format, session, piece, got);

    memset(open, 0xff, piece->count * sizeof *open);
    bool any_open = rules->no_screen || pointwise_screen(self->op, self->format, rules, piece, got, open);
    if (any_open && rules->flush_subnormals && !rules->no_screen) {
        any_open = screen_flushed(self, rules, piece, got, open);
    }
    int passes = piece->count;
    for (int i = 0; any_open && i < piece->count && !session->stopped; i++) {
        if (open[i]) {
            passes--;
            confirm(self, session, start, piece, got_bits, i);
        }
    }
    int turn = session->stopped ? -1 : workspace_audit_turn(self->workspace, self->op->kind, passes);
    for (int i = 0; turn >= 0; i++) {
        if (!open[i] && turn-- == 0) {
            judge_context_record_audit(session, 1, confirm(self, session, start, piece, got_bits, i));
        }
    }
}

void pointwise_judge(const pointwise_operator *op, judge_context *session, const op_call *call) {
    pointwise_call self;
    open_call(&self, op, session->workspace, call);
    pointwise_piece pieces[2];
    uint32_t got[2][PIECE];
    bool last_passed = false;
    int64_t last_misrounded = 0;
    for (int64_t start = 0, side = 0; start < self.total && !session->stopped; start += PIECE, side ^= 1) {
        int count = traversal_piece(start, self.total);
        read_piece(&self, start, count, &pieces[side]);
        traversal_read(&self.result, start, count, got[side]);
        session->tally->judged += count;

        /* A giant tensor mostly repeats itself, and the same bits get the same verdicts. */
        size_t size = count * sizeof(uint32_t);
        if (last_passed && memcmp(got[0], got[1], size) == 0 && memcmp(pieces[0].x_bits, pieces[1].x_bits, size) == 0 &&
            memcmp(pieces[0].y_bits, pieces[1].y_bits, size) == 0) {
            session->tally->misrounded += last_misrounded;
            continue;
        }
        int64_t mismatches = session->tally->mismatches;
        int64_t misrounded = session->tally->misrounded;
        judge_piece(&self, session, start, &pieces[side], got[side]);
        last_misrounded = session->tally->misrounded - misrounded;
        last_passed = session->tally->mismatches == mismatches;
    }
}

void pointwise_explain(const pointwise_operator *op, oracle_workspace *workspace, const op_call *call,
                       const judging_rules *rules, int64_t index, element_explanation *explanation) {
    pointwise_call self;
    open_call(&self, op, workspace, call);
    pointwise_piece piece;
    read_piece(&self, index, 1, &piece);
    estimate_piece(&self, &piece);
    const admitted_set *set = decide_set(&self, rules, piece.x_bits[0], piece.y_bits[0]);
    explanation_of_set(explanation, piece.rule[0], self.format, (uint32_t)traversal_get(&self.result, index), set);

    real_bounds bounds = decide_bounds(&self, rules, piece.x_bits[0], piece.y_bits[0]);
    explanation_write_exact(explanation, &bounds);
    explanation_add_reason(explanation, "%s", op->reasons[explanation->rule]);
    if (bounds.digits != NULL) {
        explanation_add_level(explanation, rules, op->band_in_words);
    } else {
        explanation->ulps = NAN;
    }
    explanation->source_total = 2;
    for (int input = 0; input < 2; input++) {
        explanation_add_source(explanation, call, input, oracle_source_index(call->inputs[input], &self.shape, index));
    }
}

void pointwise_estimate(const pointwise_operator *op, oracle_workspace *workspace, const op_call *call,
                        element_estimate *estimates) {
    pointwise_call self;
    open_call(&self, op, workspace, call);
    pointwise_piece piece;
    for (int64_t start = 0; start < self.total; start += piece.count) {
        read_piece(&self, start, traversal_piece(start, self.total), &piece);
        estimate_piece(&self, &piece);
        for (int i = 0; i < piece.count; i++) {
            estimates[start + i] = (element_estimate){piece.estimate[i], fabs(piece.y[i])};
        }
    }
}
