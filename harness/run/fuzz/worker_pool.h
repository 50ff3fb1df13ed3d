/* The jobs of a run, as their supervisor sees them: it starts them, watches their calls, takes their events, and
 * replaces an engine that dies. */
#ifndef OPFUZZ_RUN_FUZZ_WORKER_POOL_H
#define OPFUZZ_RUN_FUZZ_WORKER_POOL_H

#include "harness/run/fuzz/context.h"

typedef struct worker_pool worker_pool;

/* Starts every job. Borrows `context`. */
worker_pool *worker_pool_create(run_context *context, GError **error);

/* Kills whatever still runs. */
void worker_pool_destroy(worker_pool *self);

/* Looks after the jobs for a few milliseconds. */
bool worker_pool_poll(worker_pool *self, GError **error);

bool worker_pool_is_finished(const worker_pool *self);

/* Lets the jobs finish the case that they are on, if that is quick, and ends them. */
bool worker_pool_stop(worker_pool *self, GError **error);

#endif
