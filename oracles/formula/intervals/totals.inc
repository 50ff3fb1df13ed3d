/* Steps along an axis. A kernel may add a sum's terms in any order. */

enum {
    SOME_ONLY_NAN = 4, /* after the flags of an interval */
    SOME_FRACTION = 8,
    SOME_POSITIVE = 16,
    SOME_NEGATIVE = 32,
    MAY_RISE_TO_INFINITY = 64,
    MAY_FALL_TO_INFINITY = 128,
    SOME_POSITIVE_INFINITY = 256,
    SOME_NEGATIVE_INFINITY = 512,
};

enum { WELFORD_UNITS = 2 };

typedef struct {
    interval value; /* the sum of the terms' finite ends, or the largest term */
    real size;      /* the sum of their sizes */
    int64_t terms;  /* that are not zero */
    int64_t first;  /* the least and the greatest index that may be the answer */
    int64_t last;
} interval_total;

/* Notes what is not finite in a term, and returns the rest. */
RARE_RULE interval finite_part(interval term, uint64_t *flags) {
    value_bounds ends = bounds_of(term);
    *flags |= term.flags;
    if (isinf(ends.low) && isinf(ends.high)) {
        *flags |= ends.low > ends.high   ? SOME_ONLY_NAN
                  : ends.low < ends.high ? IS_OPEN
                  : ends.low > 0         ? SOME_POSITIVE_INFINITY
                                         : SOME_NEGATIVE_INFINITY;
        return between(real_of(0), real_of(0));
    }
    *flags |= isinf(ends.high) ? MAY_RISE_TO_INFINITY : isinf(ends.low) ? MAY_FALL_TO_INFINITY : 0;
    return between(isinf(ends.low) ? term.high : term.low, isinf(ends.high) ? term.low : term.high);
}

RULE void add_term(interval_total *total, interval term, int repeats) {
    value_bounds ends = bounds_of(term);
    if (__builtin_expect((term.flags != 0) | (greater(ends.high, -ends.low) == INFINITY), false)) {
        uint64_t flags = 0;
        term = finite_part(term, &flags);
        total->value.flags |= flags;
        ends = bounds_of(term);
    }
    double size = greater(ends.high, -ends.low);
    bool whole = is_point(term) & ((size + 0x1p52) - 0x1p52 == size);
    total->value.flags |=
        (whole ? 0 : SOME_FRACTION) | (ends.high > 0 ? SOME_POSITIVE : 0) | (ends.low < 0 ? SOME_NEGATIVE : 0);
    total->terms += size != 0 ? repeats : 0;
    if (repeats > 1) {
        term = between(real_scale(term.low, repeats, DOWN), real_scale(term.high, repeats, UP));
    }
    total->value.low = real_add(total->value.low, term.low, DOWN);
    total->value.high = real_add(total->value.high, term.high, UP);
    total->size = real_add(total->size, ROUNDS_OUTWARD || repeats > 1 ? magnitudes(term).high : real_of(size), UP);
}

/* The positive terms come to half of the sizes plus the sum, at most. With Welford's update, which subtracts the mean
 * from each term, the sizes of both signs count toward an overflow. */
RARE_RULE interval sum_out_of_range(const step_losses *losses, const interval_total *total, interval sum, double error,
                                    bool is_mean) {
    uint64_t flags = total->value.flags;
    value_bounds ends = bounds_of(total->value);
    double size = real_odd(total->size);
    bool mixed = is_mean && (flags & SOME_POSITIVE) && (flags & SOME_NEGATIVE);
    double positive = mixed || isinf(size) ? size : size / 2 + ends.high / 2;
    double negative = mixed || isinf(size) ? size : size / 2 - ends.low / 2;
    bool rises = (flags & MAY_RISE_TO_INFINITY) || ((flags & SOME_POSITIVE) && positive + error > losses->largest);
    bool falls = (flags & MAY_FALL_TO_INFINITY) || ((flags & SOME_NEGATIVE) && negative + error > losses->largest);
    bool above = flags & SOME_POSITIVE_INFINITY;
    bool below = flags & SOME_NEGATIVE_INFINITY;
    if (flags & SOME_ONLY_NAN) {
        return of_bounds(ONLY_NAN_BOUNDS);
    }
    if ((flags & IS_OPEN) || ((rises || above) && (falls || below)) || (isinf(size) && losses->stands_for_reals)) {
        return of_bounds(OPEN_BOUNDS);
    }
    bool welford_meets_infinity = is_mean && (above || below) && losses->kind == ENCLOSE_SOUND_KERNELS;
    sum.flags = rises || falls || welford_meets_infinity ? MAY_BE_NAN : flags & MAY_BE_NAN;
    if (isinf(size)) { /* the screen's own sum has overflowed */
        sum.low = sum.high = real_of(rises ? INFINITY : -INFINITY);
    }
    sum.low = falls || below ? real_of(-INFINITY) : above ? real_of(INFINITY) : sum.low;
    sum.high = rises || above ? real_of(INFINITY) : below ? real_of(-INFINITY) : sum.high;
    return sum;
}

