#include "oracles/swiglu_mx_quant/activation.h"

#include "oracles/core/elementary.h"

/* The band is v - d to v + d, not crossing zero, with d = min(k |v| + (1 + |g|)(1 + |w|) 2^-148, 2 |v|). In modes 0
 * and 3, k = 8u. In modes 1 and 2, k = (10 + |alpha g| (1 - s)) u, for the sigmoid s magnifies the rounding of its
 * argument. In mode 3, g s must be formed first: g counts in d only up to the cap, and no other product can be lost. */
#define PLAIN_K 8
#define CLAMPED_K 10
#define UNDERFLOW_STEP 0x1p-148

/* One way of reading the inputs, after the clamps. */
typedef struct {
    double g;
    double l;
    double alpha;
    double bias;
} reading;

typedef struct {
    real_bounds real;
    bool may_vanish; /* binary32 may lose s or g s on the way, and hardware that flushes may lose s w */
    bool may_overflow;
} activation_range;

enum { FLUSH_GATE = 1, FLUSH_LINEAR = 2, FLUSH_LIMIT = 4, FLUSH_ALPHA = 8, FLUSH_BIAS = 16 };

static bool is_subnormal(double value, double min_normal) {
    return value != 0 && fabs(value) < min_normal;
}

static unsigned subnormal_inputs(const activation_setting *setting, uint32_t gate, uint32_t linear) {
    return (ieee_flush(setting->format, gate) != gate ? FLUSH_GATE : 0) |
           (ieee_flush(setting->format, linear) != linear ? FLUSH_LINEAR : 0) |
           (is_subnormal(setting->limit, BINARY32_MIN_NORMAL) ? FLUSH_LIMIT : 0) |
           (is_subnormal(setting->alpha, BINARY32_MIN_NORMAL) ? FLUSH_ALPHA : 0) |
           (is_subnormal(setting->bias, BINARY32_MIN_NORMAL) ? FLUSH_BIAS : 0);
}

static double zero_if(unsigned flushed, double value) {
    return flushed ? copysign(0, value) : value;
}

static reading read_inputs(const activation_setting *setting, uint32_t gate, uint32_t linear, unsigned flushed) {
    double g = clamp_gate(gate_limit(setting), zero_if(flushed & FLUSH_GATE, ieee_decode(setting->format, gate)));
    double l = clamp_linear(setting->limit, zero_if(flushed & FLUSH_LINEAR, ieee_decode(setting->format, linear)));
    return (reading){zero_if(flushed & FLUSH_LIMIT && g > 0, g), zero_if(flushed & FLUSH_LIMIT && !isnan(l), l),
                     zero_if(flushed & FLUSH_ALPHA, setting->alpha), zero_if(flushed & FLUSH_BIAS, setting->bias)};
}

/* l + bias in binary64 has the sign of the exact sum, and is zero only if that is. */
static double sign_of(const reading *in) {
    return same_sign(in->g, in->l + in->bias) ? 1 : -1;
}

static void set_band(real_bounds *bounds, double sign, double near, double far) {
    near = near > 0 ? near : 0;
    bounds->band_low = sign * (sign < 0 ? far : near);
    bounds->band_high = sign * (sign < 0 ? near : far);
}

