/* Points out each --dtype that is false in a run's "dtypes_checked". */
#ifndef OPFUZZ_RUN_FINDINGS_UNCHECKED_H
#define OPFUZZ_RUN_FINDINGS_UNCHECKED_H

#include "harness/base/json.h"
#include "harness/base/junit.h"

/* A sentence that names them, or NULL if there is none. Free it. */
char *unchecked_dtypes_describe(json_t *dtypes_checked);

/* Adds one skipped test, if there is any. */
void unchecked_dtypes_add_test(junit_suite *suite, const char *group, json_t *dtypes_checked);

#endif
