/* Follows a call with a near twin, which a cached plan, table or workspace may mistake for it. A tensor of the same
 * size also gets the same address. With --in-place, a twin may be the same call in place. */
#ifndef OPFUZZ_SEARCH_TWINS_H
#define OPFUZZ_SEARCH_TWINS_H

#include "harness/search/search.h"

typedef struct twin_maker twin_maker;

/* Borrows `settings`. */
twin_maker *twin_maker_create(const search_settings *settings, uint64_t seed);
void twin_maker_destroy(twin_maker *self);

/* Now and then, the call to make right after `last`, which the settings admit; otherwise NULL. It is the maker's own.
 */
const op_case *twin_maker_next(twin_maker *self, engine_input last);

#endif
