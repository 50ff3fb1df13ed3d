/* The screen's verdict on a strip of floats, in one loop without branches. It passes a result between the directly
 * rounded ends, and a NaN where only NaN is admitted. The rest needs finder_set. */
#ifndef OPFUZZ_ORACLES_FORMULA_JUDGE_ORDINARY_H
#define OPFUZZ_ORACLES_FORMULA_JUDGE_ORDINARY_H

#include "oracles/formula/judge/judge.h"

/* The class of a width in ulp, as judging_tally counts it. */
LANEWISE int64_t width_class(double ulps) {
    double within = greater(lesser(ulps, 1 << 2 * (WIDTH_CLASSES - 2)), 0.5);
    return (int64_t)((bits_of_double(within) - bits_of_double(0.25)) >> 53);
}

/* Tallies those that pass, and returns their number. Marks the others as waiting. The output must have an ieee_format.
 */
int judge_ordinary(judge_context *session, const output_rule *output, const value_bounds *bounds, const double *got,
                   int count, int64_t *marks);

#endif
