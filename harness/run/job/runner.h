/* Checks an engine's inputs in a worker: counts them, reports what they find, and sets the engine's counters. */
#ifndef OPFUZZ_RUN_JOB_RUNNER_H
#define OPFUZZ_RUN_JOB_RUNNER_H

#include "harness/run/job/exchange.h"

typedef struct runner runner;

/* Borrows both arguments. It loads the source plug-ins, since an engine must know their counters before it starts, and
 * starts no process, so the caller may fork afterwards. A failure is reported to the supervisor. */
runner *runner_create(const exchange *link, const edge_counters *live);

/* Makes an input the job's latest case. False if the bytes are no case. */
bool runner_accept(runner *self, const uint8_t *bytes, size_t size);

/* Checks the job's latest case. False once the job is finished, after which the caller only waits to be ended. */
bool runner_check(runner *self);

#endif
