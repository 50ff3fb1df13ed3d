#include "harness/base/process/watchdog.h"

#include <glib.h>
#include <signal.h>
#include <unistd.h>

int64_t watchdog_memory_held(pid_t id) {
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", id);
    g_autofree char *text = NULL;
    char *rest = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    if (rest == NULL) {
        return 0;
    }
    int64_t resident = g_ascii_strtoll(rest, &rest, 10);
    int64_t shared = g_ascii_strtoll(rest, NULL, 10);
    return (resident - shared) * sysconf(_SC_PAGESIZE);
}

bool watchdog_is_timing(const watchdog *self, const call_timer *timer) {
    return timer->calls == self->call && timer->deadline != 0;
}

static watchdog_alarm examine_call(watchdog *self, pid_t id, const call_timer *timer, int64_t memory_bound) {
    int64_t call = timer->calls;
    int64_t deadline = timer->deadline;
    watchdog_alarm alarm = ALARM_NONE;
    if (deadline == 0) {
        return ALARM_NONE;
    }
    if (watchdog_memory_held(id) > memory_bound) {
        alarm = ALARM_MEMORY;
    } else if (call != self->call || id != self->watch.watched) {
        stopwatch_start(&self->watch, id);
    } else if (stopwatch_read(&self->watch) > timer->time_limit && g_get_monotonic_time() > deadline) {
        alarm = ALARM_HANG;
    }
    self->call = call;
    return watchdog_is_timing(self, timer) ? alarm : ALARM_NONE;
}

watchdog_alarm watchdog_check(watchdog *self, pid_t id, const call_timer *timer, int64_t memory_bound) {
    if (self->alarm != ALARM_NONE && id == self->aborted) {
        if (cutoff_passed(self->grace)) {
            kill(id, SIGKILL);
        }
        return self->alarm;
    }
    self->alarm = examine_call(self, id, timer, memory_bound);
    if (self->alarm != ALARM_NONE) {
        self->aborted = id;
        self->grace = cutoff_after(watchdog_seconds_to_end(self->alarm));
        kill(id, SIGABRT);
    }
    return self->alarm;
}

double watchdog_seconds_to_end(watchdog_alarm alarm) {
    return alarm == ALARM_MEMORY ? 1 : 5;
}
