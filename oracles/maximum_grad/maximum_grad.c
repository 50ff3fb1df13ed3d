/* MaximumGrad. An output of the broadcast shape holds moved bits; one of its own input's shape holds sums. */
#include "oracles/core/explanation.h"
#include "oracles/maximum_grad/reduced_form.h"

static const char *const rule_names[GRAD_RULES] = {
    "ordinary",       "tie", "nan", "zero-sum", "integer-sum", "exact-sum", "rounded-sum", "overflowing-sum",
    "non-finite-sum",
};

static bool is_enabled(const op_call *call, int output) {
    return call->attrs[output].integer != 0;
}

static opfuzz_status validate(const op_call *call, const char **why) {
    const opfuzz_tensor *tensors[] = {call->inputs[0], call->inputs[1], call->inputs[2], call->outputs[0],
                                      call->outputs[1]};
    opfuzz_status status = oracle_check_tensors(tensors, 5, why);
    if (status != OPFUZZ_OK) {
        return status;
    }
    if (!is_enabled(call, 0) && !is_enabled(call, 1)) {
        return oracle_refuse(why, "grad_x and grad_y may not both be false");
    }
    if (tensors[0]->dtype != OPFUZZ_INT32 && ieee_format_of(tensors[0]->dtype) == NULL) {
        return oracle_refuse(why, "grads must be float32, float16, bfloat16 or int32");
    }
    for (int i = 1; i < 5; i++) {
        if (tensors[i]->dtype != tensors[0]->dtype) {
            return oracle_refuse(why, "all five tensors must have one dtype");
        }
    }
    oracle_shape shape;
    if (!oracle_broadcast(tensors, 3, &shape)) {
        return oracle_refuse(why, "grads, x1 and x2 do not broadcast");
    }
    for (int output = 0; output < 2; output++) {
        oracle_shape own = oracle_shape_of(call->inputs[1 + output]);
        if (!oracle_has_shape(call->outputs[output], &shape) && !oracle_has_shape(call->outputs[output], &own)) {
            return oracle_refuse(why, "each output must have the broadcast shape or its own input's");
        }
    }
    return OPFUZZ_OK;
}

static int64_t specified(const op_call *call, int output) {
    return is_enabled(call, output) ? oracle_elements(call->outputs[output]) : 0;
}

/* One enabled output, opened in the form that its shape picks. */
typedef struct {
    oracle_shape shape;
    bool reduced;
    sum_layout sums;

    int64_t total; /* the rest is for the device form; 0 otherwise */
    gradient_routing routing;
    traversal result;
} gradient_output;

static void open_output(gradient_output *self, const op_call *call, int output) {
    oracle_broadcast(call->inputs, 3, &self->shape);
    self->reduced = is_enabled(call, output) && !oracle_has_shape(call->outputs[output], &self->shape);
    self->total = self->reduced ? 0 : specified(call, output);
    if (self->reduced) {
        self->sums = sum_layout_of(call, output, &self->shape);
    } else {
        routing_open(&self->routing, call, output, &self->shape, NULL);
        traversal_open(&self->result, call->outputs[output]);
    }
}

static int route_piece(gradient_output *self, int64_t start) {
    int count = traversal_piece(start, self->total);
    routing_read(&self->routing, start, count);
    return count;
}

static void compute(oracle_workspace *workspace, const op_call *call) {
    for (int output = 0; output < 2; output++) {
        gradient_output self;
        open_output(&self, call, output);
        if (self.reduced) {
            reduced_form_compute(workspace, &self.sums);
        }
        for (int64_t start = 0; start < self.total; start += PIECE) {
            traversal_write(&self.result, start, route_piece(&self, start), self.routing.routed);
        }
    }
}

static bool admits_moved(const gradient_routing *routing, const judging_rules *rules, int i, uint32_t got) {
    if (got == routing->routed[i] || !rules->flush_subnormals || routing->format == NULL) {
        return got == routing->routed[i];
    }
    if (routing_is_in_doubt(routing, i)) {
        return got == 0 || got == routing->grads[i] || got == ieee_flush(routing->format, routing->grads[i]);
    }
    return got == ieee_flush(routing->format, routing->routed[i]);
}

