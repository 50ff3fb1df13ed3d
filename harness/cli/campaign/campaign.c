#include "harness/cli/campaign/campaign.h"

#include "harness/cli/campaign/line_coverage.h"
#include "harness/cli/campaign/recheck.h"
#include "harness/cli/campaign/slices.h"
#include "harness/report/explain/profile.h"
#include "harness/report/history.h"
#include "harness/report/summaries.h"
#include "harness/run/findings/store.h"
#include "harness/run/findings/unchecked.h"
#include "harness/run/records/night.h"

/* The most of the night's time that these stages may take. */
static const double findings_share = 0.3;
static const double giants_share = 0.25;
static const double profile_seconds = 2;
static const double shortest_night_for_giants = 1800;

/* The closing stages get a fixed time and a little of the night, in four parts: the last findings' shrinking, pruning,
 * line coverage and the report. */
static double closing_share(const campaign_settings *settings) {
    double budget = settings->fuzzing.seconds;
    return budget > 0 ? MIN(0.3, (16 + MIN(budget / 50, 300)) / budget) : 0;
}

/* The share of the night at which a stage ends, if it starts now and takes `share`. */
static double share_from_now(const campaign_state *self, double share) {
    double budget = self->settings->fuzzing.seconds;
    return share + (budget > 0 ? 1 - campaign_state_seconds_until(self, 1) / budget : 0);
}

static bool run_giants(campaign_state *self, GError **error) {
    const campaign_settings *settings = self->settings;
    if (settings->giants == GIANTS_IF_TIME && settings->fuzzing.seconds < shortest_night_for_giants) {
        campaign_note(self->folder,
                      "the giant cases were left out: they run in a night of 30 minutes or more, or with --giant");
        return true;
    }
    return settings->giants == GIANTS_NEVER || slices_run_giants(self, share_from_now(self, giants_share), error);
}

static bool run_stages(campaign_state *self, GError **error) {
    double part = closing_share(self->settings) / 4;
    bool well = !campaign_state_begin_stage(self, 1 - 4 * part) || recheck_regressions(self, error);
    well = well && (!campaign_state_begin_stage(self, MIN(share_from_now(self, findings_share), 1 - 3 * part)) ||
                    recheck_findings(self, error));
    well = well && (!campaign_state_begin_stage(self, 1 - 3 * part) ||
                    (run_giants(self, error) && slices_search(self, 1 - 4 * part, error)));
    well = well && (!campaign_state_begin_stage(self, 1 - 2 * part) || self->stopping ||
                    slices_prune(self, 1 - 2 * part, error));
    if (well && campaign_state_begin_stage(self, 1 - part)) {
        profile_corpus(self->checking, self->folder->path, &self->settings->fuzzing.search,
                       MIN(campaign_state_seconds_until(self, 1 - part) / 4, profile_seconds),
                       json_object_get(json_object_get(self->night, "run"), "ops"));
        line_coverage_measure(self, campaign_state_seconds_until(self, 1 - part));
    }
    return well;
}

static void note_unseen_known_entries(campaign_state *self) {
    g_autoptr(GPtrArray) unseen = known_list_unseen(self->settings->fuzzing.known);
    for (guint i = 0; i < unseen->len; i++) {
        campaign_note(self->folder, "known, but did not occur: %s", (const char *)unseen->pdata[i]);
    }
}

/* A finding is recorded before it is shrunk, but the summary should describe the case that its reader will open. */
static void adopt_shrunk_messages(campaign_state *self) {
    const char *key = NULL;
    json_t *sighting = NULL;
    json_object_foreach(json_object_get(self->night, "seen"), key, sighting) {
        g_autofree char *path = store_case_path(self->folder->path, key);
        g_autoptr(json_t) saved = json_read(path, NULL);
        const json_t *record = json_object_get(saved, "finding");
        bool same_build = false;
        for (int i = 0; i < session_settings(self->checking)->target_count; i++) {
            same_build |= g_str_equal(json_member_text(record, "build"), session_target_build(self->checking, i));
        }
        if (same_build && json_is_true(json_object_get(record, "shrunk"))) {
            json_object_set_new(sighting, "message", json_text(json_member_text(record, "message")));
        }
    }
}

static json_t *history_with(const campaign_folder *folder, json_t *nights, json_t *night) {
    g_autoptr(json_t) no_notes = json_array();
    json_object_set(nights, "tonight", night);
    return history_create(folder->path, nights, no_notes);
}

