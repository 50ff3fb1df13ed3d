/* Examines what a job reports, in the session: a wrong result is confirmed, a death is explained, and a slow case is
 * given its whole time. */
#ifndef OPFUZZ_RUN_FUZZ_CONFIRM_H
#define OPFUZZ_RUN_FUZZ_CONFIRM_H

#include "harness/run/fuzz/finding_list.h"

/* Sets how long jobs wait for a call, until some call proves slow or hung. */
void confirm_set_soft_timeouts(run_state *run);

/* Whether the run could still learn something from an event. */
bool confirm_is_needed(const finding_list *findings, const job_event *event);

bool confirm_event(finding_list *findings, const job_event *event, GError **error);

#endif
