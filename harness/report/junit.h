/* JUnit XML, as CI servers read it. What is known, still open or not checked is a skipped test. Each function returns
 * the whole file; free it. */
#ifndef OPFUZZ_REPORT_JUNIT_H
#define OPFUZZ_REPORT_JUNIT_H

#include "harness/report/history.h"

/* For a campaign, a merge or a plain run: a test for each fault and each operator. */
char *junit_of_history(const history *all);

/* For a night that could not start. */
char *junit_of_failure(const char *cause);

/* A test for each of a replay's "results". `note` says that recordings went unjudged, and `failure` that nothing was
 * checked; both may be NULL. */
char *junit_of_replay(const json_t *results, const char *note, const GError *failure);

#endif
