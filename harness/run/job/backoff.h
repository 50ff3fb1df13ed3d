/* Keeps a search away from the class of case that keeps killing its worker, so that the rest is still searched. Each
 * death is charged to the case's trait with the highest death rate, and cases with that trait are held back until the
 * run has done enough other work to pay for it. It counts work and not time, so a run stays repeatable. */
#ifndef OPFUZZ_RUN_JOB_BACKOFF_H
#define OPFUZZ_RUN_JOB_BACKOFF_H

#include "harness/case/case.h"

/* In small cases: a few times as many as take as long as recovering does. */
typedef enum { COST_CRASH = 200, COST_RESTART = 2000, COST_HANG = 5000 } death_cost;

enum { BACKOFF_TRAITS = 1 << 15 };

/* All zero is ready for use. */
typedef struct {
    int64_t deaths;
    int64_t work;    /* proposed so far, in small cases */
    int64_t paid_at; /* the work at which every death so far is paid for */
    struct {
        int64_t tries;
        int64_t deaths;
        int64_t held_until;
    } traits[BACKOFF_TRAITS];
} backoff;

/* Whether to run the case. A debt of up to `tolerated` does not hold it back. */
bool backoff_admits(backoff *self, const op_case *c, int64_t tolerated);

void backoff_charge(backoff *self, const op_case *c, death_cost cost);

#endif
