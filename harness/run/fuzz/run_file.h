/* DIR/run.json: what the latest run on a folder did. docs/fuzzing.md describes it. */
#ifndef OPFUZZ_RUN_FUZZ_RUN_FILE_H
#define OPFUZZ_RUN_FUZZ_RUN_FILE_H

#include "harness/base/json.h"
#include "harness/run/fuzz/fuzz.h"

enum { RUN_FILE_VERSION = 1 };

/* The whole document. */
json_t *run_to_json(const session *checking, const fuzz_settings *settings, const fuzz_summary *summary);

/* One member of its "ops". */
json_t *op_summary_to_json(const op_descriptor *op, const op_summary *row, int target_count);

#endif
