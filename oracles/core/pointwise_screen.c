#include "oracles/core/pointwise_screen.h"

#include "oracles/core/elementary.h"

static double band_at(const pointwise_operator *op, const judging_rules *rules) {
    return rules->level == ACCURACY_EXACT ? 0 : op->band;
}

static double ulps_at(const judging_rules *rules) {
    return rules->level == ACCURACY_ULP ? rules->ulps : 0;
}

/* The band is narrowed at each end by the estimate's error, and rounding keeps order, so what lies between the rounded
 * ends lies in the true band. With no band the ends cross over, and admit a result only where both round to it. */
VECTORISED static int64_t screen_band(const ieee_format *restrict format, double proved_band,
                                      const pointwise_piece *restrict piece, const double *restrict got,
                                      int64_t *restrict open) {
    int64_t any_open = 0;
    for (int i = 0; i < piece->count; i++) {
        double estimate = piece->estimate[i];
        double near = ieee_round_magnitude(format, fabs(estimate) * (1 - proved_band));
        double far = ieee_round_magnitude(format, fabs(estimate) * (1 + proved_band));
        bool inside = same_sign(got[i], estimate) & (near <= fabs(got[i])) & (fabs(got[i]) <= far);
        bool both_nan = (estimate != estimate) & (got[i] != got[i]);
        open[i] = (inside | both_nan) ? 0 : open[i];
        any_open |= open[i];
    }
    return any_open;
}

/* What ulp:N and a flushed result add. The exact value may lie in the binade below its estimate's. */
VECTORISED static int64_t screen_allowances(const ieee_format *restrict format, double ulps, double flush_below,
                                            const pointwise_piece *restrict piece, const double *restrict got,
                                            int64_t *restrict open) {
    int64_t any_open = 0;
    for (int i = 0; i < piece->count; i++) {
        double magnitude = fabs(piece->estimate[i]);
        double doubt = magnitude * SCREEN_ERROR;
        double reach = ulps * ieee_ulp(format, magnitude - doubt) * (1 - SCREEN_ERROR);
        bool within_reach = fabs(got[i] - piece->estimate[i]) + doubt < reach;
        bool flushed = (got[i] == 0) & (magnitude + doubt < flush_below);
        open[i] = ((magnitude > 0) & same_sign(got[i], piece->estimate[i]) & (within_reach | flushed)) ? 0 : open[i];
        any_open |= open[i];
    }
    return any_open;
}

bool pointwise_screen(const pointwise_operator *op, const ieee_format *format, const judging_rules *rules,
                      const pointwise_piece *piece, const double *got, int64_t *open) {
    if (!screen_band(format, band_at(op, rules) - op->estimate_error, piece, got, open)) {
        return false;
    }
    double flush_below = rules->flush_subnormals ? format->min_normal : 0;
    return screen_allowances(format, ulps_at(rules), flush_below, piece, got, open) != 0;
}

/* Floats that are not negative are ordered as their patterns, and a maximum of integers vectorises. */
LANEWISE int32_t float_order(float value) {
    int32_t order;
    memcpy(&order, &value, sizeof order);
    return order;
}

/* Fills in each result's margin, as the pattern of a float, and returns the largest error in ulp. */
VECTORISED static double measure_errors(const ieee_format *restrict format, double band, double ulps,
                                        const pointwise_piece *restrict piece, const double *restrict got,
                                        int32_t *restrict margins) {
    int64_t worst = 0;
    for (int i = 0; i < piece->count; i++) {
        double estimate = piece->estimate[i];
        double per_ulp = double_of_bits((2046ULL << 52) - bits_of_double(ieee_ulp(format, estimate)));
        double error = fabs(got[i] - estimate) * per_ulp;
        error = ((error < INFINITY) & (estimate != 0)) ? error : 0;
        double allowed = greater(band * fabs(estimate) * per_ulp + 0.5, ulps);
        margins[i] = float_order((float)greater(lesser(1, error / allowed), 0));
        worst = (int64_t)bits_of_double(error) > worst ? (int64_t)bits_of_double(error) : worst;
    }
    return double_of_bits((uint64_t)worst);
}

VECTORISED static int64_t count_misrounded(const ieee_format *restrict format, const pointwise_piece *restrict piece,
                                           const double *restrict got) {
    int64_t count = 0;
    for (int i = 0; i < piece->count; i++) {
        double estimate = piece->estimate[i];
        count += (got[i] != ieee_round(format, estimate)) & ((estimate == estimate) | (got[i] == got[i]));
    }
    return count;
}

VECTORISED static uint32_t rules_of_piece(const pointwise_piece *piece) {
    uint32_t reached = 0;
    for (int i = 0; i < piece->count; i++) {
        reached |= 1U << piece->rule[i];
    }
    return reached;
}

VECTORISED static float worst_margin_of_rule(const pointwise_piece *piece, const int32_t *margins, int rule) {
    int32_t worst = 0;
    for (int i = 0; i < piece->count; i++) {
        int32_t margin = margins[i] & -(piece->rule[i] == rule);
        worst = margin > worst ? margin : worst;
    }
    float margin;
    memcpy(&margin, &worst, sizeof margin);
    return margin;
}

void pointwise_measure(const pointwise_operator *op, const ieee_format *format, judge_context *session,
                       const pointwise_piece *piece, const double *got) {
    uint32_t reached = rules_of_piece(piece);
    session->tally->rules_reached |= reached;
    session->tally->misrounded += count_misrounded(format, piece, got);
    uint32_t rounded = reached & op->rounded_rules;
    if (rounded == 0) {
        return;
    }
    int32_t margins[PIECE];
    double ulps = measure_errors(format, band_at(op, session->rules), ulps_at(session->rules), piece, got, margins);
    for (; rounded != 0; rounded &= rounded - 1) {
        int rule = __builtin_ctz(rounded);
        judge_context_record_error(session, rule, worst_margin_of_rule(piece, margins, rule), ulps);
    }
}
