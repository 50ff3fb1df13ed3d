/* Steers cases toward the numbers that a target compares them with. A walk starts at an ordinary case. Each step edits
 * the case to meet one comparison, and the walk moves on to the new case if it does, so that conditions add up. */
#ifndef OPFUZZ_SEARCH_COMPARISONS_WALK_H
#define OPFUZZ_SEARCH_COMPARISONS_WALK_H

#include "harness/search/comparisons/comparison.h"
#include "harness/search/draft.h"

/* There is one for each operator. */
typedef struct comparison_walk comparison_walk;
comparison_walk *walk_create(void);
void walk_destroy(comparison_walk *self);

/* Leaves the next step in `d->call`, with at most `d->most_work`. False if it wants an ordinary case to start another
 * walk from. */
bool walk_step(comparison_walk *self, draft *d);

/* Tells it what the target compared in the latest step, or in the case that is to start a walk. */
void walk_learn(comparison_walk *self, const op_case *c, const comparison_log *log);

#endif
