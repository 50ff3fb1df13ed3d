/* The members of an arithmetic: each step's rule, applied to strips. */
#include "oracles/formula/intervals/rounding.inc"

#include "oracles/formula/intervals/exact_steps.inc"
#include "oracles/formula/intervals/factors.inc"
#include "oracles/formula/intervals/functions.inc"
#include "oracles/formula/intervals/totals.inc"

RARE_RULE interval load_with_care(const step_losses *losses, const formula_step *step, opfuzz_dtype dtype,
                                  double number) {
    const formula_parameter *parameter = &losses->binding->graph->parameters[step->parameter];
    bool has_domain = step->op == STEP_PARAMETER && parameter->kind == PARAMETER_TENSOR && parameter->has_range;
    if (has_domain && !(number >= parameter->low && number <= parameter->high)) {
        return of_bounds(OPEN_BOUNDS);
    }
    if (isnan(number)) {
        return of_bounds(ONLY_NAN_BOUNDS);
    }
    interval value = between(real_of(number), real_of(number));
    if (dtype == OPFUZZ_INT64 && fabs(number) >= 0x1p53) {
        value = between(real_of(nextafter(number, -INFINITY)), real_of(nextafter(number, INFINITY)));
    }
    bool constant = step->op == STEP_CONSTANT;
    if (losses->kind == ENCLOSE_SOUND_KERNELS && (step->feeds_rounding || (constant && number != floor(number)))) {
        value = rounded_or_not(value, OPFUZZ_FLOAT32);
    }
    if (losses->flush_below > 0 && number_is_float(dtype)) {
        value = flush_below(value, greater(number_min_normal(dtype), losses->flush_below));
    }
    return constant ? stored(losses, value) : value;
}

RULE bool loads_plainly(const step_losses *losses, const formula_step *step, opfuzz_dtype dtype) {
    return ieee_format_of(dtype) != NULL && losses->flush_below == 0 &&
           !losses->binding->graph->parameters[step->parameter].has_range;
}

static void load(const void *setting, const formula_step *step, opfuzz_dtype dtype, const double *numbers, int count,
                 void *values) {
    const step_losses *losses = use_setting(setting);
    bool plain = loads_plainly(losses, step, dtype);
    interval *results = values;
    for (int i = 0; i < count; i++) {
        real number = real_of(numbers[i]);
        results[i] =
            plain && !isnan(numbers[i]) ? between(number, number) : load_with_care(losses, step, dtype, numbers[i]);
    }
}

/* NULL unless the step multiplies or divides. */
RULE const formula_run *run_of(const formula_step *step) {
    static const formula_run two_factors = {2, {{0, 1}, {0, 1}}, 2, 0, false};
    return step->op == STEP_MATMUL ? &two_factors : step->run.count > 0 ? &step->run : NULL;
}

RARE_RULE interval rounding_step(const step_losses *losses, const formula_step *step, const strip *operands, int i) {
    if (run_of(step) != NULL) {
        return multiply_run(losses, run_of(step), operands, i);
    }
    interval a = operand_at(&operands[0], i);
    interval b = operand_at(&operands[step->arg_count - 1], i);
    if (step->op == STEP_ADD || step->op == STEP_SUB) {
        return add(losses, a, step->op == STEP_SUB ? negated(b) : b);
    }
    return step->op == STEP_POW ? general_power(losses, a, b)
                                : apply_function(losses, (math_function)(step->op - STEP_SQRT), a);
}

RULE interval exact_step(const step_losses *losses, const formula_step *step, const strip *operands, int i) {
    interval a = operand_at(&operands[0], i);
    interval b = operand_at(&operands[step->arg_count - 1], i);
    switch (step->op) {
    case STEP_NEG:
        return negated(a);
    case STEP_MAXIMUM:
        return larger(a, b);
    case STEP_MINIMUM:
        return negated(larger(negated(a), negated(b)));
    case STEP_WHERE:
        return select_by(a, operand_at(&operands[1], i), b);
    case STEP_ASTYPE:
    case STEP_ROUNDED:
        return cast(losses, step, a);
    case STEP_EITHER:
        return either(losses, step, operands, i);
    default:
        return step->op <= STEP_NOT ? logic(step->op, a, b) : unary_exact(step->op, a);
    }
}

static void map(const void *setting, const formula_step *step, const strip *operands, int count, void *values) {
    const step_losses *losses = use_setting(setting);
    interval *results = values;
    for (int i = 0; i < count; i++) {
        results[i] = step->op == STEP_MATMUL ? rounding_step(losses, step, operands, i)
                     : step->op <= STEP_POW  ? stored(losses, rounding_step(losses, step, operands, i))
                                             : exact_step(losses, step, operands, i);
    }
}

/* A kernel may start a sum from +0 or from its first term. */
static void begin(const void *setting, const formula_step *step, void *total) {
    (void)step;
    use_setting(setting);
    *(interval_total *)total = (interval_total){.value = between(real_of(-0.0), real_of(0)), .size = real_of(0)};
}

static void add_terms(const void *setting, const formula_step *step, void *state, strip terms, int64_t position,
                      int64_t length) {
    (void)length;
    use_setting(setting);
    interval_total total = *(interval_total *)state;
    int repeats = terms.stride == 0 ? terms.count : 1;
    bool smallest = step->op == STEP_MIN || step->op == STEP_ARGMIN;
    if (step->op == STEP_MAX || step->op == STEP_MIN) {
        for (int i = 0; i < terms.count; i += repeats) {
            interval term = smallest ? negated(operand_at(&terms, i)) : operand_at(&terms, i);
            total.value = position + i == 0 ? term : larger(total.value, term);
        }
    } else if (step->op == STEP_ARGMAX || step->op == STEP_ARGMIN) {
        for (int i = 0; i < terms.count; i += repeats) {
            add_candidate(&total, smallest ? negated(operand_at(&terms, i)) : operand_at(&terms, i), position + i,
                          repeats);
        }
    } else {
        for (int i = 0; i < terms.count; i += repeats) {
            add_term(&total, operand_at(&terms, i), repeats);
        }
    }
    *(interval_total *)state = total;
}

static void finish(const void *setting, const formula_step *step, const void *state, int64_t length, void *value) {
    const step_losses *losses = use_setting(setting);
    const interval_total *total = state;
    interval *result = value;
    if (step->op == STEP_MAX || step->op == STEP_MIN) {
        *result = step->op == STEP_MIN ? negated(total->value) : total->value;
    } else if (step->op == STEP_ARGMAX || step->op == STEP_ARGMIN) {
        bool open = total->terms != 0;
        *result = of_bounds(open ? OPEN_BOUNDS : (value_bounds){(double)total->first, (double)total->last, 0});
    } else if (step->op == STEP_MEAN) {
        *result = stored(losses, finish_mean(losses, total, length));
    } else {
        *result = stored(losses, flush_below(finish_sum(losses, total, false), losses->flush_below));
    }
}
