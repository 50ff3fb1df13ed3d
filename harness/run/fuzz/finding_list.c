#include "harness/run/fuzz/finding_list.h"

#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/store.h"

static const double shrink_seconds = 3;
static const double last_shrink_seconds = 10; /* for the one finding of --stop-on-finding */
static const double overtime_seconds = 1;     /* past the run's time, for all shrinking together */

void finding_list_release(finding_list *self) {
    g_queue_clear_full(&self->unshrunk, g_free);
}

fuzz_finding *finding_list_find(const finding_list *self, const char *key) {
    const GArray *findings = self->context->summary->findings;
    for (guint i = 0; i < findings->len; i++) {
        if (g_str_equal(g_array_index(findings, fuzz_finding, i).found.key, key)) {
            return &g_array_index(findings, fuzz_finding, i);
        }
    }
    return NULL;
}

bool finding_list_has(const finding_list *self, const char *key) {
    const fuzz_finding *entry = finding_list_find(self, key);
    return entry != NULL && entry->repeats;
}

/* A hang is taken on trust, since to see it again takes the whole time limit. */
static bool still_fails(const run_context *context, const char *path, const finding *found) {
    g_auto(op_case) c = {0};
    g_autofree verdict *result = g_new(verdict, 1);
    return case_file_read(path, session_settings(context->checking)->memory_limit, &c, NULL, NULL) &&
           (found->kind == KIND_HANG || (session_check(context->checking, &c, NULL, result, NULL, NULL) &&
                                         verdict_find(result, found->key) != NULL));
}

/* An earlier run, perhaps of another target, saved a case under this key that would not show today's fault. */
static bool set_aside(run_context *context, const char *key, GError **error) {
    g_autofree char *new_place = NULL;
    if (!store_supersede(context->settings->folder, key, &new_place, error)) {
        return false;
    }
    context_notice(context, "an earlier case with the key %s no longer fails so; it is now in %s", key, new_place);
    return true;
}

static bool save(finding_list *self, const finding_report *seen, const fuzz_finding *entry, GError **error) {
    run_context *context = self->context;
    const fuzz_settings *settings = context->settings;
    const finding *found = &entry->found;
    if (settings->saved_keys != NULL && g_strv_contains(settings->saved_keys, found->key)) {
        return true;
    }
    if (g_file_test(entry->path, G_FILE_TEST_EXISTS)) {
        if (!seen->repeats || still_fails(context, entry->path, found)) {
            return true;
        }
        if (!set_aside(context, found->key, error)) {
            return false;
        }
    }
    if (seen->repeats && !settings->no_shrink) {
        g_queue_push_tail(&self->unshrunk, g_strdup(found->key));
    }
    return store_save(settings->folder, session_settings(context->checking), seen->c, seen->result, found, seen->log,
                      error) &&
           (seen->repeats || store_mark_unrepeated(settings->folder, found->key, error)) &&
           (seen->measured.tries == 0 || store_note_frequency(settings->folder, found->key, seen->measured, error));
}

static bool enter(finding_list *self, const finding_report *seen, const finding *found, GError **error) {
    run_context *context = self->context;
    const fuzz_settings *settings = context->settings;
    fuzz_finding entry = {
        .found = *found,
        .op = seen->c->op,
        .path = store_case_path(settings->folder, found->key),
        .known = settings->known != NULL ? known_list_match(settings->known, found->key) : NULL,
        .repeats = seen->repeats,
        .seconds = seen->seconds,
        .cases = seen->cases,
    };
    if (!save(self, seen, &entry, error)) {
        g_free(entry.path);
        return false;
    }
    if (settings->stop_on_finding && entry.known == NULL) {
        context->called_off = true;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    fuzz_finding *unrepeated = finding_list_find(self, found->key);
    if (unrepeated != NULL) {
        g_free(unrepeated->path);
        *unrepeated = entry;
    } else {
        g_array_append_val(context->summary->findings, entry);
    }
    if (context->observer->finding != NULL) {
        context->observer->finding(context->observer->context, &entry);
    }
    return true;
}

bool finding_list_add(finding_list *self, const finding_report *seen, GError **error) {
    const fuzz_settings *settings = self->context->settings;
    for (int i = 0; i < seen->result->finding_count; i++) {
        const finding *found = &seen->result->findings[i];
        bool enough = settings->stop_on_finding && fuzz_summary_new_findings(self->context->summary) > 0;
        bool is_new = seen->repeats ? !finding_list_has(self, found->key) : finding_list_find(self, found->key) == NULL;
        if (!enough && is_new && !enter(self, seen, found, error)) {
            return false;
        }
    }
    return true;
}

void finding_list_shrink_next(finding_list *self) {
    run_context *context = self->context;
    /* With --stop-on-finding the newest is the one that was waited for, and the others are known. */
    bool last = context->settings->stop_on_finding && fuzz_summary_new_findings(context->summary) > 0;
    g_autofree char *key = last ? g_queue_pop_tail(&self->unshrunk) : g_queue_pop_head(&self->unshrunk);
    if (last) {
        finding_list_release(self);
    }
    double left = context_seconds_left(context) + overtime_seconds;
    double seconds = MIN(last ? last_shrink_seconds : shrink_seconds, left / (2 + self->unshrunk.length));
    if (left <= 0 || context_interrupted(context)) {
        return;
    }
    g_autoptr(GError) cause = NULL;
    context_begin_optional(context, left);
    bool shrunk = store_shrink(context->settings->folder, key, context->checking, seconds, &cause);
    if (!context_end_optional(context, &cause) && !shrunk) {
        context_notice(context, "%s stays as it was found: %s", key, cause->message);
    }
}
