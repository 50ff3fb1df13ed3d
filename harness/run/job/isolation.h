/* Runs libFuzzer's cases. Normally that is in its own process, which is fastest. For a while after a death it is in a
 * fork of it, as AFL++ does, so that each further crash costs a fork and not the engine's whole state. */
#ifndef OPFUZZ_RUN_JOB_ISOLATION_H
#define OPFUZZ_RUN_JOB_ISOLATION_H

#include "harness/run/job/runner.h"

/* Set the first three members, and leave the rest zero. */
typedef struct {
    const exchange *link;
    const edge_counters *live;
    runner *running;
    pid_t child;
    int channel;
    bool handler_installed;
} isolation;

/* As runner_check, with the counters set in this process. */
bool isolation_check(isolation *self);

#endif