/* News fails the night anyway, and may be the reason why nothing was judged. An old finding excuses nothing. */
static void judge_night(campaign_state *self, json_t *nights, GError **failure) {
    g_autoptr(json_t) history = history_with(self->folder, nights, self->night);
    json_int_t left = json_member_integer(json_object_get(self->night, "regressions"), "no_time");
    if (left > 0) {
        fail(failure, STATUS_CANNOT_RUN, "the night ended with %lld regression case%s not run; give it more --time",
             left, left == 1 ? "" : "s");
        return;
    }
    if (!summary_has_news(history, json_member_text(self->night, "target")) &&
        !(fuzz_checked_everything(self->checking, &self->settings->fuzzing.search, self->totals, failure) &&
          (!self->settings->fuzzing.require || unchecked_require_none(json_object_get(self->night, "run"), failure)))) {
        return;
    }
    if (json_member_integer(json_object_get(self->night, "regressions"), "error") > 0) {
        fail(failure, STATUS_BAD_INPUT, "a regression case could not be read; the summary names it");
    }
}

/* On disk the night stays unfinished, so that a summary which nobody got is given again. */
static exit_status close_night(campaign_state *self, json_t *nights, GError *failure, json_t **folder_history,
                               GError **error) {
    const char *name = json_member_text(self->night, "target");
    json_object_set(self->night, "notes", self->folder->notes);
    json_object_set_new(self->night, "error", failure != NULL ? json_text(failure->message) : NULL);
    bool saved = night_save(self->folder->path, self->night, error);
    bool whole = !campaign_state_interrupted(self) && (failure == NULL || error_status(failure) != STATUS_CANNOT_RUN);
    json_object_set_new(self->night, "finished", json_boolean(whole));
    g_autoptr(json_t) history = history_with(self->folder, nights, self->night);
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach(json_object_get(history_target(history, name), "findings"), i, entry) {
        if (finding_is_news(entry)) {
            json_array_append(json_object_get(self->night, "reported"), json_object_get(entry, "key"));
        }
    }
    *folder_history = json_incref(history);
    if (!saved || !summaries_write(self->folder->path, history, name, self->settings->junit_path, error)) {
        json_object_set_new(self->night, "finished", json_false());
    } else if (failure != NULL) {
        g_propagate_error(error, g_error_copy(failure));
    }
    return summary_has_news(history, name) ? STATUS_FINDING : STATUS_CLEAN;
}

exit_status campaign_run(session *checking, campaign_folder *folder, const campaign_settings *settings,
                         const fuzz_observer *observer, json_t **folder_history, json_t **night, GError **error) {
    if (!campaign_repair(folder, error)) {
        return STATUS_CANNOT_RUN;
    }
    g_autoptr(json_t) nights = nights_load(folder->path, folder->notes);
    g_autoptr(json_t) before = history_create(folder->path, nights, folder->notes);
    g_autoptr(GPtrArray) saved_keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(fuzz_summary) totals = fuzz_summary_create();
    *night = night_create(checking, settings->name, nights);
    json_object_set_new(*night, "seed", json_integer((json_int_t)settings->fuzzing.seed));
    if (settings->fuzzing.shard_count > 0) {
        json_object_set_new(*night, "shard",
                            json_pack("{sI sI}", "index", (json_int_t)settings->fuzzing.shard, "count",
                                      (json_int_t)settings->fuzzing.shard_count));
    }
    campaign_state self = {
        .checking = checking,
        .folder = folder,
        .settings = settings,
        .observer = observer,
        .night = *night,
        .earlier = json_object_get(history_target(before, json_member_text(*night, "target")), "findings"),
        .saved_keys = saved_keys,
        .totals = totals,
    };
    g_autoptr(GError) failure = NULL;
    campaign_state_start_clock(&self);
    bool ran = night_save(folder->path, *night, &failure) && run_stages(&self, &failure);
    campaign_state_stop_clock(&self);
    if (ran) {
        adopt_shrunk_messages(&self);
        note_unseen_known_entries(&self);
        judge_night(&self, nights, &failure);
    }
    return close_night(&self, nights, failure, folder_history, error);
}

bool campaign_conclude(const campaign_folder *folder, json_t *night, GError **error) {
    return !json_is_true(json_object_get(night, "finished")) || night_save(folder->path, night, error);
}
