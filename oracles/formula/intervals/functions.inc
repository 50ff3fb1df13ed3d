/* The elementary functions. */

enum { ARGUMENT_UNITS = 2 };

/* A kernel may take exp2 of a rounded product, with hardware that flushes the result. */
RULE bool goes_by_exp2(math_function function) {
    return function == MATH_EXP || function == MATH_SIGMOID;
}

/* The least argument that has a value. */
RULE double domain_start(math_function function) {
    bool from_zero = function == MATH_SQRT || function == MATH_RSQRT || function == MATH_LOG || function == MATH_LOG2;
    return from_zero ? -0.0 : function == MATH_LOG1P ? -1 : -INFINITY;
}

RULE interval at_ends(math_function function, real for_low, real for_high) {
    real low = real_function(function, for_low, DOWN);
    bool same = !ROUNDS_OUTWARD && bits_of_double(real_odd(for_low)) == bits_of_double(real_odd(for_high));
    return between(low, same ? low : real_function(function, for_high, UP));
}

/* An interval shorter than pi holds one turning point at most, and the slope then changes its sign. */
RARE_RULE interval wave(math_function function, interval a) {
    value_bounds ends = bounds_of(a);
    if (ends.low == INFINITY || ends.high == -INFINITY) {
        return of_bounds(ONLY_NAN_BOUNDS);
    }
    double size = greater(ends.high, -ends.low);
    if (size > 0x1p1000 || real_odd(real_add(a.high, real_negate(a.low), UP)) >= 3) {
        return of_bounds((value_bounds){-1, 1, size == INFINITY ? MAY_BE_NAN : 0});
    }
    interval result = at_ends(function, a.low, a.low);
    if (is_point(a) && real_is_negative(a.low) == real_is_negative(a.high)) {
        return result;
    }
    result = hull(result, at_ends(function, a.high, a.high));
    math_function slope = function == MATH_SIN ? MATH_COS : MATH_SIN;
    bool rises_first = real_is_negative(real_function(slope, a.low, DOWN)) == (function == MATH_COS);
    bool rises_last = real_is_negative(real_function(slope, a.high, DOWN)) == (function == MATH_COS);
    result.high = rises_first && !rises_last ? real_of(1) : result.high;
    result.low = !rises_first && rises_last ? real_of(-1) : result.low;
    return result;
}

/* rsqrt(-0) is -Inf, apart from all its other values. */
RARE_RULE interval reciprocal_root_from_negative_zero(interval a) {
    return between(real_of(-INFINITY), real_of(real_is_negative(a.high) ? -INFINITY : INFINITY));
}

RULE interval lose_in_function(const step_losses *losses, math_function function, interval result) {
    const function_loss *loss = &losses->functions[function];
    result = lose_share(result, loss->relative);
    if (loss->absolute > 0) {
        result = lose_amount(result, real_of(loss->absolute));
    }
    return flush_below(in_register(losses, result, loss->tiny), goes_by_exp2(function) ? losses->min_normal : 0);
}

RULE interval apply_function(const step_losses *losses, math_function function, interval a) {
    interval result;
    if (operands_decide(a, a, &result)) {
        return result;
    }
    double start = domain_start(function);
    if (real_odd(a.high) < start) {
        return of_bounds(ONLY_NAN_BOUNDS);
    }
    if (real_odd(a.low) < start) {
        a = (interval){real_of(start), a.high, MAY_BE_NAN};
    }
    if (goes_by_exp2(function)) {
        a = lose_share(a, ARGUMENT_UNITS * losses->unit);
    }
    if (function == MATH_SIN || function == MATH_COS) {
        result = wave(function, a);
        if (is_only_nan(result)) {
            return result;
        }
    } else if (function == MATH_RSQRT && real_is_negative(a.low)) {
        result = reciprocal_root_from_negative_zero(a);
    } else if (function == MATH_RSQRT || function == MATH_ERFC) {
        result = at_ends(function, a.high, a.low);
    } else {
        result = at_ends(function, a.low, a.high);
    }
    result.flags |= a.flags;
    return lose_in_function(losses, function, result);
}

/* For a base that is not negative. The power moves one way with each operand while the other is fixed. */
RULE interval power_at_corners(interval base, interval exponent) {
    interval result = of_bounds((value_bounds){INFINITY, -INFINITY, 0});
    for (int corner = 0; corner < 4; corner++) {
        real x = corner & 1 ? base.high : base.low;
        real y = corner & 2 ? exponent.high : exponent.low;
        result = hull(result, between(real_power(x, y, DOWN), real_power(x, y, UP)));
    }
    return result;
}

/* The part of a power whose base has the sign bit. */
RARE_RULE interval power_of_negative(interval base, interval exponent) {
    value_bounds x = bounds_of(base);
    value_bounds y = bounds_of(exponent);
    interval size = power_at_corners(magnitudes(base), exponent);
    if (is_point(exponent) && y.low == floor(y.low) && fabs(y.low) < 0x1p52) {
        return fmod(y.low, 2) != 0 ? negated(size) : size;
    }
    /* Here pow differs from sqrt and rsqrt, which a kernel may call instead, or the exponent may be whole. */
    if (x.low == -INFINITY || (x.high == 0 && y.low < 0) || floor(y.high) >= y.low) {
        return of_bounds(OPEN_BOUNDS);
    }
    return of_bounds(x.high < 0 ? ONLY_NAN_BOUNDS : (value_bounds){-0.0, 0, x.low < 0 ? MAY_BE_NAN : 0});
}

/* A power that is not a run of factors. IEEE 754 makes 1 ** NaN and NaN ** 0 equal to 1. */
RARE_RULE interval general_power(const step_losses *losses, interval base, interval exponent) {
    value_bounds x = bounds_of(base);
    value_bounds y = bounds_of(exponent);
    interval result;
    if (operands_decide(base, exponent, &result)) {
        bool may_be_one = (x.low <= 1 && x.high >= 1) || (y.low <= 0 && y.high >= 0);
        return may_be_one && is_only_nan(result) ? of_bounds((value_bounds){1, 1, MAY_BE_NAN}) : result;
    }
    result = of_bounds((value_bounds){INFINITY, -INFINITY, x.flags | y.flags});
    if (!signbit(x.high)) {
        result = hull(result, power_at_corners(between(real_max(base.low, real_of(0)), base.high), exponent));
    }
    if (signbit(x.low)) {
        result = hull(result, power_of_negative(between(base.low, real_min(base.high, real_of(-0.0))), exponent));
    }
    return is_only_nan(result) || (result.flags & IS_OPEN) != 0 ? result : lose_in_function(losses, MATH_POW, result);
}
