/* What an output's wrong elements hold instead. */
#ifndef OPFUZZ_REPORT_EXPLAIN_ORIGIN_H
#define OPFUZZ_REPORT_EXPLAIN_ORIGIN_H

#include "harness/base/json.h"
#include "harness/report/explain/survey.h"

/* An array of phrases: zeros, an input, the results of another place, a transpose, or values of too few bits. One is
 * true of all the failures, or else each of a few runs has its own. */
json_t *origin_describe(const output_survey *output);

#endif
