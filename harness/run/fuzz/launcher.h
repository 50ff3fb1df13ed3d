/* Starts the engines: their command lines, and what AFL++ needs on disk. */
#ifndef OPFUZZ_RUN_FUZZ_LAUNCHER_H
#define OPFUZZ_RUN_FUZZ_LAUNCHER_H

#include "harness/base/process/process.h"
#include "harness/run/fuzz/context.h"

typedef struct launcher launcher;

/* Builds source plug-ins for AFL++, if some job uses it. Borrows `context`. */
launcher *launcher_create(run_context *context, GError **error);
void launcher_destroy(launcher *self);

process *launcher_start(const launcher *self, int job_number, GError **error);

#endif
