/* The two outputs of mx_quantize, judged block by block as SwigluMxQuant's are. Indices are those of cell views. */
#ifndef OPFUZZ_ORACLES_FORMULA_JUDGE_QUANTISED_H
#define OPFUZZ_ORACLES_FORMULA_JUDGE_QUANTISED_H

#include "oracles/formula/judge/blocks.h"
#include "oracles/formula/judge/judge.h"

/* The blocks of the scales from `start` to `end`. */
void judge_quantised(formula_judging *judging, int output, int64_t start, int64_t end);

void explain_quantised(set_finder *finder, int output, int64_t index, element_explanation *explanation);

#endif
