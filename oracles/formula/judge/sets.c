#include "oracles/formula/judge/sets.h"

#include <float.h>
#include <stdlib.h>

enum { EQUAL_FORMULA_UNITS = 16 };

void finder_open(set_finder *finder, const op_call *call, const judging_rules *rules) {
    const char *why;
    finder->call = call;
    finder->rules = rules;
    memset(finder->evaluators, 0, sizeof finder->evaluators);
    if (formula_bind(&finder->binding, call, &why) != OPFUZZ_OK) {
        abort(); /* only `validate` takes an invalid call */
    }
}

void finder_close(set_finder *finder) {
    for (int kind = 0; kind < ENCLOSURE_KINDS; kind++) {
        evaluator_destroy(finder->evaluators[kind][BY_SCREEN]);
        evaluator_destroy(finder->evaluators[kind][BY_MPFR]);
    }
    formula_binding_release(&finder->binding);
}

void finder_open_outputs(const set_finder *finder, traversal *outputs) {
    for (int output = 0; output < finder->binding.graph->output_count; output++) {
        cell_view view;
        formula_view_output(&finder->binding, finder->call, output, &view);
        traversal_open(&outputs[output], &view.tensor);
    }
}

evaluator *finder_evaluator(set_finder *finder, enclosure_kind kind, finder_engine engine) {
    evaluator **made = &finder->evaluators[kind][engine];
    if (*made == NULL) {
        step_losses *losses = &finder->losses[kind][engine];
        step_losses_init(losses, &finder->binding, finder->rules, kind, engine == BY_MPFR);
        *made = evaluator_create(&finder->binding, finder->call,
                                 engine == BY_MPFR ? &mpfr_arithmetic : &screen_arithmetic, losses);
    }
    return *made;
}

value_bounds finder_bounds(set_finder *finder, enclosure_kind kind, finder_engine engine, int step, int64_t index) {
    const void *value = evaluator_read(finder_evaluator(finder, kind, engine), step, index, 1).first;
    return engine == BY_MPFR ? mpfr_arithmetic_bounds(&finder->losses[kind][engine], value)
                             : *(const value_bounds *)value;
}

/* Whether all that the bounds hold rounds to one value. */
static bool is_decided(value_bounds bounds, opfuzz_dtype dtype) {
    return bounds.low > bounds.high ||
           (bounds.flags == 0 && number_encode(dtype, bounds.low) == number_encode(dtype, bounds.high));
}

double finder_value(set_finder *finder, int step, int64_t index, opfuzz_dtype dtype) {
    value_bounds bounds = finder_bounds(finder, ENCLOSE_AS_WRITTEN, BY_SCREEN, step, index);
    if (!is_decided(bounds, dtype)) {
        bounds = finder_bounds(finder, ENCLOSE_AS_WRITTEN, BY_MPFR, step, index);
    }
    if (bounds.low > bounds.high || (bounds.flags & IS_OPEN) != 0) {
        return NAN;
    }
    if (bounds.low <= 0 && bounds.high >= 0) {
        return copysign(0, bounds.high);
    }
    return bounds.low == bounds.high ? bounds.low : bounds.low / 2 + bounds.high / 2;
}

output_rule finder_output_rule(const set_finder *finder, int output) {
    const formula_binding *binding = &finder->binding;
    const formula_step *steps = binding->variant->steps;
    output_rule rule = {.step = binding->variant->results[output], .dtype = binding->output_dtypes[output]};
    rule.ulp_dtype = rule.dtype;
    formula_op op = steps[rule.step].op;
    if (op >= STEP_MX_CODES) {
        rule.dtype = OPFUZZ_FLOAT32;
        rule.ulp_dtype = steps[steps[rule.step].args[0]].only_moved ? OPFUZZ_FLOAT32 : binding->dtype;
    }
    bool is_float = number_is_float(rule.dtype);
    if (op >= STEP_MX_CODES || ((op == STEP_ASTYPE || op == STEP_ROUNDED) && is_float && !steps[rule.step].saturates)) {
        rule.step = steps[rule.step].args[0];
    }
    const formula_step *step = &steps[rule.step];
    bool exact = finder->rules->level == ACCURACY_EXACT;
    rule.share = is_float && step->after_function && !exact ? EQUAL_FORMULA_UNITS * UNIT_ROUNDOFF : 0;
    rule.rounds = is_float && (!step->only_moved || op == STEP_ASTYPE || op == STEP_ROUNDED);
    rule.signed_zero = is_float && (exact || step->only_moved);
    return rule;
}

/* A 16-bit result may be rounded directly or through binary32. A float64 that was rounded to odd may be either way. */
static value_bounds round_ends(opfuzz_dtype dtype, value_bounds bounds, bool directly) {
    value_bounds band = number_cast(dtype, bounds);
    if (dtype == OPFUZZ_FLOAT64) {
        band.low = bits_of_double(band.low) & 1 ? nextafter(band.low, -INFINITY) : band.low;
        band.high = bits_of_double(band.high) & 1 ? nextafter(band.high, INFINITY) : band.high;
    } else if (!directly && number_is_float(dtype)) {
        value_bounds twice = number_cast(dtype, number_cast(OPFUZZ_FLOAT32, bounds));
        band = (value_bounds){signed_lesser(band.low, twice.low), signed_greater(band.high, twice.high),
                              band.flags | twice.flags};
    }
    return band;
}

