/* One row of a TTK case file, in kernel or aclnn mode. */
#ifndef OPFUZZ_FORMATS_IMPORT_TTK_ROW_H
#define OPFUZZ_FORMATS_IMPORT_TTK_ROW_H

#include "harness/base/json.h"
#include "harness/case/registry.h"

/* The JSON of a case file, from the row's cells by column. A message starts with the column. */
json_t *ttk_row_to_json(GHashTable *cells, const op_descriptor *op, uint64_t seed, GError **error);

#endif
