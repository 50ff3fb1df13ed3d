/* The members of a case file that hold its circumstances. */
#ifndef OPFUZZ_FORMATS_CASE_FILE_CIRCUMSTANCES_FILE_H
#define OPFUZZ_FORMATS_CASE_FILE_CIRCUMSTANCES_FILE_H

#include "harness/base/json.h"
#include "harness/case/case.h"

/* Once the layouts of the call itself are read. It gives an output in place the layout of its input. */
bool circumstances_from_json(const json_t *document, const char *folder, int64_t memory_limit, op_case *c,
                             GError **error);

#endif
