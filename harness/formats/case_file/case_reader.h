/* From a case file's JSON to the case. Data files are relative to `folder`. A message starts with the field. */
#ifndef OPFUZZ_FORMATS_CASE_FILE_CASE_READER_H
#define OPFUZZ_FORMATS_CASE_FILE_CASE_READER_H

#include "harness/base/json.h"
#include "harness/case/case.h"

enum { CASE_FILE_VERSION = 2 };

/* The operator that a document names or carries. */
const op_descriptor *case_operator(const json_t *document, GError **error);

bool case_from_json(const json_t *document, const char *folder, int64_t memory_limit, op_case *c, GError **error);

/* After case_from_json: puts the document's goldens in place of the recordings, rounded to the outputs' dtypes. */
bool case_take_golden(const json_t *document, const char *folder, int64_t memory_limit, op_case *c, GError **error);

#endif
