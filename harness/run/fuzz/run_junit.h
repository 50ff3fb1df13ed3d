/* A run as JUnit: a test for each operator, and one for each finding. */
#ifndef OPFUZZ_RUN_FUZZ_RUN_JUNIT_H
#define OPFUZZ_RUN_FUZZ_RUN_JUNIT_H

#include "harness/run/fuzz/fuzz.h"

/* `failure` is why the run could not finish or checked too little, or NULL. */
bool run_write_junit(const char *path, const search_settings *search, const fuzz_summary *summary,
                     const GError *failure, GError **error);

#endif
