/* Makes one call of a given operator and size: afresh, from a parent, or from two. */
#ifndef OPFUZZ_SEARCH_BREEDING_H
#define OPFUZZ_SEARCH_BREEDING_H

#include "harness/search/draft.h"
#include "harness/search/reservoir.h"
#include "harness/search/schedule.h"

/* Leaves the call in `d->call`; `second_parent` is scratch space. False if this attempt missed the order, as when an
 * invalid call was wanted and it stayed valid. */
bool breed(draft *d, draft *second_parent, const reservoir *parents, const work_order *order);

/* Gives `d->call` new values, and keeps the rest. */
void breed_values(draft *d);

/* Makes one small change to `d->call`. */
void breed_variant(draft *d);

/* Tries hard for a small valid call that the settings admit. False if it found none. */
bool breed_small(draft *d, const op_descriptor *op);

#endif
