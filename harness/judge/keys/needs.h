/* Finds what a wrong value needs in order to appear. Wrong values that the mistakes in `confirmed` give do not count.
 */
#ifndef OPFUZZ_JUDGE_KEYS_NEEDS_H
#define OPFUZZ_JUDGE_KEYS_NEEDS_H

#include "harness/judge/keys/rerunner.h"

/* Moves the mismatches of `c` that these mistakes give from one array to the other, which may be NULL. */
void take_explained(const op_case *c, const judging_rules *rules, mistake_set mistakes, GArray *from, GArray *to);

/* Runs a case, and leaves in the rerunner only the mismatches that count. */
outcome run_past_confirmed_mistakes(rerunner *rerun, const op_case *c, mistake_set confirmed);

/* Cuts down a cell that fails while it goes on failing. Returns whether few elements are left. */
bool narrow_cell(rerunner *rerun, op_case *cell, mistake_set confirmed);

/* For a case whose wrong element is right when it is cut out alone: the word for what it needs. */
const char *position_need(rerunner *rerun, const op_case *c, mistake_set confirmed);

/* For a case with unwritten elements: the word for what it needs, if that is its outputs' strides, and
 * otherwise NULL. */
const char *unwritten_need(rerunner *rerun, const op_case *c);

extern const char needs_size[];

#endif
