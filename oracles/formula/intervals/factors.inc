/* Products, quotients and whole powers. A kernel may take a run's factors in any order, and divide by a reciprocal. */

enum { DIVISION_UNITS = 4 };

/* Neither takes operands that can give 0 * Inf, 0 / 0 or Inf / Inf. */
RULE interval product_of(interval a, interval b) {
    if (ROUNDS_OUTWARD && !real_is_negative(a.low) && !real_is_negative(b.low)) {
        return between(real_multiply(a.low, b.low, DOWN), real_multiply(a.high, b.high, UP));
    }
    return between(real_min(real_min(real_multiply(a.low, b.low, DOWN), real_multiply(a.low, b.high, DOWN)),
                            real_min(real_multiply(a.high, b.low, DOWN), real_multiply(a.high, b.high, DOWN))),
                   real_max(real_max(real_multiply(a.low, b.low, UP), real_multiply(a.low, b.high, UP)),
                            real_max(real_multiply(a.high, b.low, UP), real_multiply(a.high, b.high, UP))));
}

RULE interval quotient_of(interval a, interval b) {
    if (real_is_negative(b.low) != real_is_negative(b.high)) {
        return between(real_of(-INFINITY), real_of(INFINITY));
    }
    if (real_is_negative(b.low)) {
        a = negated(a);
        b = negated(b);
    }
    return between(real_divide(a.low, real_is_negative(a.low) ? b.low : b.high, DOWN),
                   real_divide(a.high, real_is_negative(a.high) ? b.high : b.low, UP));
}

RULE real signed_power(real base, int power, direction toward) {
    direction away = real_is_negative(base) == (toward == DOWN) ? UP : DOWN;
    real result = base;
    for (int i = 1; i < power; i++) {
        result = real_multiply(real_abs(result), real_abs(base), away);
    }
    return real_is_negative(base) ? real_negate(real_abs(result)) : result;
}

RULE interval power_of(interval a, int power) {
    if (power == 1) {
        return a;
    }
    a = power % 2 == 0 ? magnitudes(a) : a;
    return between(signed_power(a.low, power, DOWN), signed_power(a.high, power, UP));
}

/* The least and the greatest size that a product of some of the factors can have. */
typedef struct {
    double small;
    double large;
    bool has_zero;
    bool has_infinity;
    int denominators;
} run_reach;

RARE_RULE run_reach reach_of(const formula_run *run, const strip *operands, int i) {
    run_reach reach = {.small = 1, .large = 1};
    for (int f = 0; f < run->count; f++) {
        value_bounds size = bounds_of(magnitudes(operand_at(&operands[f], i)));
        int power = run->factors[f].power;
        reach.has_zero |= power > 0 ? size.low == 0 : size.high == INFINITY;
        reach.has_infinity |= power > 0 ? size.high == INFINITY : size.low == 0;
        reach.denominators += power < 0 ? -power : 0;
        for (int j = 0; j < abs(power); j++) {
            reach.small *= lesser(power > 0 ? size.low : 1 / size.high, 1);
            reach.large *= greater(power > 0 ? size.high : 1 / size.low, 1);
        }
    }
    return reach;
}

/* Whether the factors are single values, and every product of them fits binary32. */
RULE bool run_is_exact(const formula_run *run, const strip *operands, int i) {
    double product = 1;
    for (int f = 0; f < run->count; f++) {
        interval factor = operand_at(&operands[f], i);
        if (!is_point(factor)) {
            return false;
        }
        for (int j = 0; j < run->factors[f].power; j++) {
            product *= real_odd(factor.low);
            if (!fits_float32(real_odd(factor.low)) || !fits_float32(product)) {
                return false;
            }
        }
    }
    return true;
}

RULE double run_share(const step_losses *losses, const formula_run *run) {
    return (run->length - 1 + DIVISION_UNITS * run->divisions) * losses->unit;
}

