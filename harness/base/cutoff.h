/* When work must stop: at a time, or once a flag is raised. */
#ifndef OPFUZZ_BASE_CUTOFF_H
#define OPFUZZ_BASE_CUTOFF_H

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

/* All zero is never. */
typedef struct {
    gint64 time;             /* by g_get_monotonic_time; 0 for none */
    const atomic_bool *flag; /* a signal handler or another thread may raise it */
} cutoff;

/* The same, but no later than `seconds` from now, which may be infinite. */
static inline cutoff cutoff_within(cutoff outer, double seconds) {
    gint64 time = g_get_monotonic_time() + (gint64)(CLAMP(seconds, 0, 1e9) * G_USEC_PER_SEC);
    return (cutoff){outer.time != 0 ? MIN(outer.time, time) : time, outer.flag};
}

static inline cutoff cutoff_after(double seconds) {
    return cutoff_within((cutoff){0}, seconds);
}

static inline bool cutoff_passed(cutoff stop) {
    return (stop.flag != NULL && *stop.flag) || (stop.time != 0 && g_get_monotonic_time() >= stop.time);
}

/* `start` is by g_get_monotonic_time. */
static inline double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

#endif
