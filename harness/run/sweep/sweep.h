/* A sweep: jobs take the pieces that a journal lacks, each in a session of its own. */
#ifndef OPFUZZ_RUN_SWEEP_SWEEP_H
#define OPFUZZ_RUN_SWEEP_SWEEP_H

#include "harness/run/session/session.h"
#include "harness/run/sweep/journal.h"

typedef struct {
    const char *folder;
    const op_case *call; /* from space_plan */
    int jobs;
    int64_t shard; /* it takes the pieces whose numbers leave this remainder by `shard_count` */
    int64_t shard_count;
    double seconds; /* 0 for no limit */
    const atomic_bool *interrupted;
    void (*progress)(int64_t done, int64_t earlier, int64_t total, double seconds); /* in pieces */
    void (*notice)(const char *sentence);
} sweep_settings;

/* What makes one sweep another, for journal_open. */
json_t *sweep_subject(const session *checking, const op_case *call, const sweep_space *space);

/* Whether the journal has every piece of the shard. */
bool sweep_is_finished(const sweep_journal *journal, const sweep_settings *settings);

/* Saves findings in the folder. `checking` serves the first job. A sweep that had finished starts again, since a target
 * may have changed in ways that its build does not show. */
bool sweep_run(session *checking, sweep_journal *journal, const sweep_settings *settings, GError **error);

/* Adds the pieces and findings of another folder's sweep. `into` is opened by the first call. */
bool sweep_merge(sweep_journal **into, const char *folder, const char *source, journal_warner *warn, GError **error);

#endif
