/* Watches a worker's calls through its flight record, and ends one that takes too long or too much memory. */
#ifndef OPFUZZ_RUN_SESSION_WATCHDOG_H
#define OPFUZZ_RUN_SESSION_WATCHDOG_H

#include "harness/base/process/stopwatch.h"
#include "harness/judge/trial.h"

typedef enum { ALARM_NONE, ALARM_HANG, ALARM_MEMORY } watchdog_alarm;

/* All zero is ready for use. */
typedef struct {
    int64_t call; /* the one being timed */
    stopwatch watch;
} watchdog;

/* The most memory that a worker may hold while it checks a case whose tensors take `case_bytes`. */
int64_t watchdog_memory_bound(int64_t case_bytes);

/* The bytes that a process holds of its own, without files and shared blocks. */
int64_t watchdog_memory_held(pid_t worker);

/* Call it about every STOPWATCH_TICK. On an alarm it has sent SIGABRT, so that the worker prints where it was and ends;
 * wait a few seconds for that, and then kill it. */
watchdog_alarm watchdog_check(watchdog *dog, pid_t worker, const flight_record *flight, int64_t memory_bound);

#endif