/* A sum of terms of one sign has that sign. */
RULE interval lose_in_sum(interval sum, real error, uint64_t flags) {
    if (real_odd(error) == 0) {
        return sum;
    }
    interval wider = lose_amount(sum, error);
    wider.low = flags & SOME_NEGATIVE ? wider.low : real_max(wider.low, real_min(sum.low, real_of(0)));
    wider.high = flags & SOME_POSITIVE ? wider.high : real_min(wider.high, real_of(0));
    return wider;
}

RULE interval finish_sum(const step_losses *losses, const interval_total *total, bool is_mean) {
    uint64_t flags = total->value.flags;
    double size = real_odd(total->size);
    real error = real_of(0);
    if (total->terms > 1 && (is_mean || (flags & SOME_FRACTION) != 0 || size > 0x1p24)) {
        error = real_multiply(real_growth(losses->unit, total->terms - 1), total->size, UP);
        if (losses->flush_below > 0) {
            error = real_add(error, real_of((double)(total->terms - 1) * losses->flush_below * losses->share), UP);
        }
    }
    interval sum = lose_in_sum(between(total->value.low, total->value.high), error, flags);
    const uint64_t ordinary = SOME_FRACTION | SOME_POSITIVE | SOME_NEGATIVE;
    if ((flags & ~ordinary) != 0 || size + real_odd(error) > losses->largest) {
        sum = sum_out_of_range(losses, total, sum, real_odd(error), is_mean);
    }
    return sum;
}

/* Dividing first, or Welford's update, rounds each of the n terms twice more. */
RULE interval finish_mean(const step_losses *losses, const interval_total *total, int64_t length) {
    interval sum = finish_sum(losses, total, true);
    interval mean;
    if (operands_decide(sum, sum, &mean)) {
        return mean;
    }
    real count = real_of((double)length);
    mean = (interval){real_divide(sum.low, count, DOWN), real_divide(sum.high, count, UP), sum.flags};
    mean = lose_share(mean, (1 + DIVISION_UNITS) * losses->unit);
    if (total->terms > 0 && isfinite(real_odd(total->size))) {
        double tiny = greater(losses->tiny, losses->flush_below * losses->share);
        real error =
            real_add(real_scale(total->size, WELFORD_UNITS * losses->unit, UP), real_of((double)length * tiny), UP);
        uint64_t signs = (real_odd(sum.low) < 0 ? SOME_NEGATIVE : 0) | (real_odd(sum.high) > 0 ? SOME_POSITIVE : 0);
        mean = lose_in_sum(mean, error, total->value.flags | signs);
    }
    return in_register(losses, mean, losses->tiny);
}

/* The first largest term wins, and NaN is larger than all. `first` moves on only when a term beats all before it. */
RULE void add_candidate(interval_total *total, interval term, int64_t position, int repeats) {
    interval best = total->value;
    if (is_only_nan(best) && position > 0) {
        return;
    }
    bool sure_nan = is_only_nan(term);
    if (position == 0 || (best.flags == 0 && (sure_nan || real_less(best.high, term.low)))) {
        total->first = position;
    }
    if (position == 0 || term.flags != 0 || real_less(best.low, term.high)) {
        total->last = sure_nan || (is_point(term) && term.flags == 0) ? position : position + repeats - 1;
    }
    total->terms |= (int64_t)((term.flags & IS_OPEN) != 0);
    total->value = position == 0 ? term : larger(best, term);
}
