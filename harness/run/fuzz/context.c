#include "harness/run/fuzz/context.h"

#include <math.h>

double context_seconds(const run_context *context) {
    return seconds_since(context->start);
}

double context_seconds_left(const run_context *context) {
    return context->settings->seconds > 0 ? context->settings->seconds - context_seconds(context) : INFINITY;
}

bool context_interrupted(const run_context *context) {
    return cutoff_passed((cutoff){context->outer.time, context->settings->interrupted});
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
    session_set_cutoff(context->checking,
                       cutoff_within((cutoff){context->outer.time, context->settings->interrupted}, seconds));
}

bool context_end_optional(run_context *context, GError **error) {
    bool cut = cutoff_passed(session_cutoff(context->checking));
    session_set_cutoff(context->checking, context->outer);
    if (cut) {
        g_clear_error(error);
    }
    return cut;
}
