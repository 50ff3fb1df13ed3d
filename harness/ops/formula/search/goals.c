#include "harness/ops/formula/search/goals.h"

#include "harness/case/scalar.h"
#include "harness/search/pick.h"

#include <float.h>

/* Where a value, or its square, leaves a format's range or is lost beside 1, and where integers stop being exact. */
static double pick_size(rng *random) {
    static const double limits[] = {FLT_MAX, FLT_MAX, FLT_MIN,  FLT_MIN, 0x1p-149, 0x1p-150, 65504,   65520,
                                    0x1p-14, 0x1p-24, 0x1p-24,  0x1p-25, 0x1p64,   0x1p-63,  0x1p-75, 256,
                                    0x1p-7,  0x1p-12, 0x1p-127, 0x1p126, 0x1p23,   0x1p24,   0x1p31,  1};
    if (pick_percent(random, 70)) {
        return PICK(random, limits);
    }
    return ldexp(1, (int)(pick_sign(random) * (pick_spread(random, 1, 128) - 1)));
}

/* Where a function changes method, saturates, or overflows in a usual way of writing it. */
static double pick_argument(formula_op op, rng *random) {
    static const double factors[] = {1, G_SQRT2, G_SQRT2, 1.5, 4.0 / 3};
    double sign = pick_sign(random);
    if (pick_percent(random, 25)) {
        int digits = (int)pick_spread(random, 1, 32);
        return sign * (pick_percent(random, 70) ? ldexp(1, -digits) : pow(10, -(digits % 9)));
    }
    double seam = ldexp(PICK(random, factors), (int)sign * ((int)pick_spread(random, 1, 128) - 1));
    double logarithm = log(pick_size(random));
    switch (op) {
    case STEP_SIN:
    case STEP_COS:
        return sign * G_PI_4 * (double)pick_spread(random, 1, INT64_C(1) << 30);
    case STEP_LOG1P:
        return pick_percent(random, 15) ? -1 : seam - 1;
    case STEP_EXP:
    case STEP_EXPM1:
    case STEP_SIGMOID:
    case STEP_TANH:
        logarithm = pick_percent(random, 25) ? G_LN2 / 2 * (double)pick_spread(random, 1, 256) : logarithm;
        return sign * logarithm / (op == STEP_TANH ? (double)pick_between(random, 1, 2) : 1);
    case STEP_EXP2:
        return sign * rint(2 * logarithm / G_LN2 + random_fraction(random)) / 2;
    case STEP_ERF:
    case STEP_ERFC:
        return sign * (pick_percent(random, 50) ? sqrt(fabs(logarithm)) : 6 * random_fraction(random));
    default:
        return pick_percent(random, 20) ? 0 : seam;
    }
}

/* Halfway between the value's neighbours in a dtype. */
static double tie_near(double value, opfuzz_dtype dtype) {
    uint64_t bits = scalar_from_double(dtype, value);
    return scalar_to_double(dtype, scalar_step(dtype, bits, 0)) / 2 +
           scalar_to_double(dtype, scalar_step(dtype, bits, 1)) / 2;
}

/* The element of an operand that an element-wise step reads. */
static int64_t operand_index_at(const formula_binding *binding, int step, int arg, int64_t index) {
    const oracle_shape *shape = &binding->steps[arg].shape;
    return oracle_source_index(&(opfuzz_tensor){.rank = shape->rank, .shape = shape->extents},
                               &binding->steps[step].shape, index);
}

static double value_at(cell_sample *sample, int step, int64_t index) {
    double value = 0;
    formula_probe_step(sample->values.probe, 0, step, index, 1, &value);
    return value;
}

static void move_to_operand(const formula_binding *binding, step_goal *goal) {
    int arg = binding->variant->steps[goal->step].args[0];
    goal->index = operand_index_at(binding, goal->step, arg, goal->index);
    goal->step = arg;
}

/* The goal that is particular to a kind of step. False if it has none. */
static bool pick_own_goal(cell_sample *sample, rng *random, step_goal *goal) {
    const formula_binding *binding = sample->binding;
    const formula_step *step = &binding->variant->steps[goal->step];
    formula_op op = step->op;
    if ((op >= STEP_LT && op <= STEP_NE) || op == STEP_MAXIMUM || op == STEP_MINIMUM) {
        goal->rival = step->args[1];
        goal->rival_index = operand_index_at(binding, goal->step, goal->rival, goal->index);
        move_to_operand(binding, goal);
    } else if (op >= STEP_MAX && op <= STEP_ARGMIN) {
        goal->step = goal->rival = step->args[0];
        goal->index = random_below(random, binding->steps[goal->step].size);
        goal->rival_index = random_below(random, binding->steps[goal->step].size);
    } else if (formula_op_is_function(op)) {
        goal->value = pick_argument(op, random);
        move_to_operand(binding, goal);
    } else if (op >= STEP_FLOOR && op <= STEP_ROUNDED) {
        move_to_operand(binding, goal);
        double now = value_at(sample, goal->step, goal->index);
        opfuzz_dtype dtype = step->dtype == FORMULA_CALL_DTYPE ? binding->dtype : step->dtype;
        goal->value = op >= STEP_ASTYPE ? tie_near(now, dtype) : rint(2 * now) / 2;
    } else {
        /* Zero: a sum cancels, or a sign turns. */
        return op == STEP_ADD || op == STEP_SUB || op == STEP_ABS || op == STEP_SIGN || op == STEP_SUM ||
               op == STEP_MEAN || op == STEP_CUMSUM || op == STEP_MATMUL;
    }
    return true;
}

bool goal_pick(cell_sample *sample, rng *random, step_goal *goal) {
    const formula_binding *binding = sample->binding;
    const formula_variant *variant = binding->variant;
    int number = pick_percent(random, 15) ? variant->results[random_below(random, binding->graph->output_count)]
                                          : (int)random_below(random, variant->step_count);
    const formula_step *step = &variant->steps[number];
    bool quantised = step->op == STEP_MX_CODES || step->op == STEP_MX_SCALES;
    number = quantised ? step->args[0] : number;
    if (!step->used || step->op <= STEP_IOTA || formula_op_is_move(step->op) || binding->steps[number].size == 0) {
        return false;
    }
    *goal = (step_goal){.step = number, .index = random_below(random, binding->steps[number].size), .rival = -1};
    if (quantised) {
        /* A tie between codes, under any scale, has a few leading bits. */
        int unit = (int)CLAMP(logb(value_at(sample, number, goal->index)), -140, 127) - 4;
        goal->value = ldexp((double)pick_between(random, 16, 32), unit);
        goal->by_size = true;
        return true;
    }
    bool has_size = !formula_op_is_logical(step->op) && step->op != STEP_ARGMAX && step->op != STEP_ARGMIN;
    if ((!has_size || pick_percent(random, 55)) && pick_own_goal(sample, random, goal)) {
        return true;
    }
    goal->by_size = pick_percent(random, 85);
    goal->value = goal->by_size ? pick_size(random) : tie_near(value_at(sample, number, goal->index), binding->dtype);
    return has_size;
}

double goal_excess(cell_sample *sample, const step_goal *goal) {
    formula_probe_reset(sample->values.probe, &(probe_setting){0});
    double value = value_at(sample, goal->step, goal->index);
    return (goal->by_size ? fabs(value) : value) -
           (goal->rival >= 0 ? value_at(sample, goal->rival, goal->rival_index) : goal->value);
}
