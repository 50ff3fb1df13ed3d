#include "harness/report/explain/steps.h"

#include "harness/case/step_text.h"
#include "oracles/formula/derivation.h"

static json_t *interval_text(const step_interval *interval) {
    if (interval->open) {
        return json_string("anything");
    }
    if (interval->low > interval->high) {
        return json_string("nan");
    }
    const char *nan = interval->nan ? ", or nan" : "";
    return interval->low == interval->high ? json_sprintf("%.9g%s", interval->low, nan)
                                           : json_sprintf("%.9g to %.9g%s", interval->low, interval->high, nan);
}

/* Inputs are listed apart, and constants and moves stand in the steps that use them. */
static bool is_shown(const formula_step *step) {
    return step->op == STEP_CONCATENATE ||
           (step->op >= STEP_IOTA && !formula_op_is_move(step->op) && step->op < STEP_MX_CODES);
}

json_t *steps_explain(const survey *surveyed, int slot, int64_t index) {
    const op_call *call = arena_call(surveyed->recorded);
    formula_binding binding;
    if (surveyed->c->op->oracle != &formula_oracle ||
        formula_bind(&binding, call, &(const char *){NULL}) != OPFUZZ_OK) {
        return NULL;
    }
    const formula_variant *variant = binding.variant;
    g_autofree step_interval *intervals = g_new0(step_interval, variant->step_count);
    formula_derive(surveyed->workspace, call, surveyed->rules, slot - surveyed->c->op->input_count, index, intervals);
    json_t *steps = json_array();
    for (int i = 0; i < variant->step_count; i++) {
        if (intervals[i].feeds && is_shown(&variant->steps[i])) {
            g_autofree char *text = step_text(&binding, i);
            json_array_append_new(steps, json_pack("{s:s, s:i, s:I, s:o, s:o}", "step", text, "line",
                                                   variant->steps[i].line, "index", (json_int_t)intervals[i].index,
                                                   "exact", json_sprintf("%.9g", intervals[i].exact), "admitted",
                                                   interval_text(&intervals[i])));
        }
    }
    formula_binding_release(&binding);
    return steps;
}