static activation_range range_by_mpfr(calculator *calc, const activation_setting *setting, const judging_rules *rules,
                                      const reading *in) {
    double argument = in->alpha * in->g; /* exact: two significands of 24 bits */
    double w_sign = copysign(1, in->l + in->bias);
    const interval *one = interval_of(calc, 1);
    const interval *g = interval_of(calc, fabs(in->g));
    const interval *w = interval_add(calc, interval_of(calc, w_sign * in->l), interval_of(calc, w_sign * in->bias));
    const interval *s = interval_sigmoid(calc, limit_sigmoid_argument(argument));
    const interval *gs = interval_multiply(calc, g, s);
    if (setting->capped && in->g > setting->limit) {
        g = interval_of(calc, setting->limit);
        gs = interval_settle(calc, gs) > setting->limit ? g : gs;
    }
    const interval *size = interval_multiply(calc, gs, w);
    double sign = sign_of(in);
    activation_range range = {
        .real = bounds_of_interval(calc, setting->format, rules, sign < 0 ? interval_negate(calc, size) : size)};
    range.real.exact = copysign(range.real.exact, sign);
    if (rules->level == ACCURACY_EXACT) {
        return range;
    }

    const interval *k = interval_of(calc, (setting->clamped ? CLAMPED_K : PLAIN_K) * UNIT_ROUNDOFF);
    if (setting->clamped) {
        const interval *weight = interval_of(calc, fabs(argument) * UNIT_ROUNDOFF);
        k = interval_add(calc, k, interval_multiply(calc, weight, interval_subtract(calc, one, s)));
    }
    const interval *growth = interval_multiply(calc, interval_add(calc, one, g), interval_add(calc, one, w));
    const interval *d = interval_add(calc, interval_multiply(calc, k, size),
                                     interval_multiply(calc, growth, interval_of(calc, UNDERFLOW_STEP)));
    double thrice = interval_settle(calc, interval_multiply(calc, size, interval_of(calc, 3)));
    set_band(&range.real, sign, interval_settle(calc, interval_subtract(calc, size, d)),
             fabs(lesser(interval_settle(calc, interval_add(calc, size, d)), thrice)));

    const interval *floor = interval_multiply(calc, interval_add(calc, one, k), interval_of(calc, BINARY32_MIN_NORMAL));
    range.may_vanish = interval_settle(calc, interval_subtract(calc, fabs(in->g) < 1 ? gs : s, floor)) < 0;
    if (setting->capped) {
        return range;
    }
    if (rules->flush_subnormals) {
        range.may_vanish |= interval_settle(calc, interval_subtract(calc, interval_multiply(calc, s, w), floor)) < 0;
    }
    const interval *gw = interval_multiply(calc, interval_multiply(calc, g, w), interval_of(calc, 1 + UNIT_ROUNDOFF));
    range.may_overflow = greater(interval_settle(calc, w), interval_settle(calc, gw)) >= BINARY32_OVERFLOW;
    return range;
}

static bool is_finite(const reading *in) {
    return isfinite(in->g) && isfinite(in->l);
}

static activation_range decide_range(calculator *calc, const activation_setting *setting, const judging_rules *rules,
                                     const reading *in) {
    activation_range range = {.real = bounds_of_special(NAN)};
    if (is_finite(in)) {
        interval_begin(calc);
        do {
            range = range_by_mpfr(calc, setting, rules, in);
        } while (interval_retry(calc));
    }
    return range;
}

typedef struct {
    double s;
    double k;
    double size; /* |v| */
    double d;
} band_estimate;

/* Each is good to SCREEN_ERROR, or else is under 2^-1000, where everything rounds to zero. */
static band_estimate estimate_band(const activation_setting *setting, const reading *in) {
    double argument = in->alpha * in->g;
    double w = fabs(in->l + in->bias);
    band_estimate band = {.s = screen_sigmoid(argument)};
    band.k = (setting->clamped ? CLAMPED_K + fabs(argument) * screen_sigmoid(-argument) : PLAIN_K) * UNIT_ROUNDOFF;
    double cap = activated_gate_cap(setting);
    band.size = fabs(lesser(cap, in->g * band.s)) * w;
    band.d = lesser(band.k * band.size + (1 + fabs(lesser(cap, in->g))) * (1 + w) * UNDERFLOW_STEP, 2 * band.size);
    return band;
}