static int rule_of(const output_rule *output, value_bounds bounds, value_bounds band) {
    double min_normal = number_min_normal(output->dtype);
    if ((band.flags & IS_OPEN) != 0 || (band.flags != 0 && band.low == -INFINITY && band.high == INFINITY)) {
        return RULE_OPEN;
    }
    if (min_normal == 0) {
        return RULE_INTEGER;
    }
    if (band.low > band.high) {
        return RULE_NAN;
    }
    if (isinf(band.low) || isinf(band.high)) {
        return isinf(bounds.low) && bounds.low == bounds.high ? RULE_INFINITE : RULE_OVERFLOW;
    }
    if (band.flags != 0) {
        return RULE_MAY_BE_NAN;
    }
    double size = greater(bounds.high, -bounds.low);
    return size == 0 ? RULE_ZERO : size < min_normal ? RULE_UNDERFLOW : RULE_ORDINARY;
}

/* The screen reaches what is within N ulp of every value that it encloses, and MPFR what is within N ulp of any. */
static void add_reach(set_finder *finder, const output_rule *output, int64_t index, finder_engine engine,
                      element_set *set) {
    value_bounds exact = finder_bounds(finder, ENCLOSE_EXACT_VALUES, engine, output->step, index);
    if (!isfinite(exact.low) || !isfinite(exact.high) || (engine == BY_SCREEN && exact.flags != 0)) {
        return;
    }
    double size = engine == BY_MPFR ? greater(exact.high, -exact.low) : greater(greater(exact.low, -exact.high), 0);
    double reach = finder->rules->ulps * number_ulp(output->ulp_dtype, size);
    set->reach_low = greater((engine == BY_MPFR ? exact.low : exact.high) - reach, -DBL_MAX);
    set->reach_high = lesser((engine == BY_MPFR ? exact.high : exact.low) + reach, DBL_MAX);
}

static value_bounds widen_output(const output_rule *output, value_bounds bounds, double absolute) {
    if (bounds.low > bounds.high) {
        return bounds;
    }
    bounds.low *= signbit(bounds.low) ? 1 + output->share : 1 - output->share;
    bounds.high *= signbit(bounds.high) ? 1 - output->share : 1 + output->share;
    if (absolute > 0 && output->rounds) {
        bounds.low -= absolute;
        bounds.high += absolute;
    }
    if (output->ulp_dtype != output->dtype) {
        bounds.low = signed_lesser(bounds.low, number_round(output->ulp_dtype, bounds.low));
        bounds.high = signed_greater(bounds.high, number_round(output->ulp_dtype, bounds.high));
    }
    return bounds;
}

static bool leaves_no_choice(const output_rule *output, value_bounds bounds) {
    return is_decided(bounds, output->dtype) && is_decided(bounds, output->ulp_dtype) &&
           number_cast(output->dtype, bounds).flags == bounds.flags;
}

element_set finder_set(set_finder *finder, const output_rule *output, int64_t index, finder_engine engine) {
    const judging_rules *rules = finder->rules;
    bool exact = rules->level == ACCURACY_EXACT;
    value_bounds bounds =
        finder_bounds(finder, exact ? ENCLOSE_EXACT_VALUES : ENCLOSE_SOUND_KERNELS, engine, output->step, index);
    element_set set = {.band = {INFINITY, -INFINITY, 0}, .reach_low = NAN, .reach_high = NAN};
    bool unproved = exact && engine == BY_SCREEN; /* these bounds lie around MPFR's, and must leave no choice */
    if (unproved && !leaves_no_choice(output, bounds)) {
        return set;
    }
    bounds = widen_output(output, bounds, unproved ? 0 : rules->absolute);
    set.band = round_ends(output->dtype, bounds, exact);
    set.rule = rule_of(output, bounds, set.band);
    if (!output->signed_zero) {
        set.band.low = set.band.low == 0 ? -0.0 : set.band.low;
        set.band.high = set.band.high == 0 ? 0 : set.band.high;
    }
    if (rules->level == ACCURACY_ULP && output->rounds) {
        add_reach(finder, output, index, engine, &set);
    }
    double min_normal = number_min_normal(output->ulp_dtype);
    set.flushed = rules->flush_subnormals && !unproved && min_normal > 0 &&
                  lesser(set.reach_low, bounds.low) < min_normal && greater(set.reach_high, bounds.high) > -min_normal;
    return set;
}

static bool in_order(double a, double b) {
    return a < b || (a == b && (signbit(a) || !signbit(b)));
}

bool element_set_holds(const element_set *set, double value) {
    if (isnan(value)) {
        return set->band.flags != 0;
    }
    return (in_order(set->band.low, value) && in_order(value, set->band.high)) ||
           (value >= set->reach_low && value <= set->reach_high) || (value == 0 && set->flushed);
}

void element_set_list(const element_set *set, const ieee_format *format, double exact, admitted_set *list) {
    admitted_clear(list, exact);
    list->nan = set->band.flags != 0;
    admitted_add_range(list, format, set->band.low, set->band.high);
    if (set->flushed) {
        admitted_add_range(list, format, -0.0, 0);
    }
    if (set->reach_low <= set->reach_high) {
        int32_t low = ieee_ordinal(format, ieee_encode(format, set->reach_low));
        int32_t high = ieee_ordinal(format, ieee_encode(format, set->reach_high));
        double first =
            ieee_decode(format, ieee_at_ordinal(format, low + (ieee_round(format, set->reach_low) < set->reach_low)));
        double last = ieee_decode(
            format, ieee_at_ordinal(format, high - (ieee_round(format, set->reach_high) > set->reach_high)));
        admitted_add_range(list, format, first == 0 ? -0.0 : first, last == 0 ? 0 : last);
    }
}
