#include "harness/cli/campaign/campaign_state.h"

#include "harness/run/records/night.h"

#include <math.h>

bool campaign_state_interrupted(const campaign_state *self) {
    return cutoff_passed((cutoff){.flag = self->settings->fuzzing.interrupted});
}

bool campaign_state_is_stopping(const campaign_state *self) {
    return cutoff_passed(session_cutoff(self->checking));
}

double campaign_state_seconds_until(const campaign_state *self, double share) {
    double budget = self->settings->fuzzing.seconds;
    return budget > 0 ? budget * share - seconds_since(self->settings->started) : INFINITY;
}

bool campaign_state_begin_stage(campaign_state *self, double share) {
    cutoff signal = {.flag = self->settings->fuzzing.interrupted};
    session_set_cutoff(self->checking, cutoff_within(signal, campaign_state_seconds_until(self, share)));
    return !campaign_state_interrupted(self);
}

bool campaign_state_drop_cutoff_error(const campaign_state *self, GError *cause, GError **error) {
    if (cause == NULL || (campaign_state_is_stopping(self) && cause->domain == error_domain())) {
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
