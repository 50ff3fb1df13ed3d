#include "harness/base/process/stopwatch.h"

#include "harness/base/files.h"

#include <string.h>
#include <time.h>

/* A longer gap between readings means that we were stopped too, and saw nothing of it. */
static const double longest_gap = 0.5;

/* Waiting for a disk is the machine's doing, but a stuck driver looks the same and must time out in the end. */
static const double disk_wait_weight = 0.1;

static double seconds_by(clockid_t clock) {
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double processor_seconds(pid_t id) {
    clockid_t clock = 0;
    return clock_getcpuclockid(id, &clock) == 0 ? seconds_by(clock) : 0;
}

/* How much of the clock's time counts beside processor time, going by the states of the threads. */
static double idle_weight(pid_t id) {
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", id);
    g_autoptr(GPtrArray) threads = folder_list(folder);
    double weight = 1;
    for (guint i = 0; i < threads->len; i++) {
        g_autofree char *path = g_build_filename(folder, threads->pdata[i], "stat", NULL);
        g_autofree char *text = NULL;
        const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
        int state = name_end != NULL ? name_end[2] : 'S';
        if (state == 'R' || state == 'T' || state == 't') {
            return 0;
        }
        if (state == 'D') {
            weight = disk_wait_weight;
        }
    }
    return weight;
}

void stopwatch_start(stopwatch *watch, pid_t watched) {
    *watch = (stopwatch){watched, 0, seconds_by(CLOCK_MONOTONIC), processor_seconds(watched)};
}

double stopwatch_read(stopwatch *watch) {
    stopwatch before = *watch;
    stopwatch_start(watch, before.watched);
    double passed = watch->last_clock - before.last_clock;
    double computed = MIN(watch->last_processor - before.last_processor, passed);
    double idled = idle_weight(watch->watched) * MIN(passed, longest_gap);
    watch->counted = before.counted + MAX(computed, idled);
    return watch->counted;
}
