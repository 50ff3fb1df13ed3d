#include "tests/oracles/slow.h"

#include "oracles/core/traversal.h"

#include <math.h>

static int exponent_bits(opfuzz_dtype dtype) {
    return dtype == OPFUZZ_FLOAT16 ? 5 : 8;
}

int slow_width(opfuzz_dtype dtype) {
    return dtype == OPFUZZ_FLOAT32 ? 32 : 16;
}

static int fraction_bits(opfuzz_dtype dtype) {
    return slow_width(dtype) - 1 - exponent_bits(dtype);
}

static int bias(opfuzz_dtype dtype) {
    return (1 << (exponent_bits(dtype) - 1)) - 1;
}

double slow_min_normal(opfuzz_dtype dtype) {
    return ldexp(1, 1 - bias(dtype));
}

double slow_value(opfuzz_dtype dtype, uint64_t bits) {
    int places = fraction_bits(dtype);
    int field = (int)(bits >> places) % (1 << exponent_bits(dtype));
    double fraction = ldexp((double)(bits % (1U << places)), -places);
    double size = field == 0 ? fraction * slow_min_normal(dtype) : ldexp(1 + fraction, field - bias(dtype));
    if (field == 2 * bias(dtype) + 1) {
        size = fraction == 0 ? INFINITY : NAN;
    }
    return bits >> (slow_width(dtype) - 1) ? -size : size;
}

double slow_element(const opfuzz_tensor *tensor, int64_t index) {
    return slow_value(tensor->dtype, oracle_element(tensor, index));
}

double slow_flush(opfuzz_dtype dtype, double value) {
    return fabs(value) < slow_min_normal(dtype) ? copysign(0, value) : value;
}

static int ulp_exponent(opfuzz_dtype dtype, mpfr_srcptr value) {
    long exponent = mpfr_zero_p(value) ? -bias(dtype) : mpfr_get_exp(value) - 1;
    return (int)fmin(fmax((double)exponent, 1 - bias(dtype)), bias(dtype)) - fraction_bits(dtype);
}

double slow_round(opfuzz_dtype dtype, mpfr_srcptr value) {
    SLOW_REAL(steps);
    mpfr_div_2si(steps, value, ulp_exponent(dtype, value), MPFR_RNDN);
    mpfr_roundeven(steps, steps);
    double rounded = ldexp(mpfr_get_d(steps, MPFR_RNDN), ulp_exponent(dtype, value));
    return fabs(rounded) >= ldexp(2, bias(dtype)) ? copysign(INFINITY, rounded) : rounded;
}

bool slow_same(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static bool in_order(double a, double b) {
    return a < b || (a == b && (signbit(a) || !signbit(b)));
}

static double band_end(opfuzz_dtype dtype, mpfr_srcptr end, bool upper) {
    SLOW_REAL(narrowed);
    mpfr_set_flt(narrowed, mpfr_get_flt(end, MPFR_RNDN), MPFR_RNDN);
    double direct = slow_round(dtype, end);
    double twice = mpfr_inf_p(narrowed) ? mpfr_get_d(narrowed, MPFR_RNDN) : slow_round(dtype, narrowed);
    return in_order(direct, twice) == upper ? twice : direct;
}

slow_set slow_set_of_special(double value) {
    return (slow_set){.nearest = value, .band = {value, value}, .reach = {NAN, NAN}};
}

static void note_flushes(slow_set *set, opfuzz_dtype dtype, mpfr_srcptr low, mpfr_srcptr high) {
    set->flushes[0] |= mpfr_sgn(low) < 0 && mpfr_cmp_d(high, -slow_min_normal(dtype)) > 0;
    set->flushes[1] |= mpfr_sgn(high) > 0 && mpfr_cmp_d(low, slow_min_normal(dtype)) < 0;
}

slow_set slow_set_of(opfuzz_dtype dtype, const judging_rules *rules, mpfr_srcptr exact, mpfr_srcptr low,
                     mpfr_srcptr high) {
    slow_set set = slow_set_of_special(slow_round(dtype, exact));
    set.exactly_zero = mpfr_zero_p(exact);
    if (rules->level == ACCURACY_EXACT) {
        note_flushes(&set, dtype, exact, exact);
    } else {
        bool swap = mpfr_greater_p(low, high);
        set.band[0] = band_end(dtype, swap ? high : low, false);
        set.band[1] = band_end(dtype, swap ? low : high, true);
        note_flushes(&set, dtype, swap ? high : low, swap ? low : high);
    }
    if (rules->level == ACCURACY_ULP) {
        SLOW_REAL(below);
        SLOW_REAL(above);
        mpfr_sub_d(below, exact, ldexp(rules->ulps, ulp_exponent(dtype, exact)), MPFR_RNDU);
        mpfr_add_d(above, exact, ldexp(rules->ulps, ulp_exponent(dtype, exact)), MPFR_RNDD);
        set.reach[0] = mpfr_get_d(below, MPFR_RNDU);
        set.reach[1] = mpfr_get_d(above, MPFR_RNDD);
        note_flushes(&set, dtype, below, above);
    }
    set.flushes[0] &= rules->flush_subnormals;
    set.flushes[1] &= rules->flush_subnormals;
    return set;
}

bool slow_admits(const slow_set *set, opfuzz_dtype dtype, double got) {
    if (slow_same(got, set->nearest) || (in_order(set->band[0], got) && in_order(got, set->band[1]))) {
        return true;
    }
    if (got == 0 && set->flushes[!signbit(got)]) {
        return true;
    }
    if (got == 0 && !signbit(got) != !signbit(set->nearest)) {
        /* The other zero is admitted only on the way to the values beyond it. */
        got = set->exactly_zero ? NAN : copysign(slow_value(dtype, 1), got);
    }
    return isfinite(got) && set->reach[0] <= got && got <= set->reach[1];
}

int slow_candidates(const element_explanation *explanation, opfuzz_dtype dtype, uint64_t *candidates) {
    uint64_t sign = 1ULL << (slow_width(dtype) - 1);
    uint64_t infinity = sign - (1U << fraction_bits(dtype));
    const uint64_t others[] = {
        0, sign, infinity, sign | infinity, infinity + 1, explanation->wanted, explanation->wanted ^ sign};
    int count = 0;
    for (; count < (int)(sizeof others / sizeof *others); count++) {
        candidates[count] = others[count];
    }
    for (const pattern_range *range = explanation->ranges; range < explanation->ranges + explanation->range_count;
         range++) {
        candidates[count++] = (range->low - 1) % (2 * sign);
        candidates[count++] = range->low;
        candidates[count++] = range->high;
        candidates[count++] = (range->high + 1) % (2 * sign);
    }
    return count;
}

bool slow_in_ranges(const element_explanation *explanation, uint64_t bits) {
    bool listed = false;
    for (int i = 0; i < explanation->range_count; i++) {
        listed |= explanation->ranges[i].low <= bits && bits <= explanation->ranges[i].high;
    }
    return listed;
}
