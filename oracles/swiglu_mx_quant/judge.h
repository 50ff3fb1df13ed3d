/* Judges a call block by block. A block that the tile's screen cannot pass is tried against the sets that binary64
 * can prove, and then against MPFR's. */
#ifndef OPFUZZ_ORACLES_SWIGLU_MX_QUANT_JUDGE_H
#define OPFUZZ_ORACLES_SWIGLU_MX_QUANT_JUDGE_H

#include "oracles/core/judge_context.h"
#include "oracles/swiglu_mx_quant/plan.h"

void quant_judge(judge_context *session, const quant_plan *plan);

#endif
