#include "harness/run/session/watchdog.h"

#include <signal.h>
#include <unistd.h>

static const int64_t base_memory = INT64_C(2) << 30;
enum { COPIES_OF_A_CASE = 4 };

int64_t watchdog_memory_bound(int64_t case_bytes) {
    return base_memory + COPIES_OF_A_CASE * MIN(case_bytes, INT64_MAX / 2 / COPIES_OF_A_CASE);
}

int64_t watchdog_memory_held(pid_t worker) {
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", worker);
    g_autofree char *text = NULL;
    char *rest = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    if (rest == NULL) {
        return 0;
    }
    int64_t resident = g_ascii_strtoll(rest, &rest, 10);
    int64_t shared = g_ascii_strtoll(rest, NULL, 10);
    return (resident - shared) * sysconf(_SC_PAGESIZE);
}

watchdog_alarm watchdog_check(watchdog *dog, pid_t worker, const flight_record *flight, int64_t memory_bound) {
    int64_t call = flight->calls;
    int64_t deadline = flight->deadline;
    watchdog_alarm alarm = ALARM_NONE;
    if (deadline == 0) {
        return ALARM_NONE;
    }
    if (watchdog_memory_held(worker) > memory_bound) {
        alarm = ALARM_MEMORY;
    } else if (call != dog->call || worker != dog->watch.watched) {
        stopwatch_start(&dog->watch, worker);
    } else if (stopwatch_read(&dog->watch) > flight->time_limit && g_get_monotonic_time() > deadline) {
        alarm = ALARM_HANG;
    }
    dog->call = call;
    if (alarm == ALARM_NONE || flight->calls != call || flight->deadline == 0) {
        return ALARM_NONE;
    }
    kill(worker, SIGABRT);
    return alarm;
}
