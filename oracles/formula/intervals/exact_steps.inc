/* Steps that lose nothing: comparisons, selections and casts. Where the operands leave a choice, the result is the hull
 * of the alternatives. */

RULE interval truth(bool may_be_false, bool may_be_true) {
    return between(real_of(!may_be_false), real_of(may_be_true));
}

RULE bool may_be_zero(interval a) {
    return greater(real_odd(a.low), -real_odd(a.high)) <= 0;
}

RULE bool may_be_nonzero(interval a) {
    return a.flags != 0 || greater(real_odd(a.high), -real_odd(a.low)) > 0;
}

RULE interval compare(formula_op op, interval a, interval b) {
    enum { BELOW = 1, EQUAL = 2, ABOVE = 4, UNORDERED = 8 };
    static const unsigned true_when[] = {BELOW, BELOW | EQUAL, ABOVE, ABOVE | EQUAL, EQUAL, BELOW | ABOVE | UNORDERED};
    bool ordered = !is_only_nan(a) && !is_only_nan(b);
    unsigned below = ordered && real_less(a.low, b.high);
    unsigned above = ordered && real_less(b.low, a.high);
    unsigned apart = (unsigned)real_less(a.high, b.low) | (unsigned)real_less(b.high, a.low);
    unsigned possible =
        below * BELOW | above * ABOVE | (ordered & !apart) * EQUAL | ((a.flags | b.flags) != 0) * UNORDERED;
    return truth(possible & ~true_when[op - STEP_LT], possible & true_when[op - STEP_LT]);
}

RULE interval logic(formula_op op, interval a, interval b) {
    if (((a.flags | b.flags) & IS_OPEN) != 0) {
        return of_bounds(OPEN_BOUNDS);
    }
    switch (op) {
    case STEP_AND:
        return truth(may_be_zero(a) || may_be_zero(b), may_be_nonzero(a) && may_be_nonzero(b));
    case STEP_OR:
        return truth(may_be_zero(a) && may_be_zero(b), may_be_nonzero(a) || may_be_nonzero(b));
    case STEP_NOT:
        return truth(may_be_nonzero(a), may_be_zero(a));
    default:
        return compare(op, a, b);
    }
}

RULE interval select_by(interval condition, interval a, interval b) {
    if (condition.flags & IS_OPEN) {
        return condition;
    }
    return !may_be_zero(condition) ? a : !may_be_nonzero(condition) ? b : hull(a, b);
}

/* Of +0 and -0 a kernel may take either. */
RULE interval larger(interval a, interval b) {
    interval result;
    if (operands_decide(a, b, &result)) {
        return result;
    }
    value_bounds x = bounds_of(a);
    value_bounds y = bounds_of(b);
    int a_may = (int)(bits_of_double(x.low) >> 63) & (x.high >= 0);
    int b_may = (int)(bits_of_double(y.low) >> 63) & (y.high >= 0);
    int takes_negative_zero = (a_may | b_may) & (greater(x.low, y.low) == 0);
    return (interval){takes_negative_zero ? real_of(-0.0) : real_max(a.low, b.low), real_max(a.high, b.high),
                      a.flags | b.flags};
}

RULE real sign_of(real a) {
    double value = real_odd(a);
    return value == 0 ? a : real_of(copysign(1, value));
}

RULE interval unary_exact(formula_op op, interval a) {
    interval result;
    if (operands_decide(a, a, &result)) {
        return result;
    }
    if (op == STEP_SIGN) {
        result = (interval){sign_of(a.low), sign_of(a.high), a.flags};
        return may_be_zero(a) ? hull(result, between(real_of(0), real_of(0))) : result;
    }
    return op == STEP_ABS ? magnitudes(a) : (interval){real_whole(op, a.low), real_whole(op, a.high), a.flags};
}

/* A fused kernel skips a cast to a narrower float, unless the formula demands it. */
RARE_RULE interval cast(const step_losses *losses, const formula_step *step, interval a) {
    opfuzz_dtype dtype = step->dtype == FORMULA_CALL_DTYPE ? losses->binding->dtype : step->dtype;
    if (dtype == OPFUZZ_FLOAT64) {
        return a;
    }
    bool optional = step->op == STEP_ASTYPE && number_is_float(dtype) && losses->kind != ENCLOSE_AS_WRITTEN;
    value_bounds bounds = bounds_of(a);
    if (step->saturates && bounds.low <= bounds.high && (bounds.flags & IS_OPEN) == 0) {
        bounds.low = number_saturate(dtype, step->round_mode, bounds.low);
        bounds.high = number_saturate(dtype, step->round_mode, bounds.high);
    }
    bounds = number_cast(dtype, bounds);
    interval result = optional ? hull(a, of_bounds(bounds)) : of_bounds(bounds);
    if (!number_is_float(dtype) && step->feeds_rounding && losses->kind == ENCLOSE_SOUND_KERNELS) {
        result = rounded_or_not(result, OPFUZZ_FLOAT32);
    }
    return flush_below(result, losses->flush_below > 0 ? number_min_normal(dtype) : 0);
}

RULE interval either(const step_losses *losses, const formula_step *step, const strip *operands, int i) {
    interval result = operand_at(&operands[0], i);
    for (int other = 1; other < step->arg_count && losses->kind != ENCLOSE_AS_WRITTEN; other++) {
        result = hull(result, operand_at(&operands[other], i));
    }
    return result;
}
