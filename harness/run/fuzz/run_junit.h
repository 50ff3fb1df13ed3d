/* A run as JUnit: a test for each operator, and one for each finding. */
#ifndef OPFUZZ_RUN_FUZZ_RUN_JUNIT_H
#define OPFUZZ_RUN_FUZZ_RUN_JUNIT_H

#include "harness/base/junit.h"
#include "harness/run/fuzz/fuzz.h"

/* `failure` is why the run could not finish or checked too little, or NULL. */
bool run_write_junit(const char *path, const search_settings *search, const fuzz_summary *summary, const json_t *counts,
                     const GError *failure, GError **error);

/* Adds a skipped test for each --dtype that was not checked, and for what a target always declined in an operator. */
void junit_add_unchecked(junit_suite *suite, const char *group, const json_t *counts);

#endif
