/* Decides what an engine is shown of a checked case: the edges that can be trusted, and the numeric features. */
#ifndef OPFUZZ_RUN_JOB_FEEDBACK_H
#define OPFUZZ_RUN_JOB_FEEDBACK_H

#include "harness/run/job/exchange.h"

typedef struct feedback feedback;

/* Borrows both. There is one in a process, and it lasts as long. */
feedback *feedback_create(const exchange *link, const edge_counters *live, GError **error);

/* Sets the counters for the job's latest case. Returns whether it belongs in the corpus. */
bool feedback_show(feedback *self, const op_case *c, const verdict *result);

/* Whether a variant of the built-in kernels, by name, runs even small calls on real threads. */
bool variant_uses_threads(const char *variant);

#endif
