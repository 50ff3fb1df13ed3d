/* The rules in binary64, rounded to nearest. */
#include "oracles/formula/intervals/intervals.h"
#include "oracles/formula/plain_functions.h"

#include <float.h>
#include <stdlib.h>

#define RULE LANEWISE
#define RARE_RULE static __attribute__((noinline))

enum { ROUNDS_OUTWARD = false };
typedef enum { DOWN, UP } direction;
typedef double real;
typedef value_bounds interval;

RULE const step_losses *use_setting(const void *setting) {
    return setting;
}

#define real_of(a) ((double)(a))
#define real_odd(a) (a)
#define real_negate(a) (-(a))
#define real_abs(a) fabs(a)
#define real_is_negative(a) ((int64_t)bits_of_double(a) < 0)
#define real_less(a, b) ((a) < (b))
#define real_min(a, b) signed_lesser(a, b)
#define real_max(a, b) signed_greater(a, b)
#define real_add(a, b, toward) ((void)(toward), (a) + (b))
#define real_multiply(a, b, toward) ((void)(toward), (a) * (b))
#define real_scale(a, factor, toward) ((void)(toward), (a) * (factor))
#define real_divide(a, b, toward) ((void)(toward), (a) / (b))
#define real_power(a, b, toward) ((void)(toward), pow(a, b))
#define real_function(function, a, toward) ((void)(toward), plain_function(function, a))
#define real_whole(op, a) plain_whole(op, a)

/* (1 + unit)^count - 1. The series is cut where the rest is under 2^-26 of it. */
RULE real real_growth(double unit, int64_t count) {
    double first = (double)count * unit;
    return first < 0x1p-12 ? first * (1 + (first - unit) / 2) : lesser(expm1((double)count * log1p(unit)), DBL_MAX);
}

#include "oracles/formula/intervals/steps.inc"

#include "oracles/formula/intervals/screen_lanes.inc"

const arithmetic screen_arithmetic = {
    .value_size = sizeof(interval),
    .total_size = sizeof(interval_total),
    .joins_runs = true,
    .load = load_by_lanes,
    .map = map_by_lanes,
    .begin = begin,
    .add = add_terms,
    .add_to_each = add_to_each,
    .finish = finish,
};
