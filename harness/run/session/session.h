/* Checks cases in a worker process, so that a crash or a hang is a finding like any other, and a new worker takes over.
 */
#ifndef OPFUZZ_RUN_SESSION_SESSION_H
#define OPFUZZ_RUN_SESSION_SESSION_H

#include "harness/base/cutoff.h"
#include "harness/judge/checker.h"

typedef struct session session;

/* Compiles source plug-ins, and makes sure that every target loads. It copies `settings`. */
session *session_create(const check_settings *settings, GError **error);
void session_destroy(session *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(session, session_destroy)

/* The settings, with each source plug-in's path set to its build. The builds last as long as the session. */
const check_settings *session_settings(const session *self);

/* What the `ops` and `build` of a target hold. */
op_set session_target_ops(const session *self, int index);
const char *session_target_build(const session *self, int index);

/* As checker_check. A NULL `request` is the thorough check. It keeps to all the circumstances of the case, and so
 * tries it again until it fails, or starts a fresh worker, where those say so. */
bool session_check(session *self, const op_case *c, const check_request *request, verdict *result, op_case *record,
                   GError **error);

/* Changes the time limit for later calls, as a shrinker needs for hangs. */
void session_set_timeout(session *self, double seconds);

/* Once it has passed, the check in progress and later ones fail at once, unless no target needs a worker. */
void session_set_cutoff(session *self, cutoff stop);
cutoff session_cutoff(const session *self);

/* Ends the worker, which frees a device for another process. The next check starts a new one. */
void session_suspend(session *self);

/* The same where a fresh process is cheap, which it is not for Python or an NPU. */
void session_renew(session *self);

/* What the worker printed during the last check, such as a sanitizer's report. */
const char *session_log(const session *self);

#endif
