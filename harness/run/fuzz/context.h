/* What the parts of the supervisor share during one run. */
#ifndef OPFUZZ_RUN_FUZZ_CONTEXT_H
#define OPFUZZ_RUN_FUZZ_CONTEXT_H

#include "harness/run/job/exchange.h"

typedef struct {
    const fuzz_settings *settings;
    const fuzz_observer *observer;
    session *checking; /* for the calling thread alone */
    cutoff outer;      /* the session's own, which ends the run as an interruption does */
    exchange *link;
    int64_t start;            /* by g_get_monotonic_time */
    GAsyncQueue *unconfirmed; /* of job_event, from the worker pool to confirm_event */
    atomic_bool called_off;   /* by a failure, or by the finding that --stop-on-finding waits for */

    GMutex lock; /* over the observer and what follows */
    fuzz_summary *summary;
} run_context;

double context_seconds(const run_context *context);

/* Negative once the time is up; infinite without a limit. */
double context_seconds_left(const run_context *context);

bool context_interrupted(const run_context *context);

void context_notice(run_context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Brackets work of the session that an interruption may cut short, as does the passing of `seconds`. The second
 * returns whether that happened, and then clears the error of the work, which means nothing. */
void context_begin_optional(run_context *context, double seconds);
bool context_end_optional(run_context *context, GError **error);

#endif
