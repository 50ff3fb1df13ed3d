/* Conventions: results that differ from an operator's definition by design, which --allow accepts by name. Each admits
 * just what the operator's model gives under the known mistake of that name. */
#ifndef OPFUZZ_JUDGE_CONVENTIONS_H
#define OPFUZZ_JUDGE_CONVENTIONS_H

#include "harness/case/descriptor.h"
#include "harness/case/finding.h"

/* As the oracle's `judge` on `call`, which is `c` placed, but passes over what the accepted conventions give. */
void conventions_judge(oracle_workspace *workspace, const op_case *c, const op_call *call, const judging_rules *rules,
                       mismatch_handler on_mismatch, void *context, judging_tally *tally);

/* If an allowance would admit a wrong value's samples, adds the option to its message. */
void conventions_hint(const op_case *c, const judging_rules *rules, finding *found);

#endif
