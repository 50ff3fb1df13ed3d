/* What the usual tolerances say of an output. They are shown beside our verdict, and never decide it. */
#ifndef OPFUZZ_REPORT_EXPLAIN_STANDARDS_H
#define OPFUZZ_REPORT_EXPLAIN_STANDARDS_H

#include "harness/base/json.h"
#include "harness/report/explain/survey.h"

/* An array of {"name", "pass", "detail"}: PyTorch's allclose, and the vendor's two standards. */
json_t *standards_apply(const output_survey *output);

#endif
