#include "harness/cli/campaign/recheck.h"

#include "harness/base/installation.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

static const double shrink_seconds = 3;

/* The cases of one key, replayed. */
typedef struct {
    const char *key;
    bool own_only; /* cases that other targets left under this key prove nothing by passing or being skipped */
    int passes;
    bool reproduced;
    bool flaky;  /* a case of it once failed to repeat */
    char *doubt; /* why it cannot be called fixed */
} key_recheck;

static const json_t *earlier_entry(const campaign_state *self, const char *key) {
    for (size_t i = 0; i < json_array_size(self->earlier); i++) {
        if (g_str_equal(json_member_text(json_array_get(self->earlier, i), "key"), key)) {
            return json_array_get(self->earlier, i);
        }
    }
    return NULL;
}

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

static void doubt(key_recheck *state, const char *why, const char *detail) {
    if (state->doubt == NULL) {
        state->doubt = g_strconcat(why, detail, NULL);
    }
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
        doubt(state, "its case could not be read: ", cause->message);
        return true;
    }
    if (!op_set_has(self->settings->fuzzing.search.ops, c.op)) {
        doubt(state, "its operator was not run", "");
        return true;
    }
    if (!session_check(self->checking, &c, NULL, result, NULL, &cause)) {
        doubt(state, "there was no time to replay it", "");
        return campaign_state_drop_cutoff_error(self, g_steal_pointer(&cause), error);
    }
    const finding *found = verdict_find(result, state->key);
    bool wanted = result->valid || self->settings->fuzzing.search.invalid || earlier_entry(self, state->key) != NULL;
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
        doubt(state, "its case now fails as ", result->findings[0].key);
    } else {
        doubt(state, "its case was skipped: ", result->reason);
    }
    return true;
}

static void record_absence(campaign_state *self, key_recheck *state) {
    const json_t *entry = earlier_entry(self, state->key);
    bool same_build = g_str_equal(json_member_text(json_object_get(entry, "last_seen"), "build"),
                                  json_member_text(self->night, "build"));
    if (same_build && (state->flaky || json_is_false(json_object_get(entry, "repeats")))) {
        doubt(state, "it never repeated on demand, and the build is the same", "");
    }
    if (state->passes == 0) {
        doubt(state, "it has no case to replay", "");
    }
    if (entry != NULL && state->doubt != NULL) {
        json_object_set_new(json_object_get(self->night, "unverified"), state->key, json_text(state->doubt));
    } else if (entry != NULL) {
        json_array_add_text_once(json_object_get(self->night, "passed"), state->key);
    }
}

static bool recheck_key(campaign_state *self, const char *key, GError **error) {
    static const char *const names[] = {"case.json", "original.json"};
    if (campaign_state_has_seen(self, key)) {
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
    g_free(state.doubt);
    return well;
}

bool recheck_findings(campaign_state *self, GError **error) {
    g_autoptr(json_t) keys = json_array();
    for (size_t i = 0; i < json_array_size(self->earlier); i++) {
        json_array_add_text_once(keys, json_member_text(json_array_get(self->earlier, i), "key"));
    }
    g_autoptr(GPtrArray) stored = store_list(self->folder->path);
    for (guint i = 0; i < stored->len; i++) {
        json_array_add_text_once(keys, stored->pdata[i]);
    }
    for (size_t i = 0; i < json_array_size(keys); i++) {
        if (!recheck_key(self, json_string_value(json_array_get(keys, i)), error)) {
            return false;
        }
    }
    return true;
}

static void count_regression(campaign_state *self, const char *result) {
    json_member_increment(json_object_get(self->night, "regressions"), result);
}

static bool save_regression(campaign_state *self, const op_case *c, const verdict *result, const char *log,
                            GError **error) {
    const char *folder = self->folder->path;
    for (const finding *found = result->findings; found < result->findings + result->finding_count; found++) {
        /* Only the saved case can tell whether this is the old fault or another. */
        if (!recheck_key(self, found->key, error)) {
            return false;
        }
        if (campaign_state_has_seen(self, found->key)) {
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

/* The shipped cases are for any target, so they keep to the night's flags. A user's own are all meant. */
static bool replay_regression(campaign_state *self, const char *path, bool shipped, GError **error) {
    const search_settings *search = &self->settings->fuzzing.search;
    g_auto(op_case) c = {0};
    g_autoptr(GError) cause = NULL;
    g_autofree verdict *result = g_new(verdict, 1);
    if (!case_file_read(path, session_settings(self->checking)->memory_limit, &c, NULL, &cause)) {
        campaign_note(self->folder, "a regression case was not replayed: %s", cause->message);
        count_regression(self, shipped ? "skip" : "error");
        return true;
    }
    case_drop_recordings(&c);
    if (!op_set_has(search->ops, c.op) || (shipped && !search_admits(search, &c))) {
        return true;
    }
    if (!session_check(self->checking, &c, NULL, result, NULL, &cause)) {
        count_regression(self, "no_time");
        return campaign_state_drop_cutoff_error(self, g_steal_pointer(&cause), error);
    }
    count_regression(self, outcome_name(result->outcome));
    g_autofree char *log = g_strdup(session_log(self->checking));
    return save_regression(self, &c, result, log, error);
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
    json_object_set_new(self->night, "regressions",
                        json_pack("{si si si si si}", "pass", 0, "fail", 0, "skip", 0, "error", 0, "no_time", 0));
    g_autofree char *shipped = installation_path("share/opfuzz/corpora/regressions");
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    bool well = true;
    for (const char *const *corpus = self->settings->regression_paths; well && *corpus != NULL; corpus++) {
        well = case_file_list(*corpus, paths, error);
    }
    well = well && case_file_list(shipped, paths, error);

    g_autofree char *real_shipped = real_path(shipped);
    g_autoptr(GHashTable) replayed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; well && i < paths->len; i++) {
        char *real = real_path(paths->pdata[i]);
        bool ours = is_shipped(real, real_shipped);
        well = !g_hash_table_add(replayed, real) || replay_regression(self, paths->pdata[i], ours, error);
    }
    return well;
}
