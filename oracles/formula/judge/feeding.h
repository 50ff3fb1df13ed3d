/* Which elements of its operands feed one element of a step. Indices are cell * size + element. */
#ifndef OPFUZZ_ORACLES_FORMULA_JUDGE_FEEDING_H
#define OPFUZZ_ORACLES_FORMULA_JUDGE_FEEDING_H

#include "oracles/formula/judge/sets.h"

/* Fills in the input elements that matter most to an element of a step, and about how many feed it. */
void feeding_list_sources(set_finder *finder, int step, int64_t index, element_explanation *explanation);

#endif
