/* Tells what the source plug-ins compare in a call. Tracing would slow every long case, so it runs in a process of its
 * own, on a second build that has nothing but tracing. What happens there is never a finding. */
#ifndef OPFUZZ_RUN_JOB_TRACER_H
#define OPFUZZ_RUN_JOB_TRACER_H

#include "harness/run/job/exchange.h"

typedef struct tracer tracer;

/* Borrows the run. The process starts, and builds, at the first trace. */
tracer *tracer_create(const run_state *run);
void tracer_destroy(tracer *self);

/* For a call_tracer, whose context is the tracer. The log is valid until the next trace. It is empty if the plug-in
 * cannot be traced. */
const comparison_log *tracer_trace(void *context, engine_input input);

#endif
