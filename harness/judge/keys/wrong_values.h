/* Sorts the wrong values of one trial by cause. */
#ifndef OPFUZZ_JUDGE_KEYS_WRONG_VALUES_H
#define OPFUZZ_JUDGE_KEYS_WRONG_VALUES_H

#include "harness/judge/keys/rerunner.h"

/* `unkeyed` has the mismatches in groups by output, rule and miss. Adds one finding for each cause to `sorted`, with a
 * word for the cause as its detail, and empties `mismatches`. */
void regroup_wrong_values(rerunner *rerun, const op_case *c, GArray *mismatches, const verdict *unkeyed,
                          verdict *sorted);

#endif
