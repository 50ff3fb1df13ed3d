/* What follows from a variant's steps alone: dtypes, runs of factors, and what feeds what. */
#include "oracles/formula/read/reader.h"

#include <math.h>
#include <stdlib.h>

/* A longer run is cut into several. */
enum { LONGEST_RUN = 64 };

static bool add_factor(formula_run *run, int step, int power) {
    int i = 0;
    while (i < run->count && (run->factors[i].step != step || (run->factors[i].power < 0) != (power < 0))) {
        i++;
    }
    if (i == FORMULA_MAX_FACTORS) {
        return false;
    }
    run->count += i == run->count;
    run->factors[i] = (formula_factor){step, run->factors[i].power + power};
    run->length += abs(power);
    return run->length <= LONGEST_RUN;
}

/* Multiplies a run by a power of a step, or by the same power of each of that step's own factors. */
static bool join(const formula_step *steps, formula_run *run, int step, int power, bool multiply_out) {
    int inner = step;
    bool negated = false;
    for (; steps[inner].op == STEP_NEG; inner = steps[inner].args[0]) {
        negated = !negated;
    }
    const formula_run *other = &steps[inner].run;
    if (!multiply_out || other->count == 0) {
        return add_factor(run, step, power);
    }
    run->negated ^= (negated != other->negated) && power % 2 != 0;
    run->divisions += other->divisions * abs(power);
    bool fits = true;
    for (int i = 0; fits && i < other->count; i++) {
        fits = add_factor(run, other->factors[i].step, other->factors[i].power * power);
    }
    return fits;
}

/* The exponent of a power that is a run of factors, or 0. */
static int whole_exponent(const formula_step *exponent) {
    double value = exponent->op == STEP_CONSTANT && exponent->rank == 0 ? exponent->values[0] : 0;
    return fabs(value) < LONGEST_RUN && value == floor(value) ? (int)value : 0;
}

static bool make_run(const formula_step *steps, formula_step *step, bool multiply_out) {
    formula_run *run = &step->run;
    *run = (formula_run){0};
    if (step->op == STEP_POW) {
        int power = whole_exponent(&steps[step->args[1]]);
        run->length = run->divisions = power < 0; /* x ** -p is 1 / x ** p */
        return power == 0 || join(steps, run, step->args[0], power, multiply_out);
    }
    run->divisions = step->op == STEP_DIV;
    return join(steps, run, step->args[0], 1, multiply_out) &&
           join(steps, run, step->args[1], step->op == STEP_DIV ? -1 : 1, multiply_out);
}

static opfuzz_dtype dtype_as_output(const formula_step *steps, const formula_step *step) {
    if (formula_op_is_move(step->op)) {
        opfuzz_dtype dtype = steps[step->args[0]].dtype;
        for (int i = 1; i < step->arg_count; i++) {
            dtype = steps[step->args[i]].dtype == dtype ? dtype : FORMULA_CALL_DTYPE;
        }
        return dtype;
    }
    switch (step->op) {
    case STEP_ASTYPE:
    case STEP_ROUNDED:
        return step->dtype;
    case STEP_ARGMAX:
    case STEP_ARGMIN:
        return OPFUZZ_INT64;
    case STEP_MX_CODES:
        return step->code_dtype;
    case STEP_MX_SCALES:
        return OPFUZZ_FLOAT8_E8M0;
    default:
        return formula_op_is_logical(step->op) ? OPFUZZ_BOOL : FORMULA_CALL_DTYPE;
    }
}

/* Whatever error its operands have, such a step gives a whole number. */
static bool gives_whole_numbers(formula_op op) {
    return formula_op_is_logical(op) || op == STEP_SIGN || (op >= STEP_FLOOR && op <= STEP_RINT) || op == STEP_ARGMAX ||
           op == STEP_ARGMIN;
}

static bool rounds(formula_op op) {
    return (op >= STEP_ADD && op <= STEP_POW) || op == STEP_SUM || op == STEP_MEAN || op == STEP_CUMSUM ||
           op == STEP_MATMUL;
}

static void inherit_from_operands(const formula_graph *graph, formula_step *steps, formula_step *step) {
    formula_op op = step->op;
    if ((op == STEP_MUL || op == STEP_DIV || op == STEP_POW) && !make_run(steps, step, true)) {
        make_run(steps, step, false);
    }
    step->dtype = dtype_as_output(steps, step);
    step->batched = op == STEP_PARAMETER && graph->parameters[step->parameter].batch;
    step->only_moved = op == STEP_PARAMETER || op == STEP_CONSTANT || formula_op_is_move(op);
    step->after_function =
        step->run.count > 0 ? step->run.divisions > 0 : formula_op_is_function(op) || op == STEP_MEAN;
    for (int i = 0; i < step->arg_count; i++) {
        const formula_step *operand = &steps[step->args[i]];
        step->batched |= operand->batched;
        step->only_moved &= operand->only_moved;
        step->after_function |= operand->after_function && !gives_whole_numbers(op);
    }
}

void derive_step_traits(const formula_graph *graph, formula_variant *variant) {
    formula_step *steps = variant->steps;
    for (int i = 0; i < variant->step_count; i++) {
        inherit_from_operands(graph, steps, &steps[i]);
    }
    for (int i = 0; i < graph->output_count; i++) {
        steps[variant->results[i]].used = true;
    }
    for (int i = variant->step_count - 1; i >= 0; i--) {
        const formula_step *step = &steps[i];
        bool passes_on = step->feeds_rounding && !formula_op_is_logical(step->op);
        for (int j = 0; step->used && j < step->arg_count; j++) {
            steps[step->args[j]].used = true;
            steps[step->args[j]].feeds_rounding |= passes_on || rounds(step->op);
        }
    }
}