/* The run where nothing leaves the range on the way. */
RULE interval run_in_range(const step_losses *losses, const formula_run *run, const strip *operands, int i) {
    interval result = between(real_of(1), real_of(1));
    for (int f = 0; f < run->count; f++) {
        int power = run->factors[f].power;
        interval factor = power_of(operand_at(&operands[f], i), abs(power));
        result = power < 0 ? quotient_of(result, factor) : f > 0 ? product_of(result, factor) : factor;
    }
    result = run->negated ? negated(result) : result;
    if (run->divisions == 0 && run_is_exact(run, operands, i)) {
        return in_register(losses, result, 0);
    }
    return in_register(losses, lose_share(result, run_share(losses, run)), losses->tiny);
}

/* A partial product that underflows loses `tiny`, which the other factors then multiply. */
RULE interval gain_from_underflow(interval a, const formula_run *run, double tiny, double large) {
    return keep_signs(lose_amount(a, real_of(lesser((run->length - 1) * tiny * large, DBL_MAX))), a);
}

RULE interval reach_infinity(interval a) {
    value_bounds ends = bounds_of(a);
    return (interval){ends.low < 0 ? real_of(-INFINITY) : a.low, ends.high > 0 ? real_of(INFINITY) : a.high, a.flags};
}

RARE_RULE interval run_in_any_order(const step_losses *losses, const formula_run *run, const strip *operands, int i) {
    uint64_t flags = 0;
    for (int f = 0; f < run->count; f++) {
        if (is_only_nan(operand_at(&operands[f], i))) {
            return of_bounds(ONLY_NAN_BOUNDS);
        }
        flags |= operand_at(&operands[f], i).flags;
    }
    run_reach reach = reach_of(run, operands, i);
    bool has_order = run->length > 2 || run->divisions > 0;
    const ieee_format *storage = has_order ? losses->storage : NULL;
    double min_normal = storage != NULL ? storage->min_normal : losses->min_normal;
    double largest = storage != NULL ? largest_of(storage) : losses->largest;

    /* The reciprocal of a subnormal product is finite, but that product has lost digits, or is flushed. */
    bool tiny_divisor = (reach.denominators > (losses->flush_below > 0 ? 0 : 1)) && reach.large * min_normal > 1;
    double margin = 1 + 2 * run->length * (storage != NULL ? storage->epsilon * losses->share : 2 * losses->unit);
    bool overflows = has_order && (reach.large * margin > largest || tiny_divisor);
    bool underflows = has_order && reach.small < losses->min_normal;
    bool vanishes = has_order && (underflows || reach.small < min_normal);
    if ((flags & IS_OPEN) != 0 || ((reach.has_zero || vanishes) && (reach.has_infinity || overflows))) {
        return of_bounds(OPEN_BOUNDS);
    }
    interval result = run_in_range(losses, run, operands, i);
    result.flags |= flags;
    if (storage != NULL) {
        result =
            lose_share(result, (pow(1 + storage->epsilon / 2, run->length - 1 + run->divisions) - 1) * losses->share);
    }
    if (vanishes) {
        double tiny = storage != NULL ? min_normal * storage->epsilon * losses->share : losses->tiny;
        result =
            gain_from_underflow(result, run, losses->flush_below > 0 ? min_normal * losses->share : tiny, reach.large);
    }
    if (underflows || (tiny_divisor && real_odd(magnitudes(result).low) < INFINITY)) {
        result = reach_zero(result);
    }
    return in_register(losses, overflows ? reach_infinity(result) : result, 0);
}

/* Factors whose sizes lie within this ratio of 1 cannot leave the range together. */
RULE double safe_factor(const step_losses *losses, const formula_run *run) {
    bool narrower = losses->storage != NULL && (run->length > 2 || run->divisions > 0);
    return narrower ? 0 : double_of_bits((uint64_t)(1023 + 125 / run->length) << 52);
}

RULE interval multiply_run(const step_losses *losses, const formula_run *run, const strip *operands, int i) {
    double safe = safe_factor(losses, run);
    bool ordinary = true;
    for (int f = 0; f < run->count; f++) {
        value_bounds factor = bounds_of(operand_at(&operands[f], i));
        ordinary &= factor.flags == 0 && greater(factor.low, -factor.high) * safe >= 1 &&
                    greater(factor.high, -factor.low) <= safe;
    }
    return ordinary ? run_in_range(losses, run, operands, i) : run_in_any_order(losses, run, operands, i);
}
