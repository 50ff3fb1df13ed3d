#ifndef OPFUZZ_ORACLES_FORMULA_JUDGE_EXPLAIN_H
#define OPFUZZ_ORACLES_FORMULA_JUDGE_EXPLAIN_H

#include "oracles/oracle.h"

/* As the member of `oracle`. */
void formula_explain(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                     int64_t index, element_explanation *explanation);

#endif
