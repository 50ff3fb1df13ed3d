/* Where in an output its failures lie. */
#ifndef OPFUZZ_REPORT_EXPLAIN_PATTERN_H
#define OPFUZZ_REPORT_EXPLAIN_PATTERN_H

#include "harness/base/json.h"
#include "harness/report/explain/survey.h"

/* An array of phrases, each true of every failure: only the tail, only one row or group, only past 2^31. */
json_t *pattern_describe(const output_survey *output);

#endif