/* Every bound is moved inward by more than its error. */
static activation_range range_by_screen(const activation_setting *setting, const judging_rules *rules,
                                        const reading *in) {
    if (!is_finite(in)) {
        return (activation_range){.real = bounds_of_special(NAN)};
    }
    const double surely = 1 - 4 * SCREEN_ERROR;
    band_estimate band = estimate_band(setting, in);
    double doubt = (band.size + band.d) * (1 - surely);
    activation_range range = {.real = bounds_of_special(sign_of(in) * band.size)};
    set_band(&range.real, sign_of(in), band.size - band.d + doubt, band.size + band.d - doubt);
    if (rules->level == ACCURACY_ULP) {
        double reach = rules->ulps * ieee_ulp(setting->format, band.size * surely) * surely - doubt;
        range.real.reach_low = range.real.exact - reach;
        range.real.reach_high = range.real.exact + reach;
    }
    double w = fabs(in->l + in->bias);
    double least_factor = lesser(fabs(in->g), rules->flush_subnormals && !setting->capped ? lesser(w, 1) : 1);
    range.may_vanish = band.s * least_factor < BINARY32_MIN_NORMAL * (1 + band.k) * surely;
    range.may_overflow =
        !setting->capped && w * greater(fabs(in->g) * (1 + UNIT_ROUNDOFF), 1) * surely >= BINARY32_OVERFLOW;
    return range;
}

/* The union over each way of reading the inputs: by MPFR, or by the screen where `calc` is NULL. */
static void make_set(calculator *calc, const activation_setting *setting, const judging_rules *rules, uint32_t gate,
                     uint32_t linear, admitted_set *set) {
    const ieee_format *format = setting->format;
    unsigned flushable = rules->flush_subnormals ? subnormal_inputs(setting, gate, linear) : 0;
    unsigned flushed = 0;
    do {
        reading in = read_inputs(setting, gate, linear, flushed);
        activation_range range =
            calc != NULL ? decide_range(calc, setting, rules, &in) : range_by_screen(setting, rules, &in);
        if (flushed == 0) {
            admitted_clear(set, range.real.exact);
        }
        admitted_add_bounds(set, format, rules, &range.real);
        if (range.may_vanish) {
            admitted_add_value(set, format, sign_of(&in) * 0.0);
        }
        set->nan |= range.may_overflow;
        flushed = (flushed - flushable) & flushable; /* the next subset */
    } while (flushed != 0);
    set->nan |=
        admitted_holds(set, format, format->infinity) || admitted_holds(set, format, format->infinity | format->sign);
}

const admitted_set *activation_decide(oracle_workspace *workspace, const activation_setting *setting,
                                      const judging_rules *rules, uint32_t gate, uint32_t linear) {
    set_question question = workspace_question(
        SCREEN_ACTIVATION, (uint64_t)setting->dtype << 2 | (uint64_t)setting->capped << 1 | setting->clamped, rules);
    const float attributes[4] = {setting->limit, setting->alpha, setting->bias};
    memcpy(&question.operands[1], attributes, sizeof attributes);
    question.operands[0] = (uint64_t)gate << 32 | linear;
    bool known;
    admitted_set *set = workspace_recall(workspace, &question, &known);
    if (!known) {
        make_set(&workspace->calc, setting, rules, gate, linear, set);
    }
    return set;
}

real_bounds activation_bounds(oracle_workspace *workspace, const activation_setting *setting,
                              const judging_rules *rules, uint32_t gate, uint32_t linear) {
    reading in = read_inputs(setting, gate, linear, 0);
    return decide_range(&workspace->calc, setting, rules, &in).real;
}

void activation_screen(const activation_setting *setting, const judging_rules *rules, uint32_t gate, uint32_t linear,
                       admitted_set *set) {
    make_set(NULL, setting, rules, gate, linear, set);
}

double activation_margin(const activation_setting *setting, const judging_rules *rules, uint32_t gate,
                         uint32_t linear) {
    reading in = read_inputs(setting, gate, linear, 0);
    band_estimate band = estimate_band(setting, &in);
    double ulp = ieee_ulp(setting->format, band.size);
    double distance = ulp / 2 - fabs(ieee_round(setting->format, band.size) - band.size);
    double allowed = greater(rules->level == ACCURACY_ULP ? (rules->ulps - 0.5) * ulp : 0, band.d);
    return rules->level != ACCURACY_EXACT && distance >= 0 && distance < allowed ? distance / allowed : 1;
}
