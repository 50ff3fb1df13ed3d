/* Likely causes, by experiment: the case is recomputed under each known mistake. */
#ifndef OPFUZZ_JUDGE_CAUSES_CAUSES_H
#define OPFUZZ_JUDGE_CAUSES_CAUSES_H

#include "harness/case/settings.h"
#include "harness/case/verdict.h"

typedef struct {
    const char *name;        /* short, with hyphens; it never changes */
    const char *description; /* a sentence for the user */
    bool whole_case;         /* it gives every wrong element of the case, not just the finding's, and no other */
    bool approximate;        /* it gives the finding's elements only to within a kernel's usual rounding */
} likely_cause;

enum { CAUSES_MAX = 16 };

/* The target that gave a case's recordings, where it can still be called. */
typedef struct {
    outcome (*check)(void *context, const op_case *c);
    void *context;
    const call_domain *domain;
} live_target;

/* Lists the mistakes that give the exact bits of the recordings in `c`, where `found` is a wrong value or an unwritten
 * element, best first. Returns how many there are. `live` may be NULL. */
int causes_find(const op_case *c, const finding *found, const judging_rules *rules, const live_target *live,
                likely_cause causes[CAUSES_MAX]);

/* How many different results the finding's samples have, other than zero, infinity and NaN. */
int count_telling_samples(const op_case *c, const finding *found);

#endif
