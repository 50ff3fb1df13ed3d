/* The oracle of an output that is summed over the broadcast axes. The functions are as the members of `oracle`. */
#ifndef OPFUZZ_ORACLES_MAXIMUM_GRAD_REDUCED_FORM_H
#define OPFUZZ_ORACLES_MAXIMUM_GRAD_REDUCED_FORM_H

#include "oracles/core/judge_context.h"
#include "oracles/maximum_grad/running_sum.h"

void reduced_form_compute(oracle_workspace *workspace, const sum_layout *layout);
void reduced_form_judge(judge_context *session, const sum_layout *layout);
void reduced_form_explain(oracle_workspace *workspace, const sum_layout *layout, const judging_rules *rules,
                          int64_t index, element_explanation *explanation);
void reduced_form_estimate(const sum_layout *layout, element_estimate *estimates);

#endif
