#include "harness/cli/campaign/slices.h"

#include "harness/base/random.h"
#include "harness/run/fuzz/giants.h"
#include "harness/run/fuzz/run_file.h"
#include "harness/run/records/night.h"

#include <math.h>

/* Each slice starts by running the corpus again, so they are few in a short night, and long in a long one. */
static const double longest_slice_seconds = 900;
static const double shortest_slice_seconds = 0.2;
enum { FEWEST_SLICES = 3, JOBS_FOR_ONE_AFL = 4, BASE_WEIGHT = 100, GAIN_WEIGHT = 300 };

void slices_reweigh(const fuzz_summary *last, uint16_t weights[OP_LIMIT]) {
    int64_t best = 1;
    for (int op = 0; op < op_count(); op++) {
        best = MAX(best, last->ops[op].new_entries);
    }
    for (int op = 0; op < op_count(); op++) {
        weights[op] = (uint16_t)(BASE_WEIGHT + GAIN_WEIGHT * last->ops[op].new_entries / best);
    }
}

static void on_finding(void *context, const fuzz_finding *saved) {
    campaign_state *self = context;
    if (record_has_seen(self->night, saved->found.key)) {
        return;
    }
    /* If the record cannot be written now, the slice's end tries again and reports it. */
    campaign_state_saw(self, saved->op, &saved->found, saved->repeats, NULL);
    if (self->observer->finding != NULL) {
        self->observer->finding(self->observer->context, saved);
    }
}

static void on_notice(void *context, const char *sentence) {
    campaign_state_announce(context, "%s", sentence);
}

static bool run_slice(campaign_state *self, fuzz_settings *plan, fuzz_summary *summary, GError **error) {
    g_autoptr(GPtrArray) saved_keys = g_ptr_array_new();
    for (guint i = 0; i < self->night->keys->len; i++) {
        const key_record *entry = self->night->keys->pdata[i];
        if (entry->seen) {
            g_ptr_array_add(saved_keys, (char *)entry->key);
        }
    }
    g_ptr_array_add(saved_keys, NULL);
    plan->saved_keys = (const char *const *)saved_keys->pdata;
    GError *cause = NULL;
    fuzz_run(self->checking, plan, &(fuzz_observer){self, NULL, on_finding, on_notice}, summary, &cause);
    plan->saved_keys = NULL;
    if (summary->started && !plan->prune) {
        g_autoptr(json_t) run = run_to_json(self->checking, plan, summary);
        record_add_counts(self->night, run);
        for (int op = 0; op < op_count(); op++) {
            counts_merge(&self->totals->ops[op].totals, &summary->ops[op].totals);
        }
    }
    campaign_fit_disk(self->folder, self->settings->disk_limit);
    return campaign_state_drop_cutoff_error(self, cause, error) && night_save(self->folder->path, self->night, error);
}

/* Zero seconds would mean no limit. */
static double as_limit(double seconds) {
    return isinf(seconds) ? 0 : MAX(seconds, shortest_slice_seconds);
}

/* libFuzzer is the faster, so it gets the larger share. A lone job gives AFL++ one slice in three. */
static void assign_jobs(const campaign_settings *settings, int slice, int jobs[ENGINE_COUNT]) {
    int afl = settings->jobs > 1 ? MAX(settings->jobs / JOBS_FOR_ONE_AFL, 1) : slice % FEWEST_SLICES == 1;
    jobs[ENGINE_AFL] = !settings->engines[ENGINE_AFL] ? 0 : settings->engines[ENGINE_LIBFUZZER] ? afl : settings->jobs;
    jobs[ENGINE_LIBFUZZER] = settings->jobs - jobs[ENGINE_AFL];
}

bool slices_search(campaign_state *self, double share, GError **error) {
    const fuzz_settings *whole = &self->settings->fuzzing;
    fuzz_settings plan = *whole;
    int count = MAX(FEWEST_SLICES, (int)ceil(whole->seconds / longest_slice_seconds));
    for (int slice = 0; slice < count && !campaign_state_is_stopping(self); slice++) {
        g_autoptr(fuzz_summary) summary = fuzz_summary_create();
        double left = campaign_state_seconds_until(self, share);
        plan.seconds = as_limit(left / (count - slice));
        plan.runs = whole->runs / count + (slice < whole->runs % count);
        plan.seed = random_mix(whole->seed + (uint64_t)slice * RANDOM_INCREMENT) >> 1;
        assign_jobs(self->settings, slice, plan.jobs);
        if ((whole->runs > 0 && plan.runs == 0) || (left <= 0 && slice > 0)) {
            break;
        }
        if (!run_slice(self, &plan, summary, error)) {
            return false;
        }
        self->totals->unanswered = op_set_union(self->totals->unanswered, summary->unanswered);
        slices_reweigh(summary, plan.search.weights);
        campaign_state_announce(
            self,
            "slice %d of %d: %" G_GINT64_FORMAT " cases in %.1f s, and the corpus has %" G_GINT64_FORMAT " entries",
            slice + 1, count, fuzz_summary_totals(summary).cases, summary->seconds, summary->corpus_entries);
    }
    return true;
}

bool slices_run_giants(campaign_state *self, double share, GError **error) {
    g_autoptr(fuzz_summary) summary = fuzz_summary_create();
    fuzz_settings plan = self->settings->fuzzing;
    memset(plan.jobs, 0, sizeof plan.jobs);
    g_autoptr(GHashTable) rounds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < self->nights->len; i++) {
        const run_record *night = self->nights->pdata[i];
        if (night->target == self->night->target) {
            giants_note_night(rounds, json_object_get(night->counts, "giants"), night->round);
        }
    }
    plan.giant_rounds = rounds;
    plan.giant = true;
    plan.finish_giants = false;
    plan.runs = 0;
    plan.seconds = as_limit(campaign_state_seconds_until(self, share));
    campaign_state_announce(self, "running the giant cases");
    return run_slice(self, &plan, summary, error);
}

bool slices_prune(campaign_state *self, double share, GError **error) {
    g_autoptr(fuzz_summary) summary = fuzz_summary_create();
    fuzz_settings plan = self->settings->fuzzing;
    plan.jobs[ENGINE_LIBFUZZER] = 1;
    plan.jobs[ENGINE_AFL] = 0;
    plan.prune = true;
    plan.runs = 0;
    plan.seconds = as_limit(campaign_state_seconds_until(self, share));
    return run_slice(self, &plan, summary, error);
}
