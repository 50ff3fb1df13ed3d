#include "oracles/formula/judge/explain.h"

#include "oracles/core/explanation.h"
#include "oracles/formula/judge/feeding.h"
#include "oracles/formula/judge/quantised.h"

#include <stdio.h>

static const char *const reasons[RULE_COUNT] = {
    [RULE_ORDINARY] = "the formula gives a finite value",
    [RULE_ZERO] = "the formula gives zero, and no step before it can round",
    [RULE_UNDERFLOW] = "the formula's value is below the dtype's normal range",
    [RULE_OVERFLOW] = "a step or the result may overflow",
    [RULE_INFINITE] = "the formula gives an infinity",
    [RULE_NAN] = "an operand is NaN, or outside a function's domain, so the result is NaN",
    [RULE_MAY_BE_NAN] = "a step may overflow or leave a function's domain, so NaN is admitted too",
    [RULE_INTEGER] =
        "the result is an index, an integer or a truth value, and must be one that the steps before it allow",
    [RULE_SCALE] = "the scale follows from the largest magnitude in its block",
    [RULE_CODE] = "the code is the value divided by the target's scale, and rounded",
    [RULE_OPEN] =
        "the formula can meet inf - inf, 0 * inf or 0 / 0 here, or an input is outside its range, so anything passes",
};

static uint64_t all_bits(opfuzz_dtype dtype) {
    traversal walk;
    traversal_open(&walk, &(opfuzz_tensor){.dtype = dtype});
    return UINT64_MAX >> (64 - walk.width);
}

/* For the dtypes without an ieee_format. Wide ones have one range for each sign. */
static void list_patterns(const element_set *set, opfuzz_dtype dtype, element_explanation *explanation) {
    uint64_t last = all_bits(dtype);
    if (set->rule == RULE_OPEN) {
        explanation_add_range(explanation, 0, last);
        return;
    }
    if (last <= UINT8_MAX) {
        for (uint64_t bits = 0; bits <= last; bits++) {
            if (element_set_holds(set, number_decode(dtype, bits))) {
                explanation_add_range(explanation, bits, bits);
            }
        }
        return;
    }
    double low = lesser(set->reach_low, set->band.low);
    double high = greater(set->reach_high, set->band.high);
    if (low <= high && !signbit(high)) {
        explanation_add_range(explanation, number_encode(dtype, greater(low, 0)), number_encode(dtype, high));
    }
    if (dtype != OPFUZZ_FLOAT64 && low < 0) {
        explanation_add_range(explanation, number_encode(dtype, low), number_encode(dtype, lesser(high, -1)));
    } else if (dtype == OPFUZZ_FLOAT64 && signbit(low)) {
        explanation_add_range(explanation, bits_of_double(lesser(high, -0.0)), bits_of_double(low));
    }
    if (dtype == OPFUZZ_FLOAT64 && set->band.flags != 0) {
        explanation_add_range(explanation, DOUBLE_EXPONENT + 1, INT64_MAX);
        explanation_add_range(explanation, bits_of_double(-INFINITY) + 1, UINT64_MAX);
    }
}

static void explain_element(set_finder *finder, const output_rule *rule, int64_t index, uint64_t got,
                            element_explanation *explanation) {
    element_set set = finder_set(finder, rule, index, BY_MPFR);
    const ieee_format *format = ieee_format_of(rule->dtype);
    double exact = finder_value(finder, rule->step, index, OPFUZZ_FLOAT64);
    if (format != NULL) {
        admitted_set list;
        element_set_list(&set, format, exact, &list);
        explanation_of_set(explanation, set.rule, format, (uint32_t)got, &list);
        return;
    }
    explanation_of_bits(explanation, set.rule, rule->dtype, got, number_encode(rule->dtype, exact));
    snprintf(explanation->exact, sizeof explanation->exact, "%.17g", exact);
    explanation->admitted = set.rule == RULE_OPEN || element_set_holds(&set, number_decode(rule->dtype, got));
    if (set.band.low <= set.band.high) {
        explanation->lowest = number_encode(rule->dtype, set.band.low);
        explanation->highest = number_encode(rule->dtype, set.band.high);
    }
    explanation->range_count = 0;
    list_patterns(&set, rule->dtype, explanation);
}

void formula_explain(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                     int64_t index, element_explanation *explanation) {
    (void)workspace;
    set_finder finder;
    finder_open(&finder, call, rules);
    const formula_variant *variant = finder.binding.variant;
    output_rule rule = finder_output_rule(&finder, output);
    int64_t place = formula_output_view_index(&finder.binding, output, index);
    if (variant->steps[variant->results[output]].op >= STEP_MX_CODES) {
        explain_quantised(&finder, output, place, explanation);
        place = quantised_source(&finder, output, place);
    } else {
        explain_element(&finder, &rule, place, oracle_element(call->outputs[output], index), explanation);
    }
    explanation_add_reason(explanation, "%s", reasons[explanation->rule]);
    if (rule.rounds && (explanation->rule == RULE_ORDINARY || explanation->rule == RULE_UNDERFLOW)) {
        explanation_add_level(explanation, rules,
                              rules->level == ACCURACY_STORAGE
                                  ? "each step may round to the call's dtype"
                                  : "each step may lose what careful float32 arithmetic loses");
    }
    if (place >= 0) {
        feeding_list_sources(&finder, rule.step, place, explanation);
    }
    explanation->source_total *= explanation->block.count > 0 ? explanation->block.count : 1;
    finder_close(&finder);
}
