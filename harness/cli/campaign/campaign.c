#include "harness/cli/campaign/campaign.h"

#include "harness/cli/campaign/line_coverage.h"
#include "harness/cli/campaign/recheck.h"
#include "harness/cli/campaign/slices.h"
#include "harness/report/explain/profile.h"
#include "harness/report/summaries.h"
#include "harness/run/findings/store.h"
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
    well = well && (!campaign_state_begin_stage(self, 1 - 2 * part) || campaign_state_is_stopping(self) ||
                    slices_prune(self, 1 - 2 * part, error));
    if (well && campaign_state_begin_stage(self, 1 - part)) {
        profile_corpus(self->checking, self->folder->path, &self->settings->fuzzing.search,
                       MIN(campaign_state_seconds_until(self, 1 - part) / 4, profile_seconds),
                       json_object_get(self->night->counts, "ops"));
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
static void take_shrunk_messages(campaign_state *self) {
    for (guint i = 0; i < self->night->keys->len; i++) {
        key_record *entry = self->night->keys->pdata[i];
        g_autofree char *path = store_case_path(self->folder->path, entry->key);
        g_autoptr(json_t) saved = json_read(path, NULL);
        const json_t *found = json_object_get(saved, "finding");
        for (int index = 0; index < session_settings(self->checking)->target_count; index++) {
            if (g_str_equal(json_member_text(found, "build"), session_target_build(self->checking, index)) &&
                json_member_is_true(found, "shrunk")) {
                entry->message = record_text(json_member_text(found, "message"));
            }
        }
    }
}

/* News fails the night anyway, and may be the reason why nothing was judged. An old finding excuses nothing. */
static bool check_night(const campaign_state *self, GPtrArray *nights, GError **error) {
    g_autoptr(history) all = history_create(self->folder->path, nights, NULL, self->night);
    int64_t left = self->night->regressions[REGRESSION_NO_TIME];
    return (left == 0 ||
            fail(error, STATUS_CANNOT_RUN,
                 "the night ended with %" G_GINT64_FORMAT " regression case%s not run; give it more --time", left,
                 left == 1 ? "" : "s")) &&
           (history_has_news(all) || fuzz_checked_everything(self->checking, &self->settings->fuzzing, self->totals,
                                                             self->night->counts, error)) &&
           (self->night->regressions[REGRESSION_UNREADABLE] == 0 ||
            fail(error, STATUS_BAD_INPUT, "a regression case could not be read; the summary names it"));
}

static history *close_night(campaign_state *self, GPtrArray *nights, const GError *failure, GError **error) {
    run_record *night = self->night;
    json_array_extend(night->notes, self->folder->notes);
    night->error = failure != NULL ? record_text(failure->message) : NULL;
    bool saved = night_save(self->folder->path, night, error);
    night->finished =
        !campaign_state_interrupted(self) && (failure == NULL || error_status(failure) != STATUS_CANNOT_RUN);
    history *all = history_create(self->folder->path, nights, NULL, night);
    const GPtrArray *findings = history_own_target(all)->findings;
    for (guint i = 0; i < findings->len && finding_is_news(findings->pdata[i]); i++) {
        record_key(night, ((const finding_history *)findings->pdata[i])->latest.key)->reported = true;
    }
    if (!saved || !summaries_write(all, self->settings->junit_path, error)) {
        night->finished = false;
    } else if (failure != NULL) {
        g_propagate_error(error, g_error_copy(failure));
    }
    return all;
}

history *campaign_run(session *checking, campaign_folder *folder, const campaign_settings *settings,
                      const fuzz_observer *observer, run_record **night, GError **error) {
    if (!campaign_repair(folder, error)) {
        return NULL;
    }
    g_autoptr(GPtrArray) nights = nights_load(folder->path, folder->notes);
    *night = night_create(checking, settings->name, nights);
    (*night)->seed = (int64_t)settings->fuzzing.seed;
    (*night)->shard = settings->fuzzing.shard;
    (*night)->shard_count = settings->fuzzing.shard_count;
    g_autoptr(history) before = history_create(folder->path, nights, NULL, *night);
    g_autoptr(fuzz_summary) totals = fuzz_summary_create();
    campaign_state self = {checking, folder,          settings, observer, *night, history_own_target(before),
                           nights,   .totals = totals};
    g_autoptr(GError) failure = NULL;
    bool ran = night_save(folder->path, *night, &failure) && run_stages(&self, &failure);
    /* The night's deadline must not end what the command does after it. */
    session_set_cutoff(checking, (cutoff){.flag = settings->fuzzing.interrupted});
    if (ran) {
        take_shrunk_messages(&self);
        note_unseen_known_entries(&self);
        check_night(&self, nights, &failure);
    }
    return close_night(&self, nights, failure, error);
}
