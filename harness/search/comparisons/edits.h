/* Changes a call so that a number which the target computed from it becomes another. */
#ifndef OPFUZZ_SEARCH_COMPARISONS_EDITS_H
#define OPFUZZ_SEARCH_COMPARISONS_EDITS_H

#include "harness/search/draft.h"

/* Guesses which extent, product of extents, rank, stride, dtype, attribute or element of `d->call` was `observed`, and
 * makes it `wanted`. The call is then settled and has its values. False if no guess fits. */
bool edit_toward(draft *d, int64_t observed, int64_t wanted);

#endif
