/* A case that ended the process that ran it. The dying process leaves only a hash of its stack; whichever process
 * notices the death does the rest. */
#ifndef OPFUZZ_RUN_JOB_WORKER_CRASH_H
#define OPFUZZ_RUN_JOB_WORKER_CRASH_H

#include "harness/run/job/exchange.h"

/* A death without a word is put down to someone else's kill, until there have been this many. */
enum { SILENT_DEATHS = 3 };

/* Has this process note where it dies in `job`, and die quickly. It needs the sanitizers' runtime. */
void worker_crash_install_handler(job_state *job);

/* Counts the case in progress as dead, and backs off from its like. Fills `event` but for its text, and returns whether
 * it is worth examining. */
bool worker_crash_record(run_state *run, int job_number, job_event *event);

/* Counts a case that the job gave up on, which has been counted, and fills `event`. */
void worker_crash_record_slow(run_state *run, int job_number, const op_case *c, job_event *event);

/* In a worker: if the last case never came back, counts it and reports it. */
void worker_crash_report(const exchange *link);

#endif
