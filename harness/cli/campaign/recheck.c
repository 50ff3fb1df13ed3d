#include "harness/cli/campaign/recheck.h"

#include "harness/base/installation.h"
#include "harness/case/circumstances.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/store.h"
#include "harness/run/fuzz/reproduce.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

static const double shrink_seconds = 3;
enum { REMEMBERED_WORK = 1 << 16 };

/* The cases of one key, replayed. */
typedef struct {
    const char *key;
    bool own_only; /* cases that other targets left under this key prove nothing by passing or being skipped */
    int passes;
    bool reproduced;
    bool flaky;             /* a case of it once failed to repeat */
    const char *unverified; /* why it cannot be called fixed */
} key_recheck;

static bool came_from_target(const campaign_state *self, const json_t *about) {
    const check_settings *settings = session_settings(self->checking);
    bool own = false;
    for (int i = 0; i < settings->target_count; i++) {
        own = own ||
              g_str_equal(settings->targets[i].name, json_member_text(json_object_get(about, "finding"), "target"));
    }
    return own;
}

static bool any_came_from_target(const campaign_state *self, const GPtrArray *places) {
    bool own = false;
    for (guint i = 0; i < places->len && !own; i++) {
        g_autofree char *path = g_build_filename(places->pdata[i], "case.json", NULL);
        g_auto(op_case) c = {0};
        g_autoptr(json_t) about = NULL;
        own = case_file_read(path, INT64_MAX, &c, &about, NULL) && came_from_target(self, about);
    }
    return own;
}

static void cannot_verify(key_recheck *state, const char *why, const char *detail) {
    g_autofree char *sentence = g_strconcat(why, detail, NULL);
    state->unverified = state->unverified != NULL ? state->unverified : record_text(sentence);
}

/* With several targets, the one that the key names must itself have been checked. */
static bool every_target_passed(const campaign_state *self, const verdict *result, const char *key) {
    const check_settings *settings = session_settings(self->checking);
    const char *label = strrchr(key, '@');
    bool passed = true;
    for (int i = 0; i < settings->target_count; i++) {
        g_autofree char *own_label = settings_target_label(settings, i);
        bool concerned = label == NULL || settings->target_count == 1 || g_str_equal(label + 1, own_label);
        passed = passed && (!concerned || result->outcomes[i] == OUTCOME_PASS);
    }
    return passed;
}

static bool recheck_case(campaign_state *self, const char *path, key_recheck *state, GError **error) {
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    g_autoptr(GError) cause = NULL;
    g_autofree verdict *result = g_new(verdict, 1);
    if (!case_file_read(path, session_settings(self->checking)->memory_limit, &c, &about, &cause)) {
        cannot_verify(state, "its case could not be read: ", cause->message);
        return true;
    }
    if (!op_set_has(self->settings->fuzzing.search.ops, c.op)) {
        cannot_verify(state, "its operator was not run", "");
        return true;
    }
    if (!session_check(self->checking, &c, NULL, result, NULL, &cause)) {
        cannot_verify(state, "there was no time to replay it", "");
        return campaign_state_drop_cutoff_error(self, g_steal_pointer(&cause), error);
    }
    const finding *found = verdict_find(result, state->key);
    bool wanted =
        result->valid || self->settings->fuzzing.search.invalid || target_finding(self->earlier, state->key) != NULL;
    if (found != NULL && wanted) {
        state->reproduced = true;
        return campaign_state_saw(self, c.op, found, true, error);
    }
    if (state->own_only && !came_from_target(self, about)) {
        return true;
    }
    state->flaky |= json_is_false(json_object_get(json_object_get(about, "finding"), "repeats"));
    if (every_target_passed(self, result, state->key)) {
        state->passes++;
    } else if (result->finding_count > 0) {
        cannot_verify(state, "its case now fails as ", result->findings[0].key);
    } else {
        cannot_verify(state, "its case was skipped: ", result->reason);
    }
    return true;
}

static void record_absence(campaign_state *self, key_recheck *state) {
    const finding_history *entry = target_finding(self->earlier, state->key);
    if (entry == NULL) {
        return;
    }
    if (entry->last_seen->build == self->night->build && (state->flaky || !entry->latest.repeats)) {
        cannot_verify(state, "it never repeated on demand, and the build is the same", "");
    }
    if (state->passes == 0) {
        cannot_verify(state, "it has no case to replay", "");
    }
    record_key(self->night, state->key)->unverified = state->unverified;
    record_key(self->night, state->key)->passed = state->unverified == NULL;
}

static bool recheck_key(campaign_state *self, const char *key, GError **error) {
    static const char *const names[] = {"case.json", "original.json"};
    if (record_has_seen(self->night, key)) {
        return true;
    }
    g_autoptr(GPtrArray) places = finding_places(self->folder->path, key);
    key_recheck state = {.key = key, .own_only = any_came_from_target(self, places)};
    bool well = true;
    guint tried = 0;
    for (; well && !state.reproduced && tried < 2 * places->len; tried++) {
        g_autofree char *path = g_build_filename(places->pdata[tried / 2], names[tried % 2], NULL);
        well = recheck_case(self, path, &state, error);
    }
    if (state.reproduced && tried > 2) {
        /* The case that fails tonight belongs in findings/. Where the file system cannot swap, it stays superseded. */
        renameat2(AT_FDCWD, places->pdata[0], AT_FDCWD, places->pdata[(tried - 1) / 2], RENAME_EXCHANGE);
    }
    if (well && !state.reproduced) {
        record_absence(self, &state);
    }
    return well;
}

