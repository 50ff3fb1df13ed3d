/* Findings about how a target behaved, as against the values that it gave. */
#ifndef OPFUZZ_JUDGE_CONDUCT_H
#define OPFUZZ_JUDGE_CONDUCT_H

#include "harness/judge/written.h"
#include "harness/targets/target.h"

void describe_stray_write(finding *found, const op_case *c, const stray_write *place);
void describe_unwritten(finding *found, const op_case *c, int slot, const element_marks *marks);
void describe_nondeterminism(finding *found, const op_case *c, int slot);
void describe_write_on_refusal(finding *found, const op_case *c, int slot, int64_t index, const char *broken_rule);

/* The target declined `c`, which it had taken before. */
void describe_late_decline(finding *found, const op_case *c);

/* Whether a status is wrong, given the oracle's; if so it fills `found`. */
bool describe_wrong_status(finding *found, const target *tested, const target_reply *reply, opfuzz_status wanted,
                           const char *broken_rule);

#endif
