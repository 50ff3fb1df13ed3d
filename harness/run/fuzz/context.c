#include "harness/run/fuzz/context.h"

#include <math.h>

double context_seconds(const run_context *context) {
    return (double)(g_get_monotonic_time() - context->start) / G_USEC_PER_SEC;
}

double context_seconds_left(const run_context *context) {
    return context->settings->seconds > 0 ? context->settings->seconds - context_seconds(context) : INFINITY;
}

bool context_interrupted(const run_context *context) {
    return context->settings->interrupted != NULL && *context->settings->interrupted;
}

void context_notice(run_context *context, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *sentence = g_strdup_vprintf(format, values);
    va_end(values);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    if (context->observer->notice != NULL) {
        context->observer->notice(context->observer->context, sentence);
    }
}

void context_begin_optional(run_context *context, double seconds) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    context->cutoff = context_seconds(context) + MAX(seconds, 0);
    context->session_cut = false;
}

bool context_end_optional(run_context *context) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    context->cutoff = 0;
    session_interrupt(context->checking, false);
    return context->session_cut;
}

void context_enforce_cutoff(run_context *context) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    bool due = context_seconds(context) > context->cutoff || context_interrupted(context);
    if (context->cutoff > 0 && due && !context->session_cut) {
        context->session_cut = true;
        session_interrupt(context->checking, true);
    }
}
