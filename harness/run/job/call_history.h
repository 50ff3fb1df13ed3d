/* The latest calls of a job's process, kept in shared memory so that a fault which needs them can be repeated. */
#ifndef OPFUZZ_RUN_JOB_CALL_HISTORY_H
#define OPFUZZ_RUN_JOB_CALL_HISTORY_H

#include "harness/search/search.h"

#include <stdatomic.h>

enum { HISTORY_BYTES = 1 << 23 };

/* Positions count all bytes ever added. */
typedef struct {
    uint64_t begin;
    uint64_t end;
} history_span;

/* All zero is empty. The job writes it, and runs on while the supervisor reads. */
typedef struct {
    uint64_t begin;
    atomic_uint_least64_t end;
    uint8_t ring[HISTORY_BYTES];
} call_history;

/* Notes that the target was called `calls` times with this input. */
void call_history_add(call_history *self, engine_input input, int64_t calls);

/* For a new process, which has none of the old one's state. */
void call_history_clear(call_history *self);

history_span call_history_span(const call_history *self);

/* The last calls of a span, as a list of circumstances.h: as many as it may hold and the ring still has. */
GPtrArray *call_history_read(const call_history *self, history_span span);

#endif
