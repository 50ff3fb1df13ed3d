/* Examines what a job reports, in the session: a wrong result is confirmed, a death is explained, and a slow case is
 * given its whole time. */
#ifndef OPFUZZ_RUN_FUZZ_CONFIRM_H
#define OPFUZZ_RUN_FUZZ_CONFIRM_H

#include "harness/run/fuzz/finding_list.h"

/* Sets how long jobs wait for a call, until some call proves slow or hung. */
void suspects_set_patience(run_state *run);

/* Whether the run could still learn something from an event. */
bool suspect_is_open(const ledger *findings, const job_event *event);

bool suspect_examine(ledger *findings, const job_event *event, GError **error);

#endif
