/* The rules in MPFR, rounded outward. A real holds its own digits, so that it can be copied and passed by value. */
#include "oracles/formula/intervals/intervals.h"

#include <float.h>
#include <mpfr.h>
#include <stdlib.h>

#define RULE static
#define RARE_RULE static

enum { ROUNDS_OUTWARD = true, LIMBS = 5 };
_Static_assert(GMP_NUMB_BITS == 64, "real_odd reads 64 digits from a limb");

typedef enum { DOWN = MPFR_RNDD, UP = MPFR_RNDU } direction;

typedef struct {
    mp_limb_t limbs[LIMBS];
    int32_t exponent;
    int32_t kind; /* as mpfr_custom_get_kind gives it, with the sign */
} real;

typedef struct {
    real low;
    real high;
    uint64_t flags;
} interval;

/* Of every real in the evaluator that is at work. A multiple of 64. */
static _Thread_local int precision;

static const step_losses *use_setting(const void *setting) {
    const step_losses *losses = setting;
    precision = losses->precision;
    return losses;
}

/* Makes `view` an MPFR variable with the real's digits. */
static mpfr_ptr opened(mpfr_ptr view, real *a) {
    (mpfr_custom_init_set)(view, a->kind, a->exponent, precision, a->limbs);
    return view;
}

#define VIEW(a) opened((mpfr_t){{0}}, &(a))

/* Completes a real whose digits were written through `view`. */
static real closed(mpfr_srcptr view, const real *a) {
    real result = mpfr_regular_p(view) ? *a : (real){0};
    result.exponent = mpfr_regular_p(view) ? (int32_t)mpfr_get_exp(view) : 0;
    result.kind = (mpfr_custom_get_kind)(view);
    return result;
}

static real real_of(double value) {
    real result = {0};
    mpfr_ptr view = VIEW(result);
    mpfr_set_d(view, value, MPFR_RNDN);
    return closed(view, &result);
}

/* Past the range of doubles it is the least or the greatest of them, and never zero or infinite. */
static double real_odd(real a) {
    if (abs(a.kind) != MPFR_REGULAR_KIND) {
        return mpfr_get_d(VIEW(a), MPFR_RNDN);
    }
    if (a.exponent < DBL_MIN_EXP || a.exponent > DBL_MAX_EXP) {
        return copysign(a.exponent < 0 ? DBL_TRUE_MIN : DBL_MAX, a.kind);
    }
    int top = precision / 64 - 1;
    uint64_t rest = a.limbs[top] & 0x7ff;
    for (int i = 0; i < top; i++) {
        rest |= a.limbs[i];
    }
    uint64_t fields = ((uint64_t)(a.exponent + 1021) << 52) + (a.limbs[top] >> 11);
    return copysign(double_of_bits(fields | (rest != 0)), a.kind);
}

static real real_negate(real a) {
    a.kind = -a.kind;
    return a;
}

static real real_abs(real a) {
    a.kind = abs(a.kind);
    return a;
}

static bool real_is_negative(real a) {
    return a.kind < 0;
}

static bool real_less(real a, real b) {
    return mpfr_less_p(VIEW(a), VIEW(b));
}

static real real_min(real a, real b) {
    return (real_is_negative(a) != real_is_negative(b) ? real_is_negative(a) : real_less(a, b)) ? a : b;
}

static real real_max(real a, real b) {
    return real_negate(real_min(real_negate(a), real_negate(b)));
}

static real unary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), real a, mpfr_rnd_t toward) {
    real result = {0};
    mpfr_ptr view = VIEW(result);
    function(view, VIEW(a), toward);
    return closed(view, &result);
}

static real binary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), real a, real b, direction toward) {
    real result = {0};
    mpfr_ptr view = VIEW(result);
    function(view, VIEW(a), VIEW(b), (mpfr_rnd_t)toward);
    return closed(view, &result);
}

/* x - x is +0, as when rounding to nearest. */
static real real_add(real a, real b, direction toward) {
    real sum = binary(mpfr_add, a, b, toward);
    return sum.kind == -MPFR_ZERO_KIND && real_is_negative(a) != real_is_negative(b) ? real_abs(sum) : sum;
}

static real real_multiply(real a, real b, direction toward) {
    return binary(mpfr_mul, a, b, toward);
}

static real real_scale(real a, double factor, direction toward) {
    return factor == 1 ? a : real_multiply(a, real_of(factor), toward);
}

static real real_divide(real a, real b, direction toward) {
    return binary(mpfr_div, a, b, toward);
}

static real real_power(real a, real b, direction toward) {
    return binary(mpfr_pow, a, b, toward);
}

static real real_function(math_function function, real a, direction toward) {
    static int (*const functions[MATH_FUNCTIONS])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {
        [MATH_SQRT] = mpfr_sqrt,   [MATH_RSQRT] = mpfr_rec_sqrt, [MATH_EXP] = mpfr_exp,   [MATH_EXP2] = mpfr_exp2,
        [MATH_EXPM1] = mpfr_expm1, [MATH_LOG] = mpfr_log,        [MATH_LOG2] = mpfr_log2, [MATH_LOG1P] = mpfr_log1p,
        [MATH_TANH] = mpfr_tanh,   [MATH_ERF] = mpfr_erf,        [MATH_ERFC] = mpfr_erfc, [MATH_SIN] = mpfr_sin,
        [MATH_COS] = mpfr_cos,
    };
    if (function != MATH_SIGMOID) {
        return unary(functions[function], a, (mpfr_rnd_t)toward);
    }
    direction away = toward == UP ? DOWN : UP;
    return real_divide(real_of(1), real_add(real_of(1), unary(mpfr_exp, real_negate(a), (mpfr_rnd_t)away), away),
                       toward);
}

static real real_whole(formula_op op, real a) {
    return unary(mpfr_rint, a, op == STEP_FLOOR ? MPFR_RNDD : op == STEP_CEIL ? MPFR_RNDU : MPFR_RNDN);
}

/* (1 + unit)^count - 1. */
static real real_growth(double unit, int64_t count) {
    real base = real_add(real_of(1), real_of(unit), UP);
    return real_add(real_power(base, real_of((double)count), UP), real_of(-1), UP);
}

#include "oracles/formula/intervals/steps.inc"

const arithmetic mpfr_arithmetic = {
    .value_size = sizeof(interval),
    .total_size = sizeof(interval_total),
    .joins_runs = true,
    .slow = true,
    .load = load,
    .map = map,
    .begin = begin,
    .add = add_terms,
    .finish = finish,
};

value_bounds mpfr_arithmetic_bounds(const step_losses *losses, const void *value) {
    use_setting(losses);
    return bounds_of(*(const interval *)value);
}
