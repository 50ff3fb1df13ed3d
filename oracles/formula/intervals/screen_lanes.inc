/* The screen's short cut for ordinary values: finite, with no flag, and far from the ends of the range. There the rules
 * for sums, runs and functions need no branch, so these loops vectorise. Each marks what is not ordinary with a flag,
 * and the full rule then does those elements again. */

typedef struct {
    double low[PIECE]; /* NaN where there is a flag */
    double high[PIECE];
} lanes;

LANEWISE void unpack_at_stride(const interval *restrict values, ptrdiff_t stride, int count, lanes *restrict ends) {
    for (int i = 0; i < count; i++) {
        interval value = values[i * stride];
        ends->low[i] = value.flags != 0 ? NAN : value.low;
        ends->high[i] = value.high;
    }
}

VECTORISED static void unpack(const strip *operand, int count, lanes *ends) {
    if (operand->stride == 1) {
        unpack_at_stride(operand->first, 1, count, ends);
    } else if (operand->stride == 0) {
        unpack_at_stride(operand->first, 0, count, ends);
    } else {
        unpack_at_stride(operand->first, operand->stride, count, ends);
    }
}

LANEWISE int64_t is_normal(double end, double min_normal, double largest) {
    return (fabs(end) >= min_normal) & (fabs(end) <= largest);
}

/* Widens the ends by their shares, and returns the flags. */
VECTORISED static uint64_t pack(const step_losses *losses, const lanes *restrict ends, const double *restrict shares,
                                double amount, int count, interval *restrict results) {
    double min_normal = greater(losses->min_normal, losses->flush_below);
    double largest = losses->largest;
    uint64_t flags = 0;
    for (int i = 0; i < count; i++) {
        interval result = lose_share(between(ends->low[i], ends->high[i]), shares[i]);
        result.low -= amount;
        result.high = -(-result.high - amount); /* which keeps a -0 */
        int64_t exact_zero = (shares[i] == 0) & (result.low == 0) & (result.high == 0);
        result.flags =
            (exact_zero | (is_normal(result.low, min_normal, largest) & is_normal(result.high, min_normal, largest))) ^
            1;
        flags |= result.flags;
        results[i] = result;
    }
    return flags;
}

VECTORISED static void add_lanes(lanes *restrict a, const lanes *restrict b, bool subtracts, double unit, int count,
                                 double *restrict shares) {
    for (int i = 0; i < count; i++) {
        double b_low = subtracts ? -b->high[i] : b->low[i];
        double b_high = subtracts ? -b->low[i] : b->high[i];
        double low = a->low[i] + b_low;
        int64_t exact = (a->low[i] == a->high[i]) & (b_low == b_high) & (low - a->low[i] == b_low) &
                        (low - b_low == a->low[i]) & ((double)(float)low == low);
        shares[i] = exact ? 0 : unit;
        a->low[i] = low;
        a->high[i] += b_high;
    }
}

/* An ordinary factor has one sign, so the product's ends are kept as the one nearer to zero and the one further. */
LANEWISE void multiply_lanes(lanes *restrict product, const lanes *restrict factor, bool divides, double safe,
                             double share, int count, double *restrict shares) {
    for (int i = 0; i < count; i++) {
        double low = factor->low[i];
        double high = factor->high[i];
        double near = low < 0 ? high : low;
        double far = low < 0 ? low : high;
        int64_t zero = (bits_of_double(low) == bits_of_double(high)) & (low == 0) & !divides;
        int64_t ordinary = zero | ((low * high > 0) & (fabs(near) * safe >= 1) & (fabs(far) <= safe));
        near = ordinary ? near : NAN;
        double product_near = divides ? product->low[i] / far : product->low[i] * near;
        double product_far = divides ? product->high[i] / near : product->high[i] * far;
        int64_t exact = (near == far) & ((double)(float)near == near) & ((double)(float)product_near == product_near);
        shares[i] = (exact & !divides) ? shares[i] : share;
        product->low[i] = product_near;
        product->high[i] = product_far;
    }
}

VECTORISED static void multiply_or_divide(lanes *product, const lanes *factor, bool divides, double safe, double share,
                                          int count, double *shares) {
    if (divides) {
        multiply_lanes(product, factor, true, safe, share, count, shares);
    } else {
        multiply_lanes(product, factor, false, safe, share, count, shares);
    }
}

VECTORISED static void order_lanes(lanes *restrict product, int count, double *restrict shares) {
    for (int i = 0; i < count; i++) {
        double near = product->low[i];
        double far = product->high[i];
        product->low[i] = far < 0 ? far : near;
        product->high[i] = far < 0 ? near : far;
        shares[i] = far == 0 ? 0 : shares[i];
    }
}

LANEWISE void fill_lanes(double *values, double value, int count) {
    for (int i = 0; i < count; i++) {
        values[i] = value;
    }
}

