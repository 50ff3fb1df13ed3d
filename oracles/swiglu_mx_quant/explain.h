/* Explains one code or scale, with the whole of its block. */
#ifndef OPFUZZ_ORACLES_SWIGLU_MX_QUANT_EXPLAIN_H
#define OPFUZZ_ORACLES_SWIGLU_MX_QUANT_EXPLAIN_H

#include "oracles/oracle.h"
#include "oracles/swiglu_mx_quant/plan.h"

/* As the member of `oracle`. */
void quant_explain(oracle_workspace *workspace, const quant_plan *plan, const judging_rules *rules, int output,
                   int64_t index, element_explanation *explanation);

#endif
