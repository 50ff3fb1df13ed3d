/* Runs one case on one target, in this process, and judges what it did. */
#ifndef OPFUZZ_JUDGE_TRIAL_H
#define OPFUZZ_JUDGE_TRIAL_H

#include "harness/base/process/watchdog.h"
#include "harness/targets/target.h"

/* Every byte of the outputs before a call. They differ in every nibble, and neither is a common result in any dtype. */
enum { FIRST_PREFILL = 0x55, SECOND_PREFILL = 0x99 };

/* What a trial is doing now. In shared memory it lets another process time a call, and explain a death. */
typedef struct {
    call_timer timer;
    int target;
    char variant[24];
    bool valid;
    bool experimenting; /* the call is on a case that was made to key a finding, not on the one being checked */
    int earlier_call;   /* 1 + the position of the earlier call that is being made, or 0 */
    arena_extent extents[CASE_MAX_OPERANDS];
} call_status;

typedef struct {
    target *target;
    int target_index;
    int variant;
    bool repeat;         /* call it twice even when no result looks like the prefill, to see whether it answers alike */
    bool no_experiments; /* wrong values are keyed without running the target again */
    op_case *record;     /* NULL, or a case laid out like the one that is run, which gets the outputs as recordings */
    GArray *mismatches;  /* NULL, or an array of `mismatch`, which gets every wrong value */
} trial_plan;

typedef struct trial trial;

/* Borrows both arguments. */
trial *trial_create(const check_settings *settings, call_status *current);
void trial_destroy(trial *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trial, trial_destroy)

/* Fills `result` anew. Its findings have no keys yet; wrong values come as one for each output, rule and miss. Returns
 * false when nothing can be said: the target cannot run, memory cannot be mapped, or the oracle failed its audit. */
bool trial_run(trial *self, const op_case *c, const trial_plan *plan, verdict *result, GError **error);

/* Calls the plan's target once, for what that does to its state. Nothing is judged. */
bool trial_call(trial *self, const op_case *c, const trial_plan *plan, GError **error);

/* Whether the last run's target declined a valid call, or took one. */
bool trial_was_declined(const trial *self);
bool trial_was_taken(const trial *self);

#endif
