/* Calls that a target took. It may decline what it does not handle, but not what it has handled before. */
#ifndef OPFUZZ_JUDGE_TAKEN_CALLS_H
#define OPFUZZ_JUDGE_TAKEN_CALLS_H

#include "harness/judge/trial.h"

enum { TAKEN_CALLS = 8 };

/* All zero is ready for use. */
typedef struct {
    op_case calls[TAKEN_CALLS]; /* by operator and dtype; `op` is NULL in an empty place */
    unsigned next;
} taken_calls;

/* Keeps a small case that the target took. */
void taken_calls_add(taken_calls *self, const op_case *c);

/* After a decline: makes the kept calls again, or just one unless it is `thorough`. If the plan's target now declines
 * one, that is added to `result`, with no key. */
bool taken_calls_repeat(taken_calls *self, trial *running, const trial_plan *plan, bool thorough, verdict *result,
                        GError **error);

void taken_calls_release(taken_calls *self);

#endif
