/* Watches another process's calls, and ends one that takes too long or too much memory. */
#ifndef OPFUZZ_BASE_PROCESS_WATCHDOG_H
#define OPFUZZ_BASE_PROCESS_WATCHDOG_H

#include "harness/base/cutoff.h"
#include "harness/base/process/stopwatch.h"

#include <stdatomic.h>

typedef enum { ALARM_NONE, ALARM_HANG, ALARM_MEMORY } watchdog_alarm;

/* The call that a process is in. It may write this itself, in shared memory. */
typedef struct {
    atomic_int_least64_t deadline; /* by g_get_monotonic_time, while there is a call; otherwise 0 */
    atomic_int_least64_t calls;    /* begun so far */
    double time_limit;             /* seconds; set before `deadline` */
} call_timer;

/* All zero is ready for use. */
typedef struct {
    int64_t call; /* the one being timed */
    stopwatch watch;
    watchdog_alarm alarm; /* what the latest check came to */
    pid_t aborted;        /* the process that an alarm was last raised for */
    cutoff grace;         /* its time to end by itself */
} watchdog;

/* The bytes that a process holds of its own, without files and shared blocks. */
int64_t watchdog_memory_held(pid_t id);

/* Call it about every STOPWATCH_TICK. On an alarm it has sent SIGABRT, so that the process prints where it was and
 * ends. The alarm then stands for that process, which a check after watchdog_seconds_to_end kills. */
watchdog_alarm watchdog_check(watchdog *self, pid_t id, const call_timer *timer, int64_t memory_bound);

double watchdog_seconds_to_end(watchdog_alarm alarm);

/* Whether the process is still in the call that the latest check saw. */
bool watchdog_is_timing(const watchdog *self, const call_timer *timer);

#endif
