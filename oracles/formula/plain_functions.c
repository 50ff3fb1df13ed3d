/* Exponentials and logarithms without branches, so that they vectorise. Below, r = 2^-53 is the error of one rounding.
 */
#include "oracles/formula/plain_functions.h"

#include "oracles/core/elementary.h"

#include <float.h>

#define SHIFTER 0x1.8p52 /* adding it leaves the nearest integer in the low bits */

LANEWISE double nearest_whole(double x) {
    return (x + SHIFTER) - SHIFTER;
}

/* For a whole k from -1022 to 1023. */
LANEWISE double power_of_two(double k) {
    return double_of_bits((bits_of_double(k + SHIFTER) + 1023) << 52);
}

/* e^x - 1 for |x| < 0.3467. Cutting the series after x^13 costs under r, and its roundings under 4 r. */
LANEWISE double small_expm1(double x) {
    double x2 = x * x;
    double x4 = x2 * x2;
    double first = (1.0 / 2 + x * (1.0 / 6)) + x2 * (1.0 / 24 + x * (1.0 / 120));
    double second = (1.0 / 720 + x * (1.0 / 5040)) + x2 * (1.0 / 40320 + x * (1.0 / 362880));
    double third = (1.0 / 3628800 + x * (1.0 / 39916800)) + x2 * (1.0 / 479001600 + x * (1.0 / 6227020800));
    return x + x2 * (first + x4 * (second + x4 * third));
}

/* x - k ln 2. The high part of ln 2 has 32 bits, so its product with k is exact. */
LANEWISE double reduced(double x, double k) {
    return (x - k * 0x1.62e42feep-1) - k * 0x1.a39ef35793c76p-33;
}

/* It lets a NaN through. */
LANEWISE double clamped(double x, double limit) {
    return greater(-limit, lesser(limit, x));
}

/* 2^k e^x, in two factors so that the result may overflow or underflow. */
LANEWISE double scaled_exp(double x, double k) {
    double half = nearest_whole(k / 2);
    return (1 + small_expm1(x)) * power_of_two(half) * power_of_two(k - half);
}

LANEWISE double lane_exp(double x) {
    double k = nearest_whole(clamped(x, 1400) * M_LOG2E);
    return scaled_exp(reduced(clamped(x, 1400), k), k);
}

LANEWISE double lane_exp2(double x) {
    double k = nearest_whole(clamped(x, 2000));
    return scaled_exp((clamped(x, 2000) - k) * M_LN2, k);
}

/* For |x| up to 700. The sum magnifies the error by 3 at most. */
LANEWISE double moderate_expm1(double x) {
    double k = nearest_whole(x * M_LOG2E);
    return copysign(power_of_two(k) * small_expm1(reduced(x, k)) + (power_of_two(k) - 1), x);
}

LANEWISE double lane_expm1(double x) {
    return x > 700 ? lane_exp(x) : moderate_expm1(clamped(x, 700));
}

LANEWISE double lane_tanh(double x) {
    double grown = moderate_expm1(2 * lesser(40, fabs(x)));
    return copysign(grown / (grown + 2), x);
}

/* As screen_log1p. A subnormal is scaled up first. */
LANEWISE double lane_log(double x) {
    double normal = x < DBL_MIN ? x * 0x1p54 : x;
    uint64_t biased_k = (bits_of_double(normal) + (bits_of_double(1) - bits_of_double(M_SQRT1_2))) >> 52;
    double k = double_of_bits(bits_of_double(0x1p52) | biased_k) - (0x1p52 + 1023);
    double f = double_of_bits(bits_of_double(normal) - ((biased_k - 1023) << 52)) - 1;
    double result = screen_log_reduced(x < DBL_MIN ? k - 54 : k, f);
    return ((x > 0) & (x < INFINITY)) ? result : x == 0 ? -INFINITY : x > 0 ? x : NAN;
}

/* The second term makes up for the rounding of 1 + y. */
LANEWISE double lane_log1p(double y) {
    double sum = 1 + y;
    return copysign(lane_log(sum) + (((sum > 0) & (sum < 0x1p53)) ? (y - (sum - 1)) / sum : 0), y);
}

LANEWISE double lane_function(math_function function, double x) {
    return function == MATH_SQRT    ? sqrt(x)
           : function == MATH_RSQRT ? 1 / sqrt(x)
           : function == MATH_EXP   ? lane_exp(x)
           : function == MATH_EXP2  ? lane_exp2(x)
           : function == MATH_EXPM1 ? lane_expm1(x)
           : function == MATH_LOG   ? lane_log(x)
           : function == MATH_LOG2  ? lane_log(x) * M_LOG2E
           : function == MATH_LOG1P ? lane_log1p(x)
           : function == MATH_TANH  ? lane_tanh(x)
                                    : 1 / (1 + lane_exp(-x));
}

LANEWISE void apply_lanes(math_function function, int count, double *values) {
    for (int i = 0; i < count; i++) {
        values[i] = lane_function(function, values[i]);
    }
}

/* Each function reaches apply_lanes as a constant, so that it gets a loop of its own. */
VECTORISED static void apply_all(math_function function, int count, double *values) {
    switch (function) {
#define OWN_LOOP(name)                                                                                                 \
    case name:                                                                                                         \
        apply_lanes(name, count, values);                                                                              \
        break;
        OWN_LOOP(MATH_SQRT)
        OWN_LOOP(MATH_RSQRT)
        OWN_LOOP(MATH_EXP)
        OWN_LOOP(MATH_EXP2)
        OWN_LOOP(MATH_EXPM1)
        OWN_LOOP(MATH_LOG)
        OWN_LOOP(MATH_LOG2)
        OWN_LOOP(MATH_LOG1P)
        OWN_LOOP(MATH_TANH)
        OWN_LOOP(MATH_SIGMOID)
#undef OWN_LOOP
    default:
        for (int i = 0; i < count; i++) {
            values[i] = plain_function(function, values[i]);
        }
    }
}

void plain_function_all(math_function function, int count, double *values) {
    apply_all(function, count, values);
}
