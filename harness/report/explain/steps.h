/* How a formula's admitted set comes about at one element. */
#ifndef OPFUZZ_REPORT_EXPLAIN_STEPS_H
#define OPFUZZ_REPORT_EXPLAIN_STEPS_H

#include "harness/base/json.h"
#include "harness/report/explain/survey.h"

/* Each computed step that feeds the element, with its exact value and its interval. NULL for a native operator. */
json_t *steps_explain(const survey *surveyed, int slot, int64_t index);

#endif