static void judge_device_form(judge_context *session, gradient_output *self) {
    const gradient_routing *routing = &self->routing;
    for (int64_t start = 0; start < self->total && !session->stopped; start += PIECE) {
        int count = route_piece(self, start);
        uint32_t got[PIECE];
        traversal_read(&self->result, start, count, got);
        session->tally->judged += count;
        session->tally->rules_reached |= routing->rules_reached;
        bool all_match = memcmp(got, routing->routed, count * sizeof *got) == 0;
        for (int i = 0; !all_match && i < count; i++) {
            if (!admits_moved(routing, session->rules, i, got[i])) {
                judge_context_report(
                    session, (mismatch){routing->output, start + i, routing->rules[i], got[i], routing->routed[i]});
            }
        }
    }
}

static void judge(oracle_workspace *workspace, const op_call *call, const judging_rules *rules,
                  mismatch_handler on_mismatch, void *context, judging_tally *tally) {
    judge_context session = judge_context_open(workspace, rules, on_mismatch, context, tally);
    for (int output = 0; output < 2 && !session.stopped; output++) {
        gradient_output self;
        open_output(&self, call, output);
        if (self.reduced) {
            reduced_form_judge(&session, &self.sums);
        } else {
            judge_device_form(&session, &self);
        }
    }
}

static void explain(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                    int64_t index, element_explanation *result) {
    static const char *const reasons[] = {
        [GRAD_ORDINARY] = "the larger of x1 and x2 gets a copy of the gradient, and the other gets +0",
        [GRAD_TIE] = "x1 equals x2, so y1 gets a copy of the whole gradient and y2 gets +0",
        [GRAD_NAN] = "x1 >= x2 is false for a NaN, so y2 gets a copy of the gradient and y1 gets +0",
    };
    gradient_output self;
    open_output(&self, call, output);
    if (self.reduced) {
        reduced_form_explain(workspace, &self.sums, rules, index, result);
        return;
    }
    const gradient_routing *routing = &self.routing;
    routing_read(&self.routing, index, 1);
    uint32_t got = (uint32_t)traversal_get(&self.result, index);
    explanation_of_bits(result, routing->rules[0], call->inputs[0]->dtype, got, routing->routed[0]);
    explanation_add_reason(result, "%s", reasons[result->rule]);
    result->admitted = admits_moved(routing, rules, 0, got);
    if (rules->flush_subnormals && routing_is_in_doubt(routing, 0)) {
        explanation_add_extra(result, "the gradient or +0, as a subnormal in the comparison may be read as zero");
    }
    if (rules->flush_subnormals && routing->format != NULL &&
        ieee_flush(routing->format, routing->routed[0]) != routing->routed[0]) {
        explanation_add_extra(result, "the zero of the gradient's sign");
    }
    if (routing->format != NULL) {
        const uint32_t candidates[] = {0, routing->grads[0], ieee_flush(routing->format, routing->grads[0])};
        for (int i = 0; i < 3; i++) {
            if (admits_moved(routing, rules, 0, candidates[i])) {
                explanation_add_range(result, candidates[i], candidates[i]);
            }
        }
    }
    result->source_total = 3;
    for (int input = 0; input < 3; input++) {
        explanation_add_source(result, call, input, oracle_source_index(call->inputs[input], &self.shape, index));
    }
}

static void estimate(oracle_workspace *workspace, const op_call *call, int output, element_estimate *estimates) {
    (void)workspace;
    gradient_output self;
    open_output(&self, call, output);
    if (self.reduced) {
        reduced_form_estimate(&self.sums, estimates);
    }
    opfuzz_dtype dtype = call->inputs[0]->dtype;
    for (int64_t start = 0; start < self.total; start += PIECE) {
        int count = route_piece(&self, start);
        for (int i = 0; i < count; i++) {
            estimates[start + i] = (element_estimate){explanation_value(dtype, self.routing.routed[i]),
                                                      fabs(explanation_value(dtype, self.routing.grads[i]))};
        }
    }
}

const oracle maximum_grad_oracle = {rule_names, GRAD_RULES, validate, specified, compute, judge, explain, estimate};
