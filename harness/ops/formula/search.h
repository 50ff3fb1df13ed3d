/* The search's hooks for an operator that is made from a formula. They read its graph, and know no one operator. */
#ifndef OPFUZZ_OPS_FORMULA_SEARCH_H
#define OPFUZZ_OPS_FORMULA_SEARCH_H

#include "harness/search/op_search.h"

/* The descriptor is complete but for its hooks. Free the result with g_free. */
op_search *formula_search_create(const op_descriptor *op);

#endif
