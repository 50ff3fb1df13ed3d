/* The jobs of a run, as their supervisor sees them: it starts them, watches their calls, takes their events, and
 * replaces an engine that dies. */
#ifndef OPFUZZ_RUN_FUZZ_WORKER_POOL_H
#define OPFUZZ_RUN_FUZZ_WORKER_POOL_H

#include "harness/run/fuzz/context.h"

typedef struct crew crew;

/* Starts every job. Borrows `context`. */
crew *crew_create(run_context *context, GError **error);

/* Kills whatever still runs. */
void crew_destroy(crew *self);

/* Tends the jobs for a few milliseconds. */
bool crew_tend(crew *self, GError **error);

bool crew_is_finished(const crew *self);

/* Lets the jobs finish the case that they are on, if that is quick, and ends them. */
bool crew_dismiss(crew *self, GError **error);

#endif
