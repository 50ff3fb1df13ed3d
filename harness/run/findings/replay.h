/* Judges stored cases, and keeps the results in the form that `replay --json` prints: see docs/findings.md. */
#ifndef OPFUZZ_RUN_FINDINGS_REPLAY_H
#define OPFUZZ_RUN_FINDINGS_REPLAY_H

#include "harness/base/json.h"
#include "harness/run/findings/known.h"
#include "harness/run/session/session.h"

/* Hears of each member of "results" as soon as it is there. */
typedef void (*replay_listener)(void *context, const json_t *result);

typedef struct replay replay;

/* Borrows its arguments. Cases of operators outside `ops` are left out. `listener` may be NULL. */
replay *replay_create(session *checking, known_list *known, op_set ops, replay_listener listener, void *context);
void replay_destroy(replay *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(replay, replay_destroy)

/* Replays a file, or the cases below a folder. What goes wrong becomes a result. */
void replay_path(replay *self, const char *path);

/* The whole document so far, as a new reference. */
json_t *replay_document(const replay *self);

/* The exit status so far. It sets `error` if some target has checked nothing. */
exit_status replay_status(const replay *self, GError **error);

#endif
