#include "oracles/formula/numbers.h"

#include "oracles/core/explanation.h"
#include "oracles/swiglu_mx_quant/microscaling.h"

#include <float.h>

enum { FLOAT8_NAN = 0x7f, E5M2_INFINITY = 0x7c };

bool number_is_float(opfuzz_dtype dtype) {
    return ieee_format_of(dtype) != NULL || microscaling_format(dtype) != NULL || dtype == OPFUZZ_FLOAT64;
}

static int integer_width(opfuzz_dtype dtype) {
    return dtype == OPFUZZ_INT64 ? 64 : dtype == OPFUZZ_INT32 ? 32 : dtype == OPFUZZ_INT16 ? 16 : 8;
}

static double least_integer(opfuzz_dtype dtype) {
    return dtype == OPFUZZ_UINT8 ? 0 : -ldexp(1, integer_width(dtype) - 1);
}

static double first_integer_beyond(opfuzz_dtype dtype) {
    return least_integer(dtype) + ldexp(1, integer_width(dtype));
}

double number_decode(opfuzz_dtype dtype, uint64_t bits) {
    const code_format *format = microscaling_format(dtype);
    if (format == NULL) {
        return explanation_value(dtype, bits);
    }
    uint64_t fields = bits & (format->sign - 1);
    int exponent = (int)(fields >> format->fraction_bits);
    double fraction = ldexp((double)(fields & ((1U << format->fraction_bits) - 1)), -format->fraction_bits);
    double magnitude = format->min_normal * (exponent == 0 ? fraction : ldexp(1 + fraction, exponent - 1));
    if (magnitude > format->largest) {
        magnitude = dtype == OPFUZZ_FLOAT8_E5M2 && fields == E5M2_INFINITY ? INFINITY : NAN;
    }
    return bits & format->sign ? -magnitude : magnitude;
}

/* Whether a float8 that does not saturate leaves its finite values. */
static bool overflows_float8(opfuzz_dtype dtype, double value) {
    double largest = microscaling_format(dtype)->largest;
    return fabs(value) >= largest + number_ulp(dtype, largest) / 2;
}

static uint64_t encode_small_float(opfuzz_dtype dtype, double value) {
    const code_format *format = microscaling_format(dtype);
    if (isnan(value)) {
        return format->sign > FLOAT8_NAN ? FLOAT8_NAN : 0;
    }
    if (dtype == OPFUZZ_FLOAT8_E5M2 && overflows_float8(dtype, value)) {
        return (signbit(value) ? format->sign : 0) | E5M2_INFINITY;
    }
    return microscaling_code(&(quantiser){.format = *format}, value);
}

uint64_t number_encode(opfuzz_dtype dtype, double value) {
    if (ieee_format_of(dtype) != NULL) {
        return ieee_encode(ieee_format_of(dtype), value);
    }
    if (microscaling_format(dtype) != NULL) {
        return encode_small_float(dtype, value);
    }
    if (dtype == OPFUZZ_FLOAT64 || dtype == OPFUZZ_BOOL) {
        return dtype == OPFUZZ_BOOL ? value != 0 : bits_of_double(value);
    }
    double inside =
        isnan(value) ? 0 : greater(lesser(value, nextafter(first_integer_beyond(dtype), 0)), least_integer(dtype));
    return (uint64_t)(int64_t)inside & UINT64_MAX >> (64 - integer_width(dtype));
}

double number_round(opfuzz_dtype dtype, double value) {
    const ieee_format *format = ieee_format_of(dtype);
    return format != NULL ? ieee_round(format, value) : number_decode(dtype, number_encode(dtype, value));
}

double number_ulp(opfuzz_dtype dtype, double value) {
    const code_format *small = microscaling_format(dtype);
    if (small != NULL) {
        return ldexp(greater(binade_of(lesser(fabs(value), small->largest)), small->min_normal), -small->fraction_bits);
    }
    if (dtype == OPFUZZ_FLOAT64) {
        return greater(binade_of(lesser(fabs(value), DBL_MAX)), DBL_MIN) * DBL_EPSILON;
    }
    return ieee_format_of(dtype) != NULL ? ieee_ulp(ieee_format_of(dtype), value) : 1;
}

double number_min_normal(opfuzz_dtype dtype) {
    if (ieee_format_of(dtype) != NULL) {
        return ieee_format_of(dtype)->min_normal;
    }
    return microscaling_format(dtype) != NULL ? microscaling_format(dtype)->min_normal
           : dtype == OPFUZZ_FLOAT64          ? DBL_MIN
                                              : 0;
}

static value_bounds cast_to_integer(opfuzz_dtype dtype, value_bounds bounds) {
    if (dtype == OPFUZZ_BOOL) {
        bool may_be_false = bounds.low <= 0 && bounds.high >= 0;
        bool may_be_true = bounds.flags != 0 || bounds.low != 0 || bounds.high != 0;
        return (value_bounds){!may_be_false, may_be_true, 0};
    }
    value_bounds whole = {trunc(bounds.low) + 0.0, trunc(bounds.high) + 0.0, 0};
    bool inside = whole.low >= least_integer(dtype) && whole.high < first_integer_beyond(dtype);
    return bounds.flags == 0 && inside ? whole : OPEN_BOUNDS;
}

static value_bounds cast_to_small_float(opfuzz_dtype dtype, value_bounds bounds) {
    const code_format *format = microscaling_format(dtype);
    if (format->sign <= FLOAT8_NAN && bounds.flags != 0) {
        return OPEN_BOUNDS;
    }
    if (bounds.low > bounds.high) {
        return bounds;
    }
    bool nan =
        dtype == OPFUZZ_FLOAT8_E4M3FN && (overflows_float8(dtype, bounds.low) || overflows_float8(dtype, bounds.high));
    return (value_bounds){lesser(number_round(dtype, bounds.low), format->largest),
                          greater(number_round(dtype, bounds.high), -format->largest),
                          bounds.flags | (nan ? MAY_BE_NAN : 0)};
}

value_bounds number_cast(opfuzz_dtype dtype, value_bounds bounds) {
    if (bounds.flags & IS_OPEN) {
        return bounds;
    }
    if (microscaling_format(dtype) != NULL) {
        return cast_to_small_float(dtype, bounds);
    }
    if (!number_is_float(dtype)) {
        return cast_to_integer(dtype, bounds);
    }
    return (value_bounds){number_round(dtype, bounds.low), number_round(dtype, bounds.high), bounds.flags};
}

double number_saturate(opfuzz_dtype dtype, opfuzz_round_mode mode, double value) {
    const quantiser how = {*microscaling_format(dtype), mode, false};
    return isnan(value) ? NAN : number_decode(dtype, microscaling_code(&how, value));
}
