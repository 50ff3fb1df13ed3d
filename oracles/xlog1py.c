/* Xlog1py: z = x ln(1 + y), and +0 wherever x is zero. The fp32 band is 6u each way: 4u for a careful log1p, u for
 * the product, and u to spare. */
#include "oracles/core/elementary.h"
#include "oracles/core/pointwise.h"
#include "oracles/core/shapes.h"

#define BAND (6 * UNIT_ROUNDOFF)

/* The rows of the special-value table. The first that fits applies. */
enum {
    ZERO_X_NAN_Y,
    ZERO_X,
    NAN_X,
    DOMAIN,
    POLE,
    INFINITE_Y,
    INFINITE_X_ZERO_Y,
    INFINITE_X,
    ZERO_Y,
    ORDINARY,
    RULE_COUNT
};

static const char *const rule_names[RULE_COUNT] = {
    "zero-x-nan-y",      "zero-x",     "nan-x",  "domain",   "pole", "infinite-y",
    "infinite-x-zero-y", "infinite-x", "zero-y", "ordinary",
};

static const char *const reasons[RULE_COUNT] = {
    [ZERO_X_NAN_Y] = "x is zero, so z is +0 even though y is NaN",
    [ZERO_X] = "x is zero, so z is +0 whatever y is",
    [NAN_X] = "x is NaN, so z is NaN",
    [DOMAIN] = "y is NaN or below -1, so z is NaN",
    [POLE] = "y is -1, so z is the infinity of the sign opposite to x",
    [INFINITE_Y] = "y is +Inf, so z is the infinity of the sign of x",
    [INFINITE_X_ZERO_Y] = "x is infinite and y is zero, so z is NaN",
    [INFINITE_X] = "x is infinite, so z is the infinity of the sign of x * y",
    [ZERO_Y] = "y is zero, so z is the zero of the sign of x * y",
    [ORDINARY] = "z is x * ln(1 + y)",
};

static real_bounds decide_bounds(calculator *calc, const ieee_format *format, const judging_rules *rules, double x,
                                 double y) {
    double sign = same_sign(x, y) ? 1 : -1;
    if (x == 0) {
        return bounds_of_special(0);
    }
    if (isnan(x) || isnan(y) || y < -1 || (isinf(x) && y == 0)) {
        return bounds_of_special(NAN);
    }
    if (y == -1 || isinf(y) || isinf(x)) {
        return bounds_of_special(sign * INFINITY);
    }
    if (y == 0) {
        return bounds_of_special(sign * 0.0);
    }
    const interval *logarithm = interval_log1p(calc, y);
    const interval *size =
        interval_multiply(calc, interval_of(calc, fabs(x)), y < 0 ? interval_negate(calc, logarithm) : logarithm);
    real_bounds bounds = bounds_of_interval(calc, format, rules, sign < 0 ? interval_negate(calc, size) : size);
    if (rules->level != ACCURACY_EXACT) {
        double near = sign * interval_settle(calc, interval_multiply(calc, size, interval_of(calc, 1 - BAND)));
        double far = sign * interval_settle(calc, interval_multiply(calc, size, interval_of(calc, 1 + BAND)));
        bounds.band_low = lesser(near, far);
        bounds.band_high = greater(near, far);
    }
    return bounds;
}

VECTORISED static void take_logarithms(pointwise_piece *piece) {
    for (int i = 0; i < piece->count; i++) {
        piece->estimate[i] = screen_log1p(piece->y[i]);
    }
}

/* Turns logarithms into results. Once the logarithm has its special values, the product gives the table's rows. */
VECTORISED static void apply_xlog1py_table(pointwise_piece *piece) {
    for (int i = 0; i < piece->count; i++) {
        double x = piece->x[i];
        double y = piece->y[i];
        double logarithm = piece->estimate[i];
        logarithm = ((y == 0) | (y == INFINITY)) ? y : logarithm;
        logarithm = y == -1 ? -INFINITY : logarithm;
        logarithm = y >= -1 ? logarithm : NAN;
        piece->estimate[i] = x == 0 ? 0 : x * logarithm;

        double rule = y == 0 ? ZERO_Y : ORDINARY;
        rule = fabs(x) == INFINITY ? (y == 0 ? INFINITE_X_ZERO_Y : INFINITE_X) : rule;
        rule = y == INFINITY ? INFINITE_Y : rule;
        rule = y == -1 ? POLE : rule;
        rule = y >= -1 ? rule : DOMAIN;
        rule = x != x ? NAN_X : rule;
        rule = x == 0 ? (y != y ? ZERO_X_NAN_Y : ZERO_X) : rule;
        piece->rule[i] = (int32_t)rule;
    }
}

static void estimate_piece(oracle_workspace *workspace, pointwise_piece *piece) {
    if (piece->y_dtype == OPFUZZ_FLOAT32) {
        take_logarithms(piece);
    } else {
        workspace_look_up(workspace, TABLE_LOG1P, piece->y_dtype, piece->y_bits, piece->count, piece->estimate);
    }
    apply_xlog1py_table(piece);
}

static const pointwise_operator xlog1py = {
    .kind = SCREEN_XLOG1PY,
    .band = BAND,
    .estimate_error = SCREEN_ERROR,
    .rounded_rules = 1U << ORDINARY,
    .reasons = reasons,
    .band_in_words = "before the last rounding it may be off by 6 * 2^-24 of its size",
    .estimate = estimate_piece,
    .bounds = decide_bounds,
};

static opfuzz_status validate(const op_call *call, const char **why) {
    const opfuzz_tensor *tensors[] = {call->inputs[0], call->inputs[1], call->outputs[0]};
    opfuzz_status status = oracle_check_tensors(tensors, 3, why);
    if (status != OPFUZZ_OK) {
        return status;
    }
    if (ieee_format_of(tensors[0]->dtype) == NULL || ieee_format_of(tensors[1]->dtype) == NULL) {
        return oracle_refuse(why, "x and y must each be float32, float16 or bfloat16");
    }
    if (tensors[2]->dtype != tensors[0]->dtype) {
        return oracle_refuse(why, "z must have the dtype of x");
    }
    oracle_shape shape;
    if (!oracle_broadcast(tensors, 2, &shape)) {
        return oracle_refuse(why, "x and y do not broadcast");
    }
    return oracle_has_shape(tensors[2], &shape) ? OPFUZZ_OK : oracle_refuse(why, "z must have the broadcast shape");
}

static int64_t specified(const op_call *call, int output) {
    return oracle_elements(call->outputs[output]);
}

static void compute(oracle_workspace *workspace, const op_call *call) {
    pointwise_compute(&xlog1py, workspace, call);
}

static void judge(oracle_workspace *workspace, const op_call *call, const judging_rules *rules,
                  mismatch_handler on_mismatch, void *context, judging_tally *tally) {
    judge_context session = judge_context_open(workspace, rules, on_mismatch, context, tally);
    pointwise_judge(&xlog1py, &session, call);
}

static void explain(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                    int64_t index, element_explanation *result) {
    (void)output;
    pointwise_explain(&xlog1py, workspace, call, rules, index, result);
}

static void estimate(oracle_workspace *workspace, const op_call *call, int output, element_estimate *estimates) {
    (void)output;
    pointwise_estimate(&xlog1py, workspace, call, estimates);
}

const oracle xlog1py_oracle = {rule_names, RULE_COUNT, validate, specified, compute, judge, explain, estimate};
