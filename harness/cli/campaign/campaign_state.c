#include "harness/cli/campaign/campaign_state.h"

#include "harness/run/records/night.h"

#include <math.h>

enum { TICK_MICROSECONDS = 20000 };

bool campaign_state_interrupted(const campaign_state *self) {
    const atomic_bool *flag = self->settings->fuzzing.interrupted;
    return flag != NULL && *flag;
}

static void *keep_time(void *data) {
    campaign_state *self = data;
    for (; !self->over; g_usleep(TICK_MICROSECONDS)) {
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
        if (campaign_state_interrupted(self) || g_get_monotonic_time() > self->deadline) {
            self->stopping = true;
            session_interrupt(self->checking, true);
        }
    }
    return NULL;
}

void campaign_state_start_clock(campaign_state *self) {
    g_mutex_init(&self->lock);
    self->deadline = INT64_MAX;
    self->deadline_thread = g_thread_new("timekeeper", keep_time, self);
}

void campaign_state_stop_clock(campaign_state *self) {
    self->over = true;
    g_thread_join(self->deadline_thread);
    g_mutex_clear(&self->lock);
}

double campaign_state_seconds_until(const campaign_state *self, double share) {
    double budget = self->settings->fuzzing.seconds;
    double spent = (double)(g_get_monotonic_time() - self->settings->started) / G_USEC_PER_SEC;
    return budget > 0 ? budget * share - spent : INFINITY;
}

bool campaign_state_begin_stage(campaign_state *self, double share) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    double seconds = campaign_state_seconds_until(self, share);
    self->deadline = isinf(seconds) ? INT64_MAX : g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC);
    self->stopping = campaign_state_interrupted(self) || seconds <= 0;
    session_interrupt(self->checking, self->stopping);
    return !campaign_state_interrupted(self);
}

bool campaign_state_drop_cutoff_error(const campaign_state *self, GError *cause, GError **error) {
    if (cause == NULL || (self->stopping && cause->domain == error_domain())) {
        g_clear_error(&cause);
        return true;
    }
    g_propagate_error(error, cause);
    return false;
}

void campaign_state_announce(const campaign_state *self, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *sentence = g_strdup_vprintf(format, values);
    va_end(values);
    if (self->observer->notice != NULL) {
        self->observer->notice(self->observer->context, sentence);
    }
}

bool campaign_state_saw(campaign_state *self, const op_descriptor *op, const finding *found, bool repeats,
                        GError **error) {
    key_record *entry = record_key(self->night, found->key);
    entry->seen = true;
    entry->op = record_text(op->name);
    entry->kind = finding_kind_name(found->kind);
    entry->message = record_text(found->message);
    entry->known = record_text(known_list_match(self->settings->fuzzing.known, found->key));
    entry->repeats = repeats;
    return night_save(self->folder->path, self->night, error);
}
