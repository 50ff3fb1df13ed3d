/* Changes a call so that a number which the target computed from it becomes another. */
#ifndef OPFUZZ_SEARCH_COMPARISONS_EDITS_H
#define OPFUZZ_SEARCH_COMPARISONS_EDITS_H

#include "harness/search/draft.h"

/* A call with less work gains nothing from edit_thin_out. */
enum { WORK_WORTH_THINNING = 1 << 10 };

/* Guesses which extent, product of extents, rank, stride, dtype, attribute or element of `d->call` led to `observed`,
 * and makes that `wanted`. The call is then settled, and may lack values. False if no guess fits. */
bool edit_toward(draft *d, int64_t observed, int64_t wanted);

/* Shortens the axes of a lifted draft, as far as they seem to be there by chance, and settles it. */
void edit_thin_out(draft *d, int kept_axis);

/* Gives a lifted draft a second row along some axis, and settles it. One row alone hides many faults. */
void edit_widen(draft *d);

#endif
