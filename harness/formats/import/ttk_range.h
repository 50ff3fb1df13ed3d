/* Data for a TTK input, which a row describes only by a range. */
#ifndef OPFUZZ_FORMATS_IMPORT_TTK_RANGE_H
#define OPFUZZ_FORMATS_IMPORT_TTK_RANGE_H

#include "harness/base/json.h"
#include "harness/base/random.h"
#include "harness/case/dtype.h"

/* A `fill` recipe for (low, high, extra...), which may be NULL. It is short enough for an engine input. */
json_t *ttk_range_recipe(const json_t *range, opfuzz_dtype dtype, rng *random, GError **error);

#endif
