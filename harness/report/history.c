#include "harness/report/history.h"

#include "harness/run/findings/store.h"
#include "harness/run/findings/unchecked.h"
#include "harness/run/fuzz/counts.h"
#include "harness/run/records/folder.h"

/* More shards than this are not listed one by one. */
enum { MOST_SHARDS = 1 << 16 };

/* The runs of one target that share a round. */
typedef struct {
    const run_record **runs;
    guint count;
} round_runs;

bool finding_is_news(const finding_history *entry) {
    return entry->state <= STATE_BACK && entry->latest.known == NULL;
}

const char *finding_state_words(const finding_history *entry) {
    static const char *const words[] = {"new", "back again", "still open", "fixed"};
    return entry->latest.known != NULL && entry->state != STATE_FIXED ? "known" : words[entry->state];
}

finding_history *target_finding(const target_history *tested, const char *key) {
    for (guint i = 0; i < tested->findings->len; i++) {
        if (g_str_equal(((finding_history *)tested->findings->pdata[i])->latest.key, key)) {
            return tested->findings->pdata[i];
        }
    }
    return NULL;
}

static void finding_destroy(void *entry) {
    g_clear_pointer(&((finding_history *)entry)->replaces, finding_destroy);
    harm_release(&((finding_history *)entry)->harm);
    g_free(entry);
}

static void enter_sighting(target_history *tested, finding_history *entry, const key_record *news,
                           const run_record *run) {
    if (news->seen && entry == NULL) {
        entry = g_new(finding_history, 1);
        *entry = (finding_history){.first_seen = run};
        g_ptr_array_add(tested->findings, entry);
    }
    if (news->seen) {
        *entry = (finding_history){*news, entry->state == STATE_FIXED ? STATE_BACK : entry->state, entry->first_seen,
                                   run, .replaces = entry->replaces};
        entry->latest.unverified = NULL;
    }
}

/* A finding that some run of this round saw stays, whatever another made of it. */
static void enter_replay(G_GNUC_UNUSED target_history *tested, finding_history *entry, const key_record *news,
                         const run_record *run) {
    if (entry == NULL || entry->last_seen->round == run->round || entry->state == STATE_FIXED) {
        return;
    }
    if (news->passed) {
        entry->state = STATE_FIXED;
        entry->fixed = run;
    }
    entry->latest.unverified = news->passed || news->unverified != NULL ? news->unverified : entry->latest.unverified;
}

/* A run in which a finding's cases passed, and another case gave its key, has met another fault. */
static void enter_replacement(target_history *tested, finding_history *entry, const key_record *news,
                              const run_record *run) {
    if (entry != NULL && news->seen && news->passed && entry->first_seen->round < run->round) {
        enter_replay(tested, entry, news, run);
        g_clear_pointer(&entry->replaces, finding_destroy);
        *entry = (finding_history){*news, STATE_NEW, run, run, .replaces = g_memdup2(entry, sizeof *entry)};
    }
}

static void enter_report(G_GNUC_UNUSED target_history *tested, finding_history *entry, const key_record *news,
                         G_GNUC_UNUSED const run_record *run) {
    if (entry != NULL && news->reported && entry->state <= STATE_BACK) {
        entry->state = STATE_OPEN;
    }
}

static void enter_keys(target_history *tested, round_runs round,
                       void (*enter)(target_history *, finding_history *, const key_record *, const run_record *)) {
    for (guint i = 0; i < round.count; i++) {
        for (guint k = 0; k < round.runs[i]->keys->len; k++) {
            const key_record *news = round.runs[i]->keys->pdata[k];
            enter(tested, target_finding(tested, news->key), news, round.runs[i]);
        }
    }
}

