/* A checker in a worker process, which is started when it is needed. */
#ifndef OPFUZZ_RUN_SESSION_WORKER_H
#define OPFUZZ_RUN_SESSION_WORKER_H

#include "harness/run/session/protocol.h"

typedef struct remote remote;

/* Borrows `settings`. */
remote *remote_create(const check_settings *settings);
void remote_destroy(remote *self);

/* Starts a worker, and tells of each target. */
bool remote_start(remote *self, target_summary *summaries, GError **error);

/* Lets the worker close its targets and end. */
void remote_stop(remote *self);

/* As session_interrupt. */
void remote_interrupt(remote *self, bool on);

/* As checker_check, and appends to `log` what the worker printed. If a target's call ends the worker, `died` is set,
 * `result` holds that one finding, and `record` is left alone. */
bool remote_check(remote *self, const op_case *c, const check_request *request, verdict *result, op_case *record,
                  GString *log, bool *died, GError **error);

#endif