static uint64_t screen_run(const step_losses *losses, const formula_run *run, const strip *operands, int count,
                           interval *results) {
    lanes product;
    lanes factor;
    double shares[PIECE];
    double share = run_share(losses, run);
    fill_lanes(product.low, run->negated ? -1 : 1, count);
    fill_lanes(product.high, run->negated ? -1 : 1, count);
    fill_lanes(shares, run->divisions > 0 ? share : 0, count);
    double safe = safe_factor(losses, run);
    for (int f = 0; f < run->count; f++) {
        unpack(&operands[f], count, &factor);
        for (int j = 0; j < abs(run->factors[f].power); j++) {
            multiply_or_divide(&product, &factor, run->factors[f].power < 0, safe, share, count, shares);
        }
    }
    order_lanes(&product, count, shares);
    return pack(losses, &product, shares, 0, count, results);
}

static uint64_t screen_sum(const step_losses *losses, bool subtracts, const strip *operands, int count,
                           interval *results) {
    lanes a;
    lanes b;
    double shares[PIECE];
    unpack(&operands[0], count, &a);
    unpack(&operands[1], count, &b);
    add_lanes(&a, &b, subtracts, losses->unit, count, shares);
    return pack(losses, &a, shares, 0, count, results);
}

/* Of a sine or a cosine, only single values are ordinary. */
VECTORISED static void prepare_arguments(lanes *restrict ends, double share, bool needs_points, int count) {
    for (int i = 0; i < count; i++) {
        interval argument = lose_share(between(ends->low[i], ends->high[i]), share);
        ends->low[i] = (needs_points & (argument.low != argument.high)) ? NAN : argument.low;
        ends->high[i] = argument.high;
    }
}

/* An argument outside the domain gives NaN, which is not ordinary. */
static uint64_t screen_function(const step_losses *losses, math_function function, const strip *operand, int count,
                                interval *results) {
    lanes ends;
    double shares[PIECE];
    size_t size = count * sizeof(double);
    unpack(operand, count, &ends);
    bool by_exp2 = goes_by_exp2(function);
    if (by_exp2 || function == MATH_SIN || function == MATH_COS) {
        prepare_arguments(&ends, by_exp2 ? ARGUMENT_UNITS * losses->unit : 0, !by_exp2, count);
    }
    bool points = memcmp(ends.low, ends.high, size) == 0;
    plain_function_all(function, count, ends.low);
    if (points) {
        memcpy(ends.high, ends.low, size);
    } else {
        plain_function_all(function, count, ends.high);
    }
    if (function == MATH_RSQRT || function == MATH_ERFC) {
        memcpy(shares, ends.low, size);
        memcpy(ends.low, ends.high, size);
        memcpy(ends.high, shares, size);
    }
    fill_lanes(shares, losses->functions[function].relative, count);
    uint64_t flags = pack(losses, &ends, shares, losses->functions[function].absolute, count, results);

    /* A result that is only out of range need not be computed again. */
    for (int i = 0; flags != 0 && function != MATH_RSQRT && i < count; i++) {
        if (results[i].flags != 0 && ends.low[i] <= ends.high[i]) {
            results[i] = lose_in_function(losses, function, between(ends.low[i], ends.high[i]));
        }
    }
    return flags;
}

enum { FEWEST_LANES = 4 };

static void map_by_lanes(const void *setting, const formula_step *step, const strip *operands, int count,
                         void *values) {
    const step_losses *losses = setting;
    const formula_run *run = run_of(step);
    interval *results = values;
    if (count < FEWEST_LANES || losses->storage != NULL || (run == NULL && step->op >= STEP_POW)) {
        map(setting, step, operands, count, values);
        return;
    }
    uint64_t flags = run != NULL ? screen_run(losses, run, operands, count, results)
                     : step->op <= STEP_SUB
                         ? screen_sum(losses, step->op == STEP_SUB, operands, count, results)
                         : screen_function(losses, (math_function)(step->op - STEP_SQRT), operands, count, results);
    for (int i = 0; flags != 0 && i < count; i++) {
        if (results[i].flags != 0) {
            results[i] = rounding_step(losses, step, operands, i);
        }
    }
}

VECTORISED static int64_t load_points(const double *restrict numbers, int count, interval *restrict results) {
    int64_t any_nan = 0;
    for (int i = 0; i < count; i++) {
        results[i] = between(numbers[i], numbers[i]);
        any_nan |= numbers[i] != numbers[i];
    }
    return any_nan;
}

static void load_by_lanes(const void *setting, const formula_step *step, opfuzz_dtype dtype, const double *numbers,
                          int count, void *values) {
    if (!loads_plainly(setting, step, dtype) || load_points(numbers, count, values)) {
        load(setting, step, dtype, numbers, count, values);
    }
}

static bool add_to_each(const void *setting, const formula_step *step, void *totals, strip terms) {
    (void)setting;
    bool sums = step->op == STEP_MATMUL || step->op == STEP_SUM || step->op == STEP_MEAN;
    for (int i = 0; sums && i < terms.count; i++) {
        add_term((interval_total *)totals + i, operand_at(&terms, i), 1);
    }
    return sums;
}
