/* Intervals of `real`, and what one rounding may lose. The including file defines the type and its operations.
 * real_odd gives a double that compares with any float, and rounds to any float, just as the real does. */

RULE interval between(real low, real high) {
    return (interval){low, high, 0};
}

RULE interval of_bounds(value_bounds bounds) {
    return (interval){real_of(bounds.low), real_of(bounds.high), bounds.flags};
}

RULE value_bounds bounds_of(interval a) {
    return (value_bounds){real_odd(a.low), real_odd(a.high), a.flags};
}

RULE interval operand_at(const strip *operand, int i) {
    return ((const interval *)operand->first)[(ptrdiff_t)i * operand->stride];
}

RULE bool is_only_nan(interval a) {
    return a.flags != 0 && real_less(a.high, a.low);
}

RULE bool is_point(interval a) {
    return !real_less(a.low, a.high);
}

RULE bool fits_float32(double value) {
    return (double)(float)value == value;
}

RULE interval negated(interval a) {
    return (interval){real_negate(a.high), real_negate(a.low), a.flags};
}

RULE interval hull(interval a, interval b) {
    return (interval){real_min(a.low, b.low), real_max(a.high, b.high), a.flags | b.flags};
}

RULE interval magnitudes(interval a) {
    real least = real_max(real_max(a.low, real_negate(a.high)), real_of(0));
    return (interval){least, real_max(real_abs(a.low), real_abs(a.high)), a.flags};
}

/* A NaN operand demands NaN, and otherwise an open one leaves the result open. */
RULE bool operands_decide(interval a, interval b, interval *result) {
    if (__builtin_expect((a.flags | b.flags) == 0, true)) {
        return false;
    }
    bool nan = is_only_nan(a) || is_only_nan(b);
    *result = of_bounds(nan ? ONLY_NAN_BOUNDS : OPEN_BOUNDS);
    return nan || ((a.flags | b.flags) & IS_OPEN) != 0;
}

/* Widens each end by a share of its size. */
RULE interval lose_share(interval a, double share) {
    double shrunk = greater(1 - share, 0x1p-60);
    a.low = real_scale(a.low, real_is_negative(a.low) ? 1 + share : shrunk, DOWN);
    a.high = real_scale(a.high, real_is_negative(a.high) ? shrunk : 1 + share, UP);
    return a;
}

RULE interval lose_amount(interval a, real amount) {
    return (interval){real_add(a.low, real_negate(amount), DOWN), real_add(a.high, amount, UP), a.flags};
}

/* No rounding changes a sign. So an end that was on one side of zero stays there, and an end at zero stays at zero. */
RULE interval keep_signs(interval wider, interval a) {
    value_bounds was = bounds_of(a);
    wider.low = was.low == 0 ? a.low : was.low > 0 ? real_max(wider.low, real_of(0)) : wider.low;
    wider.high = was.high == 0 ? a.high : was.high < 0 ? real_min(wider.high, real_of(-0.0)) : wider.high;
    return wider;
}

RULE interval reach_zero(interval a) {
    if (!real_is_negative(a.low)) {
        a.low = real_of(0);
    }
    if (real_is_negative(a.high)) {
        a.high = real_of(-0.0);
    }
    return a;
}

RULE interval flush_below(interval a, double limit) {
    return limit > 0 && real_odd(a.low) < limit && real_odd(a.high) > -limit ? reach_zero(a) : a;
}

RULE interval rounded_or_not(interval a, opfuzz_dtype dtype) {
    return hull(a, of_bounds(number_cast(dtype, bounds_of(a))));
}

/* What rounding among the subnormals adds to an upper end. */
RARE_RULE real lose_tiny_above(const step_losses *losses, real end, double tiny) {
    double value = real_odd(end);
    bool exact_zero = value == 0 && !losses->stands_for_reals;
    if (exact_zero || fabs(value) >= losses->min_normal) {
        return end;
    }
    return real_min(real_add(end, real_of(tiny), UP), real_of(signbit(value) ? -0.0 : losses->min_normal));
}

RARE_RULE interval leave_range(const step_losses *losses, interval a, double tiny) {
    value_bounds ends = bounds_of(a);
    if (losses->stands_for_reals && (ends.low > losses->largest || ends.high < -losses->largest)) {
        return of_bounds(OPEN_BOUNDS);
    }
    if (tiny > 0) {
        a.low = real_negate(lose_tiny_above(losses, real_negate(a.low), tiny));
        a.high = lose_tiny_above(losses, a.high, tiny);
    }
    a.low = ends.low < -losses->largest ? real_of(-INFINITY) : a.low;
    a.high = ends.high > losses->largest ? real_of(INFINITY) : a.high;
    return a;
}

/* Holds a result in binary32, where it may lose `tiny` among the subnormals, and overflow. */
RULE interval in_register(const step_losses *losses, interval a, double tiny) {
    double low = fabs(real_odd(a.low));
    double high = fabs(real_odd(a.high));
    if (__builtin_expect(lesser(low, high) < losses->min_normal || greater(low, high) > losses->largest, false)) {
        a = leave_range(losses, a, tiny);
    }
    return flush_below(a, losses->flush_below);
}

RULE double largest_of(const ieee_format *format) {
    return format->top_binade * (2 - format->epsilon);
}

/* Holds a result in the call's 16-bit dtype, by the rules for binary32. */
RARE_RULE interval in_storage(const step_losses *losses, interval a) {
    const ieee_format *format = losses->storage;
    value_bounds ends = bounds_of(a);
    if (ends.low > ends.high) {
        return a;
    }
    if (!is_point(a) || ieee_round(format, ends.low) != ends.low) {
        step_losses narrow = {.min_normal = format->min_normal, .largest = largest_of(format)};
        a = lose_share(a, format->epsilon / 2 * losses->share);
        a = in_register(&narrow, a, format->min_normal * format->epsilon * losses->share);
    }
    return flush_below(a, losses->flush_below > 0 ? format->min_normal : 0);
}

/* The end of every step that rounds. */
RULE interval stored(const step_losses *losses, interval a) {
    return losses->storage != NULL ? in_storage(losses, a) : a;
}

RULE interval add(const step_losses *losses, interval a, interval b) {
    interval sum;
    if (operands_decide(a, b, &sum)) {
        return sum;
    }
    value_bounds x = bounds_of(a);
    value_bounds y = bounds_of(b);
    if ((x.high == INFINITY && y.low == -INFINITY) || (x.low == -INFINITY && y.high == INFINITY)) {
        return of_bounds(OPEN_BOUNDS);
    }
    sum = (interval){real_add(a.low, b.low, DOWN), real_add(a.high, b.high, UP), a.flags | b.flags};
    double near = x.low + y.low;
    bool exact = is_point(a) && is_point(b);
    exact = exact && (fits_float32(near) & (near - x.low == y.low) & (near - y.low == x.low));
    return in_register(losses, lose_share(sum, exact ? 0 : losses->unit), exact ? 0 : losses->tiny);
}
