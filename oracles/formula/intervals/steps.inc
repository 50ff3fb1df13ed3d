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

static void load(const void *setting, const formula_step *step, opfuzz_dtype dtype, const double *numbers, int count,
                 void *values) {
    const step_losses *losses = use_setting(setting);
    const formula_parameter *parameter = &losses->binding->graph->parameters[step->parameter];
    bool plain = ieee_format_of(dtype) != NULL && losses->flush_below == 0 && !parameter->has_range;
    interval *results = values;
    for (int i = 0; i < count; i++) {
        real number = real_of(numbers[i]);
        results[i] =
            plain && !isnan(numbers[i]) ? between(number, number) : load_with_care(losses, step, dtype, numbers[i]);
    }
}

RULE void map_run(const step_losses *losses, const formula_run *run, const strip *operands, int count,
                  interval *results) {
    double safe = safe_factor(losses, run);
    for (int i = 0; i < count; i++) {
        results[i] = multiply_run(losses, run, safe, operands, i);
    }
}

/* The common runs reach map_run with their powers as constants, so that each gets a loop of its own. */
static void map_any_run(const step_losses *losses, const formula_run *run, const strip *operands, int count,
                        interval *results) {
    static const formula_run square = {1, {{0, 2}}, 2, 0, false};
    static const formula_run two = {2, {{0, 1}, {0, 1}}, 2, 0, false};
    static const formula_run three = {3, {{0, 1}, {0, 1}, {0, 1}}, 3, 0, false};
    static const formula_run quotient = {2, {{0, 1}, {0, -1}}, 2, 1, false};
    bool plain = !run->negated && run->divisions == 0;
    if (plain && run->length == 2 && run->count == 1) {
        map_run(losses, &square, operands, count, results);
    } else if (plain && run->length == 2) {
        map_run(losses, &two, operands, count, results);
    } else if (plain && run->length == 3 && run->count == 3) {
        map_run(losses, &three, operands, count, results);
    } else if (!run->negated && run->divisions == 1 && run->length == 2 && run->count == 2 &&
               run->factors[1].power < 0) {
        map_run(losses, &quotient, operands, count, results);
    } else {
        map_run(losses, run, operands, count, results);
    }
}

static void map_rounding(const step_losses *losses, const formula_step *step, const strip *operands, int count,
                         interval *results) {
    if (step->run.count > 0) {
        map_any_run(losses, &step->run, operands, count, results);
    } else if (step->op == STEP_ADD || step->op == STEP_SUB) {
        bool subtracts = step->op == STEP_SUB;
        for (int i = 0; i < count; i++) {
            interval b = operand_at(&operands[1], i);
            results[i] = add(losses, operand_at(&operands[0], i), subtracts ? negated(b) : b);
        }
    } else if (step->op == STEP_POW) {
        for (int i = 0; i < count; i++) {
            results[i] = general_power(losses, operand_at(&operands[0], i), operand_at(&operands[1], i));
        }
    } else {
        math_function function = (math_function)(step->op - STEP_SQRT);
        for (int i = 0; i < count; i++) {
            results[i] = apply_function(losses, function, operand_at(&operands[0], i));
        }
    }
    for (int i = 0; losses->storage != NULL && i < count; i++) {
        results[i] = in_storage(losses, results[i]);
    }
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
    static const formula_run two = {2, {{0, 1}, {0, 1}}, 2, 0, false};
    const step_losses *losses = use_setting(setting);
    interval *results = values;
    if (step->op == STEP_MATMUL) {
        map_any_run(losses, &two, operands, count, results);
    } else if (step->op <= STEP_POW) {
        map_rounding(losses, step, operands, count, results);
    } else {
        for (int i = 0; i < count; i++) {
            results[i] = exact_step(losses, step, operands, i);
        }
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
