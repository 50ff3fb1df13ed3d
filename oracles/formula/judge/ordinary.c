#include "oracles/formula/judge/ordinary.h"

/* Doubles that are not negative are ordered as their patterns, and a maximum of integers vectorises. */
typedef struct {
    int64_t rules;
    int64_t normal_margin;
    int64_t subnormal_margin;
    int64_t ulps;
} strip_summary;

LANEWISE int64_t raised(int64_t most, int64_t counts, double value) {
    int64_t pattern = counts ? (int64_t)bits_of_double(value) : 0;
    return pattern > most ? pattern : most;
}

/* Gives each element that passes its width class as a mark. */
VECTORISED static strip_summary screen_strip(const judging_rules *rules, const output_rule *output,
                                             const value_bounds *restrict bounds, const double *restrict got, int count,
                                             int64_t *restrict marks) {
    const ieee_format format = *ieee_format_of(output->dtype);
    double share = output->share;
    double absolute = output->rounds ? rules->absolute : 0;
    double reach = output->rounds && rules->level == ACCURACY_ULP ? rules->ulps : 0;
    int64_t any_zero_passes = !output->signed_zero;
    /* The middle of a set is off the exact value by the square of its width, so only a narrow one gives an error. */
    double narrow = sqrt(format.epsilon) / 4;
    strip_summary summary = {0};
    for (int i = 0; i < count; i++) {
        double low = bounds[i].low * (bounds[i].low < 0 ? 1 + share : 1 - share) - absolute;
        double high = bounds[i].high * (bounds[i].high < 0 ? 1 - share : 1 + share) + absolute;
        double first = ieee_round(&format, low);
        double last = ieee_round(&format, high);
        double size = greater(high, -low);
        int64_t nan = (low > high) & (got[i] != got[i]);
        int64_t inside =
            (bounds[i].flags == 0) & (first <= got[i]) & (got[i] <= last) & ((got[i] != 0) | any_zero_passes);
        int64_t finite = inside & (greater(last, -first) < INFINITY);
        double per_ulp = double_of_bits((2046ULL << 52) - bits_of_double(ieee_ulp(&format, size)));
        double width = first < last ? (last - first) * per_ulp : 0;
        marks[i] = (nan | inside) ? width_class(finite ? greater(width, 2 * reach) : width) : MARK_WAITING;

        int64_t rule = size == 0 ? 1 << RULE_ZERO : size < format.min_normal ? 1 << RULE_UNDERFLOW : 1 << RULE_ORDINARY;
        int64_t other_rule = ((low == high) & (size == INFINITY)) ? 1 << RULE_INFINITE : 1 << RULE_OVERFLOW;
        summary.rules |= finite ? rule : inside ? other_rule : nan ? 1 << RULE_NAN : 0;
        double error = fabs(got[i] - (low + high) / 2) * per_ulp;
        double margin = error / greater((high - low) * per_ulp / 2 + 0.5, reach);
        summary.normal_margin = raised(summary.normal_margin, finite & (size >= format.min_normal), margin);
        summary.subnormal_margin = raised(summary.subnormal_margin, finite & (size < format.min_normal), margin);
        summary.ulps = raised(summary.ulps, finite & (high - low < size * narrow), error);
    }
    return summary;
}

int judge_ordinary(judge_context *session, const output_rule *output, const value_bounds *bounds, const double *got,
                   int count, int64_t *marks) {
    strip_summary summary = screen_strip(session->rules, output, bounds, got, count, marks);
    int counts[4][WIDTH_CLASSES + 1] = {{0}}; /* four of them, so that one increment need not wait for the last */
    for (int i = 0; i < count; i++) {
        counts[i & 3][marks[i] - MARK_WAITING]++;
    }
    int passed = 0;
    for (int i = 1; i <= WIDTH_CLASSES; i++) {
        int total = counts[0][i] + counts[1][i] + counts[2][i] + counts[3][i];
        session->tally->widths[i - 1] += total;
        passed += total;
    }
    session->tally->judged += passed;
    session->tally->rules_reached |= (uint32_t)summary.rules;
    bool estimates = output->rounds && !session->rules->measures_errors;
    judge_context_record_error(session, RULE_ORDINARY, double_of_bits(summary.normal_margin),
                               estimates ? double_of_bits(summary.ulps) : 0);
    judge_context_record_error(session, RULE_UNDERFLOW, double_of_bits(summary.subnormal_margin), 0);
    return passed;
}
