/* Steers calls by the numbers that a target compares them with. Each step starts at a call that came to a comparison,
 * and edits it to take another side there, so that conditions add up. A call that few others follow is then varied.
 * Most guesses miss, so each step is traced first, and only one that gets somewhere is judged. */
#ifndef OPFUZZ_SEARCH_COMPARISONS_WALK_H
#define OPFUZZ_SEARCH_COMPARISONS_WALK_H

#include "harness/search/draft.h"

/* There is one for each operator. */
typedef struct comparison_walk comparison_walk;
comparison_walk *walk_create(call_tracer tracing);
void walk_destroy(comparison_walk *self);

/* Takes a few steps, and leaves a short call that is worth judging in `d->call`. False if it came to none. */
bool walk_step(comparison_walk *self, draft *d);

/* Leaves a long call that is worth judging in `d->call`, with at most `most_work`. False if it knows of none. */
bool walk_take_long(comparison_walk *self, draft *d, int64_t most_work);

/* Traces an ordinary call, to learn of more comparisons. */
void walk_learn(comparison_walk *self, draft *d);

/* The nanoseconds to charge for the traces since this was last asked. */
double walk_take_cost(comparison_walk *self);

#endif
