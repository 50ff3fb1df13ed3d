/* The oracle's explanation of one element, as JSON. */
#ifndef OPFUZZ_REPORT_EXPLAIN_ELEMENT_H
#define OPFUZZ_REPORT_EXPLAIN_ELEMENT_H

#include "harness/base/json.h"
#include "harness/report/explain/survey.h"

/* Its inputs, exact value, admitted set, result and error, and its block if it has one. */
json_t *element_explain(const survey *surveyed, int slot, int64_t index);

/* The recorded value alone, in decimal and bits. */
json_t *element_value(const survey *surveyed, int slot, int64_t index);

#endif