/* Shards are numbered from 1, unless one of them is 0. */
static void list_missing_shards(json_t *missing, round_runs round) {
    int64_t count = 0;
    int64_t first = 1;
    for (guint i = 0; i < round.count; i++) {
        count = MAX(count, MIN(round.runs[i]->shard_count, MOST_SHARDS));
        first = round.runs[i]->shard_count > 0 && round.runs[i]->shard == 0 ? 0 : first;
    }
    for (int64_t index = first; index < first + count; index++) {
        bool done = false;
        for (guint i = 0; i < round.count; i++) {
            done = done || (round.runs[i]->shard_count > 0 && round.runs[i]->shard == index && round.runs[i]->finished);
        }
        json_array_append_new(missing,
                              done ? NULL : json_sprintf("%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, index, count));
    }
}

/* Whether another run of the round took its place: that one started from its record, or finished its shard. */
static bool was_retried(round_runs round, const run_record *run) {
    bool retried = false;
    for (guint i = 0; i < round.count; i++) {
        const run_record *other = round.runs[i];
        retried |= run->shard_count > 0 && other->shard_count == run->shard_count && other->shard == run->shard &&
                   other->finished && !run->finished;
        retried |= json_array_has_text(other->retries, run->id);
    }
    return retried;
}

/* One shard's success must not hide another's failure. */
static run_record *add_up(round_runs round) {
    run_record *sum = record_create();
    for (guint i = 0; i < round.count; i++) {
        const run_record *run = round.runs[i];
        bool stands = !was_retried(round, run);
        record_add_counts(sum, run->counts);
        for (size_t note = 0; note < json_array_size(run->notes); note++) {
            json_array_add_text_once(sum->notes, json_element_text(run->notes, note));
        }
        for (int result = 0; stands && result < REGRESSION_RESULTS; result++) {
            sum->regressions[result] += run->regressions[result];
        }
        sum->ran_regressions |= stands && run->ran_regressions;
        sum->error = stands && run->error != NULL ? run->error : sum->error;
        sum->finished |= run->finished;
        sum->target = run->target;
        sum->round = run->round;
        sum->build = run->build;
        sum->ended = run->ended;
        if (run->lines_total > 0) {
            sum->lines_covered = run->lines_covered;
            sum->lines_total = run->lines_total;
        }
    }
    return sum;
}

static json_t *trend_point(const target_history *tested) {
    g_autoptr(json_t) latest = record_to_json(tested->latest);
    json_int_t features = 0;
    json_int_t edges = 0;
    json_int_t open = 0;
    double worst = 0;
    const char *op = NULL;
    const json_t *counts = NULL;
    json_object_foreach(json_object_get(tested->latest->counts, "ops"), op, counts) {
        features += json_member_integer(counts, "features");
        edges += json_member_integer(counts, "edges");
        double ulps = json_member_number(counts, "worst_ulps");
        worst = ulps_come_from_wide_set(ulps, json_member_integer(counts, "failed")) ? worst : MAX(worst, ulps);
    }
    for (guint i = 0; i < tested->findings->len; i++) {
        open += ((const finding_history *)tested->findings->pdata[i])->state != STATE_FIXED;
    }
    return json_pack("{sI ss sI sI sI sf sI sO*}", "round", tested->latest->round, "ended", tested->latest->ended,
                     "cases", json_member_integer(tested->latest->counts, "cases"), "features", features, "edges",
                     edges, "worst_ulps", worst, "open", open, "line_coverage",
                     json_object_get(latest, "line_coverage"));
}

static int compare_findings(const void *a, const void *b) {
    const finding_history *first = *(const finding_history *const *)a;
    const finding_history *second = *(const finding_history *const *)b;
    int order = (first->latest.known != NULL) - (second->latest.known != NULL);
    order = order != 0 ? order : (int)MAX(first->state, STATE_BACK) - (int)MAX(second->state, STATE_BACK);
    order = order != 0 ? order : harm_compare(&first->harm, &second->harm);
    return order != 0 ? order : strcmp(first->latest.key, second->latest.key);
}

/* Findings in different states are never joined, so that an old fault cannot hide a new symptom. */
static bool are_one_fault(const finding_history *a, const finding_history *b) {
    return a->state == b->state && (a->latest.known == NULL) == (b->latest.known == NULL) &&
           harm_same_fault(&a->latest, &a->harm, &b->latest, &b->harm);
}

/* The most harmful finding of a fault stands for it, and draws the others up behind it. */
static void order_findings(GPtrArray *findings, const char *folder) {
    finding_history **all = (finding_history **)findings->pdata;
    for (guint i = 0; i < findings->len; i++) {
        all[i]->harm = harm_assess(folder, &all[i]->latest);
        if (all[i]->replaces != NULL) {
            all[i]->replaces->harm.rank = all[i]->harm.rank;
        }
    }
    g_ptr_array_sort(findings, compare_findings);
    for (guint i = 0, end = 0, first = 0; i < findings->len; i++) {
        first = i == end ? end++ : first;
        for (guint other = end; other < findings->len; other++) {
            if (are_one_fault(all[i], all[other])) {
                all[other]->symptom_of = all[first];
                g_ptr_array_insert(findings, (gint)end++, g_ptr_array_steal_index(findings, other));
            }
        }
    }
}

/* Takes the runs of one target, from `*next` on, and moves that past them. */
static target_history *target_history_create(const char *folder, const GPtrArray *runs, guint *next) {
    const run_record **all = (const run_record **)runs->pdata;
    const char *name = all[*next]->target;
    target_history *tested = g_new(target_history, 1);
    *tested = (target_history){NULL, g_ptr_array_new_with_free_func(finding_destroy), json_array(), json_array()};
    round_runs round = {0};
    while (*next < runs->len && all[*next]->target == name) {
        enter_keys(tested, round, enter_report);
        for (round = (round_runs){&all[*next], 0};
             *next < runs->len && all[*next]->target == name && all[*next]->round == round.runs[0]->round; ++*next) {
            round.count++;
        }
        enter_keys(tested, round, enter_replacement);
        enter_keys(tested, round, enter_sighting);
        enter_keys(tested, round, enter_replay);
        g_clear_pointer(&tested->latest, record_destroy);
        tested->latest = add_up(round);
        json_array_append_new(tested->trend, trend_point(tested));
    }
    list_missing_shards(tested->missing_shards, round);
    order_findings(tested->findings, folder);
    return tested;
}

static void target_history_destroy(void *data) {
    target_history *tested = data;
    record_destroy(tested->latest);
    g_ptr_array_unref(tested->findings);
    json_decref(tested->missing_shards);
    json_decref(tested->trend);
    g_free(tested);
}

static int compare_runs(const void *a, const void *b) {
    const run_record *first = *(const run_record *const *)a;
    const run_record *second = *(const run_record *const *)b;
    int order = strcmp(first->target, second->target);
    order = order != 0 ? order : (first->round > second->round) - (first->round < second->round);
    order = order != 0 ? order : strcmp(first->ended, second->ended);
    return order != 0 ? order : strcmp(first->id, second->id);
}

history *history_create(const char *folder, GPtrArray *records, json_t *notes, const run_record *own) {
    history *self = g_new(history, 1);
    *self = (history){folder,
                      g_ptr_array_ref(records),
                      g_ptr_array_new_with_free_func(target_history_destroy),
                      json_array(),
                      notes != NULL ? json_incref(notes) : json_array(),
                      own};
    g_ptr_array_sort(records, compare_runs);
    for (guint next = 0; next < records->len;) {
        g_ptr_array_add(self->targets, target_history_create(folder, records, &next));
    }
    g_autoptr(GPtrArray) keys = store_list(folder);
    for (guint i = 0; i < keys->len; i++) {
        bool seen = false;
        for (guint tested = 0; tested < self->targets->len; tested++) {
            seen = seen || target_finding(self->targets->pdata[tested], keys->pdata[i]) != NULL;
        }
        json_array_append_new(self->unattributed, seen ? NULL : json_text(keys->pdata[i]));
    }
    return self;
}

void history_destroy(history *self) {
    g_ptr_array_unref(self->targets);
    g_ptr_array_unref(self->records);
    json_decref(self->unattributed);
    json_decref(self->notes);
    g_free(self);
}

bool history_covers(const history *self, const target_history *tested) {
    return self->own == NULL || self->own->target == tested->latest->target;
}

const target_history *history_own_target(const history *self) {
    guint i = 0;
    while (!history_covers(self, self->targets->pdata[i])) {
        i++;
    }
    return self->targets->pdata[i];
}

const json_t *history_missing_shards(const history *self, const target_history *tested) {
    return self->own != NULL && tested->latest->finished ? NULL : tested->missing_shards;
}

bool history_has_news(const history *self) {
    bool news = self->own == NULL && json_array_size(self->unattributed) > 0;
    for (guint i = 0; i < self->targets->len; i++) {
        const target_history *tested = self->targets->pdata[i];
        news |=
            history_covers(self, tested) && tested->findings->len > 0 && finding_is_news(tested->findings->pdata[0]);
    }
    return news;
}

static json_t *time_to_json(const run_record *run) {
    return run != NULL ? json_pack("{ss ss sI}", "time", run->ended, "build", run->build, "round", run->round) : NULL;
}

void finding_add_harm(json_t *object, const finding_history *entry) {
    json_object_update_new(object, json_pack("{ss ss*}", "harm", harm_name(entry->harm.rank), "symptom_of",
                                             entry->symptom_of != NULL ? entry->symptom_of->latest.key : NULL));
}

static json_t *entry_to_json(const finding_history *entry) {
    static const char *const states[] = {"new", "back", "open", "fixed"};
    json_t *object =
        json_pack("{ss ss so so so* ss* so*}", "key", entry->latest.key, "status", states[entry->state], "first_seen",
                  time_to_json(entry->first_seen), "last_seen", time_to_json(entry->last_seen), "fixed",
                  time_to_json(entry->fixed), "unverified", entry->latest.unverified, "replaces",
                  entry->replaces != NULL ? entry_to_json(entry->replaces) : NULL);
    json_object_update_new(object, key_record_to_json(&entry->latest));
    finding_add_harm(object, entry);
    return object;
}

json_t *history_to_json(const history *self) {
    json_t *targets = json_array();
    for (guint i = 0; i < self->targets->len; i++) {
        const target_history *tested = self->targets->pdata[i];
        const run_record *latest = tested->latest;
        g_autoptr(json_t) night = record_to_json(latest);
        json_t *findings = json_array();
        for (guint k = 0; k < tested->findings->len; k++) {
            json_array_append_new(findings, entry_to_json(tested->findings->pdata[k]));
        }
        json_array_append_new(targets,
                              json_pack("{ss sI ss ss sb ss* so sO so sO sO sO sO* sO*}", "name", latest->target,
                                        "round", latest->round, "build", latest->build, "ended", latest->ended,
                                        "finished", latest->finished, "error", latest->error, "findings", findings,
                                        "totals", latest->counts, "unchecked", unchecked_to_json(latest->counts),
                                        "trend", tested->trend, "notes", latest->notes, "missing_shards",
                                        tested->missing_shards, "regressions", json_object_get(night, "regressions"),
                                        "line_coverage", json_object_get(night, "line_coverage")));
    }
    return json_pack("{si so sO sO}", "opfuzz_summary", CAMPAIGN_VERSION, "targets", targets, "unattributed",
                     self->unattributed, "notes", self->notes);
}
