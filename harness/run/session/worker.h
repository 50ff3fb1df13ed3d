/* A checker in a worker process, which is started when it is needed. */
#ifndef OPFUZZ_RUN_SESSION_WORKER_H
#define OPFUZZ_RUN_SESSION_WORKER_H

#include "harness/run/session/protocol.h"

typedef struct session_worker session_worker;

/* Borrows `settings`. */
session_worker *session_worker_create(const check_settings *settings);
void session_worker_destroy(session_worker *self);

/* Starts a worker, and tells of each target. */
bool session_worker_start(session_worker *self, target_summary *summaries, GError **error);

/* Lets the worker close its targets and end. */
void session_worker_stop(session_worker *self);

void session_worker_set_cutoff(session_worker *self, cutoff stop);

/* As checker_check, and appends to `log` what the worker printed. If a target's call ends the worker, `died` is set,
 * `result` holds that one finding, and `record` is left alone. */
bool session_worker_check(session_worker *self, const op_case *c, const check_request *request, verdict *result,
                          op_case *record, GString *log, bool *died, GError **error);

#endif
