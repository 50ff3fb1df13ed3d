/* The elements of every dtype that a formula can read or write, as doubles. */
#ifndef OPFUZZ_ORACLES_FORMULA_NUMBERS_H
#define OPFUZZ_ORACLES_FORMULA_NUMBERS_H

#include "oracles/core/ieee.h"

/* The values that a step may hold: those from `low` to `high` with -0 below +0, and perhaps NaN. */
typedef struct {
    double low; /* +Inf, with a `high` of -Inf, where there is only NaN */
    double high;
    uint64_t flags;
} value_bounds;

/* Open bounds run from -Inf to +Inf and have both flags. */
enum { MAY_BE_NAN = 1, IS_OPEN = 2 };

#define ONLY_NAN_BOUNDS ((value_bounds){INFINITY, -INFINITY, MAY_BE_NAN})
#define OPEN_BOUNDS ((value_bounds){-INFINITY, INFINITY, MAY_BE_NAN | IS_OPEN})

/* As lesser and greater, with -0 below +0. Neither takes NaN. */
LANEWISE double signed_lesser(double a, double b) {
    return double_of_bits(bits_of_double(lesser(a, b)) | bits_of_double(lesser(b, a)));
}

LANEWISE double signed_greater(double a, double b) {
    return double_of_bits(bits_of_double(greater(a, b)) & bits_of_double(greater(b, a)));
}

bool number_is_float(opfuzz_dtype dtype);

/* Only an int64 can be rounded. */
double number_decode(opfuzz_dtype dtype, uint64_t bits);

/* As a cast: a float is rounded to nearest even, and an integer toward zero. A type without Inf saturates, and one
 * without NaN gives zero for it. */
uint64_t number_encode(opfuzz_dtype dtype, double value);
double number_round(opfuzz_dtype dtype, double value);

/* The spacing of the dtype's values near `value`. */
double number_ulp(opfuzz_dtype dtype, double value);

/* 0 for an integer. */
double number_min_normal(opfuzz_dtype dtype);

/* What a cast may give. Past its range a float8 may saturate or not, and an integer is open. */
value_bounds number_cast(opfuzz_dtype dtype, value_bounds bounds);

/* Rounds to a float8 or float4 type in the given mode. Every number saturates, and NaN stays NaN. */
double number_saturate(opfuzz_dtype dtype, opfuzz_round_mode mode, double value);

#endif
