/* Error against input magnitude, as counts in bins. A profile is a JSON object, so that two are joined by adding. Its
 * names are "M E F": the binary logarithm of the magnitude, twice that of the error in ulp, and 1 for wrong elements.
 */
#ifndef OPFUZZ_REPORT_EXPLAIN_PROFILE_H
#define OPFUZZ_REPORT_EXPLAIN_PROFILE_H

#include "harness/base/json.h"
#include "harness/report/explain/survey.h"
#include "harness/run/session/session.h"
#include "harness/search/search.h"

typedef struct {
    int magnitude;
    int error;
    int failed;
} profile_bin;

/* Elements whose input is zero, infinite or NaN have no magnitude, and are left out. Errors are held to these bins. */
enum { PROFILE_LEAST_ERROR = -8, PROFILE_MOST_ERROR = 64 };

void profile_add(json_t *profile, const output_survey *output);
bool profile_read_bin(const char *name, profile_bin *bin);

/* Runs small cases of a folder's corpus again for about `seconds`, and gives each of `ops`, which is that member of a
 * run's record, an "error_profile". It changes the session's time limit, so it comes last. */
void profile_corpus(session *checking, const char *folder, const search_settings *search, double seconds, json_t *ops);

#endif
