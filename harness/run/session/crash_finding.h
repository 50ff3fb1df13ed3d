/* Turns a worker's death into a finding. */
#ifndef OPFUZZ_RUN_SESSION_CRASH_FINDING_H
#define OPFUZZ_RUN_SESSION_CRASH_FINDING_H

#include "harness/judge/trial.h"
#include "harness/run/session/symbolizer.h"

typedef struct {
    int wait_status;
    watchdog_alarm alarm;
    const char *log; /* from a worker in worker_environment, after symbolizer_annotate */
    const call_status *current;
} death;

/* Fills `found`, key and all, for a death on the case `c`. A death outside a target's call is our own failure, and
 * gives an error; `c` may then be NULL. */
bool crash_explain(const death *event, const check_settings *settings, const op_case *c, finding *found,
                   GError **error);

#endif
