#include "oracles/formula/judge/errors.h"

/* An error this near to half an ulp may lie on either side of it. */
#define DOUBT 0x1p-19

typedef struct {
    int64_t worst; /* the pattern of a double, which is ordered as the double is */
    int64_t misrounded;
    int64_t doubtful;
} error_counts;

LANEWISE double ulps_between(const ieee_format *format, double got, double value) {
    return fabs(got - value) * double_of_bits((2046ULL << 52) - bits_of_double(ieee_ulp(format, value)));
}

LANEWISE int64_t is_misrounded(const ieee_format *format, double got, double value) {
    return (got != ieee_round(format, value)) & ((got == got) | (value == value));
}

VECTORISED static error_counts count_errors(const ieee_format *restrict format, const double *restrict values,
                                            const double *restrict got, const int64_t *restrict marks, int count) {
    error_counts counts = {0};
    for (int i = 0; i < count; i++) {
        double error = ulps_between(format, got[i], values[i]);
        int64_t judged = marks[i] != MARK_OPEN;
        int64_t pattern = (judged & (error < INFINITY)) ? (int64_t)bits_of_double(error) : 0;
        counts.worst = pattern > counts.worst ? pattern : counts.worst;
        counts.misrounded += judged & is_misrounded(format, got[i], values[i]);
        counts.doubtful |= fabs(error - 0.5) < DOUBT;
    }
    return counts;
}

void measure_errors(formula_judging *judging, const output_rule *output, int64_t start, int count, const double *got,
                    const int64_t *marks) {
    const ieee_format *format = ieee_format_of(output->dtype);
    const formula_binding *binding = &judging->finder.binding;
    double values[PIECE];
    if (judging->probe == NULL) {
        judging->probe = formula_probe_create(judging->finder.call, &(probe_setting){0});
    }
    int64_t size = binding->steps[output->step].size;
    formula_probe_step(judging->probe, start / size, output->step, start % size, count, values);
    error_counts counts = count_errors(format, values, got, marks, count);
    for (int i = 0; counts.doubtful && i < count; i++) {
        if (marks[i] != MARK_OPEN && fabs(ulps_between(format, got[i], values[i]) - 0.5) < DOUBT) {
            double exact = finder_value(&judging->finder, output->step, start + i, output->dtype);
            counts.misrounded += is_misrounded(format, got[i], exact) - is_misrounded(format, got[i], values[i]);
        }
    }
    judging->session->tally->misrounded += counts.misrounded;
    judge_context_record_error(judging->session, RULE_ORDINARY, 0, double_of_bits((uint64_t)counts.worst));
}
