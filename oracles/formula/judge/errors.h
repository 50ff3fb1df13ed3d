/* How far results lie from the formula's value in binary64. For statistics, never for a verdict. */
#ifndef OPFUZZ_ORACLES_FORMULA_JUDGE_ERRORS_H
#define OPFUZZ_ORACLES_FORMULA_JUDGE_ERRORS_H

#include "oracles/formula/judge/judge.h"

/* Adds up to PIECE elements from `start` to the tally's worst_ulps and misrounded, but for those marked as open. The
 * output must have an ieee_format. */
void measure_errors(formula_judging *judging, const output_rule *output, int64_t start, int count, const double *got,
                    const int64_t *marks);

#endif
