/* One night: replay, fuzz, triage, prune, report. */
#ifndef OPFUZZ_CLI_CAMPAIGN_CAMPAIGN_H
#define OPFUZZ_CLI_CAMPAIGN_CAMPAIGN_H

#include "harness/report/history.h"
#include "harness/run/fuzz/fuzz.h"
#include "harness/run/records/folder.h"

typedef enum { GIANTS_IF_TIME, GIANTS_ALWAYS, GIANTS_NEVER } giant_policy;

typedef struct {
    /* The whole night's budget, with its search, seed, shard and known list. The campaign sets `jobs` for each slice.
     */
    fuzz_settings fuzzing;
    int64_t started; /* by g_get_monotonic_time: the budget counts from here */
    int jobs;
    bool engines[ENGINE_COUNT];
    giant_policy giants;
    int64_t disk_limit;
    const char *name;                    /* under which the target's state is kept, or NULL for its own */
    const char *const *regression_paths; /* NULL-terminated; beside the shipped corpus */
    const char *junit_path;              /* a second place for junit.xml, or NULL */
} campaign_settings;

/* Runs the night, and writes its summaries even when it fails. It returns NULL only if it could not start. `night` gets
 * tonight's record, which the history owns; its findings stay new until the caller saves that. */
history *campaign_run(session *checking, campaign_folder *folder, const campaign_settings *settings,
                      const fuzz_observer *observer, run_record **night, GError **error);

#endif