bool recheck_findings(campaign_state *self, GError **error) {
    const GPtrArray *earlier = self->earlier->findings;
    g_autoptr(GPtrArray) stored = store_list(self->folder->path);
    bool well = true;
    for (guint i = 0; well && i < earlier->len; i++) {
        well = recheck_key(self, ((const finding_history *)earlier->pdata[i])->latest.key, error);
    }
    for (guint i = 0; well && i < stored->len; i++) {
        well = target_finding(self->earlier, stored->pdata[i]) != NULL || recheck_key(self, stored->pdata[i], error);
    }
    return well;
}

static bool save_regression(campaign_state *self, const op_case *c, const verdict *result, const char *log,
                            GError **error) {
    const char *folder = self->folder->path;
    for (const finding *found = result->findings; found < result->findings + result->finding_count; found++) {
        /* Only the saved case can tell whether this is the old fault or another. */
        if (!recheck_key(self, found->key, error)) {
            return false;
        }
        if (record_has_seen(self->night, found->key)) {
            continue;
        }
        g_autofree char *superseded = NULL;
        GError *cause = NULL;
        if (!store_supersede(folder, found->key, &superseded, error) ||
            !store_save(folder, session_settings(self->checking), c, result, found, log, error) ||
            !campaign_state_saw(self, c->op, found, true, error)) {
            return false;
        }
        campaign_state_announce(self, "a regression case fails as %s", found->key);
        double seconds = MIN(shrink_seconds, campaign_state_seconds_until(self, 1) / 50);
        store_shrink(folder, found->key, self->checking, seconds, &cause);
        if (!campaign_state_drop_cutoff_error(self, cause, error)) {
            return false;
        }
    }
    return true;
}

/* A case may fail for the state that those before it left, and is then saved with them. */
static bool check_regression(const campaign_state *self, examination *examined, GPtrArray *earlier, GError **error) {
    if (!examination_check(examined, NULL, error)) {
        return false;
    }
    const finding *first = &examined->result.findings[0];
    bool steady = examined->result.finding_count == 0 || record_has_seen(self->night, first->key);
    if ((!steady && !frequency_is_steady(self->checking, &examined->c, first, &steady, error)) ||
        (!steady && !examination_try_as_sequence(examined, earlier, error))) {
        return false;
    }
    if (case_work(&examined->c) <= REMEMBERED_WORK) {
        g_ptr_array_remove_range(earlier, 0, earlier->len / (MOST_EARLIER_CALLS - 1));
        calls_add(earlier, &examined->c);
    }
    return true;
}

/* The shipped cases are for any target, so they keep to the night's flags. A user's own are all meant. */
static bool replay_regression(campaign_state *self, const char *path, bool shipped, GPtrArray *earlier,
                              GError **error) {
    const search_settings *search = &self->settings->fuzzing.search;
    g_autoptr(examination) examined = examination_create(self->checking);
    op_case *c = &examined->c;
    g_autoptr(GError) cause = NULL;
    if (!case_file_read(path, session_settings(self->checking)->memory_limit, c, NULL, &cause)) {
        campaign_note(self->folder, "a regression case was not replayed: %s", cause->message);
        self->night->regressions[shipped ? (int)OUTCOME_SKIP : REGRESSION_UNREADABLE]++;
        return true;
    }
    case_drop_recordings(c);
    if (!op_set_has(search->ops, c->op) || (shipped && !search_admits(search, c))) {
        return true;
    }
    if (!check_regression(self, examined, earlier, &cause)) {
        self->night->regressions[REGRESSION_NO_TIME]++;
        return campaign_state_drop_cutoff_error(self, g_steal_pointer(&cause), error);
    }
    self->night->regressions[examined->result.outcome]++;
    return save_regression(self, c, &examined->result, examined->log, error);
}

/* A broken link keeps its name, and gets its error when it is read. */
static char *real_path(const char *path) {
    char *real = realpath(path, NULL);
    return real != NULL ? real : g_strdup(path);
}

/* Only subfolders are shipped. In a checkout, what lies beside them was promoted by its user. */
static bool is_shipped(const char *real, const char *real_shipped) {
    g_autofree char *below = g_strconcat(real_shipped, "/", NULL);
    return g_str_has_prefix(real, below) && strchr(real + strlen(below), '/') != NULL;
}

bool recheck_regressions(campaign_state *self, GError **error) {
    self->night->ran_regressions = true;
    g_autofree char *shipped = installation_path("share/opfuzz/corpora/regressions");
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    bool well = true;
    for (const char *const *corpus = self->settings->regression_paths; well && *corpus != NULL; corpus++) {
        well = case_file_list(*corpus, paths, error);
    }
    well = well && case_file_list(shipped, paths, error);

    g_autofree char *real_shipped = real_path(shipped);
    g_autoptr(GPtrArray) earlier = calls_create();
    g_autoptr(GHashTable) replayed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; well && i < paths->len; i++) {
        char *real = real_path(paths->pdata[i]);
        bool ours = is_shipped(real, real_shipped);
        well = !g_hash_table_add(replayed, real) || replay_regression(self, paths->pdata[i], ours, earlier, error);
    }
    return well;
}
