/* Gathers the jobs' counts into a run's summary. */
#ifndef OPFUZZ_RUN_FUZZ_SUMMARY_H
#define OPFUZZ_RUN_FUZZ_SUMMARY_H

#include "harness/run/fuzz/context.h"

/* The totals so far. The caller holds the context's lock. */
void summary_refresh(run_context *context);

/* Everything, once, after the jobs have ended. */
void summary_complete(run_context *context);

#endif
