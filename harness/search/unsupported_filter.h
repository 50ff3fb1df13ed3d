/* What a target declines, learnt from its skips, so that a narrow kernel gets cases that it takes without any flag. */
#ifndef OPFUZZ_SEARCH_UNSUPPORTED_FILTER_H
#define OPFUZZ_SEARCH_UNSUPPORTED_FILTER_H

#include "harness/search/search.h"
#include "harness/search/traits.h"

/* All zero knows nothing. */
typedef struct {
    uint8_t declined[OP_LIMIT][TRAIT_LIMIT]; /* calls with the trait; UINT8_MAX once one was taken */
} unsupported_filter;

/* Notes what became of a valid call. */
void unsupported_filter_learn(unsupported_filter *self, const op_case *c, bool declined);

/* Whether the call has a trait that was often declined and never taken. */
bool unsupported_filter_rejects(const unsupported_filter *self, const op_case *c);

#endif
