#include "harness/report/history.h"

#include "harness/run/findings/store.h"
#include "harness/run/findings/unchecked.h"
#include "harness/run/records/folder.h"
#include "harness/run/records/night.h"

/* Most urgent first. */
static const char *const statuses[] = {"new", "back", "open", "fixed"};
enum { STATE_NEW, STATE_BACK, STATE_OPEN, STATE_FIXED };

/* More shards than this are not listed one by one. */
enum { MOST_SHARDS = 1 << 16 };

static int status_of(const json_t *entry) {
    int status = STATE_NEW;
    while (status < STATE_FIXED && !g_str_equal(json_member_text(entry, "status"), statuses[status])) {
        status++;
    }
    return status;
}

static void set_status(json_t *entry, int status) {
    json_object_set_new(entry, "status", json_string(statuses[status]));
}

static bool is_known(const json_t *entry) {
    return json_is_string(json_object_get(entry, "known"));
}

bool finding_is_news(const json_t *entry) {
    return status_of(entry) <= STATE_BACK && !is_known(entry);
}

const char *finding_state_words(const json_t *entry) {
    static const char *const words[] = {"new", "back again", "still open", "fixed"};
    return is_known(entry) && status_of(entry) != STATE_FIXED ? "known" : words[status_of(entry)];
}

static void stamp(json_t *entry, const char *name, const json_t *night) {
    json_object_set_new(entry, name,
                        json_pack("{ss ss sI}", "time", json_member_text(night, "ended"), "build",
                                  json_member_text(night, "build"), "round", json_member_integer(night, "round")));
}

static json_t *new_entry(const char *key, const json_t *night) {
    json_t *entry = json_pack("{ss ss}", "key", key, "status", statuses[STATE_NEW]);
    stamp(entry, "first_seen", night);
    return entry;
}

/* A night on which a finding's cases passed, and another case gave its key, has met another fault. */
static void enter_replacements(json_t *findings, const json_t *night) {
    size_t i = 0;
    json_t *value = NULL;
    json_array_foreach(json_object_get(night, "passed"), i, value) {
        const char *key = json_is_string(value) ? json_string_value(value) : "";
        json_t *old = json_object_get(findings, key);
        if (old == NULL || json_object_get(json_object_get(night, "seen"), key) == NULL ||
            json_member_integer(json_object_get(old, "first_seen"), "round") == json_member_integer(night, "round")) {
            continue;
        }
        if (status_of(old) != STATE_FIXED) {
            set_status(old, STATE_FIXED);
            stamp(old, "fixed", night);
        }
        json_object_del(old, "unverified");
        json_object_del(old, "replaces");
        json_t *entry = new_entry(key, night);
        json_object_set(entry, "replaces", old);
        json_object_set_new(findings, key, entry);
    }
}

static void enter_sightings(json_t *findings, const json_t *night) {
    const char *key = NULL;
    json_t *sighting = NULL;
    json_object_foreach(json_object_get(night, "seen"), key, sighting) {
        json_t *entry = json_object_get(findings, key);
        if (entry == NULL) {
            entry = new_entry(key, night);
            json_object_set_new(findings, key, entry);
        } else if (status_of(entry) == STATE_FIXED) {
            set_status(entry, STATE_BACK);
        }
        json_object_del(entry, "known");
        json_object_del(entry, "unverified");
        json_object_del(entry, "fixed");
        json_object_update(entry, sighting);
        stamp(entry, "last_seen", night);
    }
}

/* NULL for a finding that some night of this round saw, whatever another made of it. */
static json_t *unseen_entry(const json_t *findings, const char *key, const json_t *night) {
    json_t *entry = key != NULL ? json_object_get(findings, key) : NULL;
    bool seen =
        json_member_integer(json_object_get(entry, "last_seen"), "round") == json_member_integer(night, "round");
    return entry != NULL && !seen && status_of(entry) != STATE_FIXED ? entry : NULL;
}

static void enter_replays(json_t *findings, const json_t *night) {
    const char *key = NULL;
    size_t i = 0;
    json_t *value = NULL;
    json_object_foreach(json_object_get(night, "unverified"), key, value) {
        json_object_set(unseen_entry(findings, key, night), "unverified", value);
    }
    json_array_foreach(json_object_get(night, "passed"), i, value) {
        json_t *entry = unseen_entry(findings, json_string_value(value), night);
        if (entry != NULL) {
            set_status(entry, STATE_FIXED);
            stamp(entry, "fixed", night);
            json_object_del(entry, "unverified");
        }
    }
}

static void enter_reports(json_t *findings, const json_t *night) {
    size_t i = 0;
    json_t *key = NULL;
    json_array_foreach(json_object_get(night, "reported"), i, key) {
        json_t *entry = json_is_string(key) ? json_object_get(findings, json_string_value(key)) : NULL;
        if (entry != NULL && status_of(entry) <= STATE_BACK) {
            set_status(entry, STATE_OPEN);
        }
    }
}

/* Shards are numbered from 1, unless one of them is 0. */
static json_t *missing_shards(const GPtrArray *round) {
    g_autoptr(GHashTable) finished = g_hash_table_new(NULL, NULL);
    json_int_t count = 0;
    json_int_t first = 1;
    for (guint i = 0; i < round->len; i++) {
        const json_t *shard = json_object_get(round->pdata[i], "shard");
        if (json_is_object(shard)) {
            count = MAX(count, MIN(json_member_integer(shard, "count"), MOST_SHARDS));
            first = json_member_integer(shard, "index") == 0 ? 0 : first;
        }
        if (json_is_object(shard) && json_is_true(json_object_get(round->pdata[i], "finished"))) {
            g_hash_table_add(finished, GINT_TO_POINTER(json_member_integer(shard, "index")));
        }
    }
    json_t *missing = json_array();
    for (json_int_t index = first; index < first + count; index++) {
        if (!g_hash_table_contains(finished, GINT_TO_POINTER(index))) {
            json_array_append_new(missing, json_sprintf("%lld/%lld", index, count));
        }
    }
    return missing;
}

static json_t *trend_point(const json_t *record, const json_t *findings) {
    const json_t *totals = json_object_get(record, "totals");
    json_int_t features = 0;
    json_int_t edges = 0;
    json_int_t open = 0;
    double worst = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(totals, "ops"), name, value) {
        features += json_member_integer(value, "features");
        edges += json_member_integer(value, "edges");
        worst = MAX(worst, json_number_value(json_object_get(value, "worst_ulps")));
    }
    json_object_foreach((json_t *)findings, name, value) {
        open += status_of(value) != STATE_FIXED;
    }
    return json_pack("{sI ss sI sI sI sf sI sO*}", "round", json_member_integer(record, "round"), "ended",
                     json_member_text(record, "ended"), "cases", json_member_integer(totals, "cases"), "features",
                     features, "edges", edges, "worst_ulps", worst, "open", open, "line_coverage",
                     json_object_get(record, "line_coverage"));
}

static bool was_retried(const GPtrArray *round, const json_t *night) {
    bool retried = false;
    for (guint i = 0; i < round->len && !retried; i++) {
        retried = night_retries(round->pdata[i], night);
    }
    return retried;
}

/* One shard's success must not hide another's failure. */
static void enter_outcome(json_t *record, const json_t *night) {
    if (json_member_text(night, "error")[0] != '\0') {
        json_object_set(record, "error", json_object_get(night, "error"));
    }
    if (json_object_get(night, "regressions") != NULL) {
        accumulate_member(record, "regressions", json_object_get(night, "regressions"));
    }
}

/* Describes the target as this round left it. */
static void describe_round(json_t *record, const GPtrArray *round) {
    static const char *const latest[] = {"round", "build", "ended", "line_coverage"};
    json_t *totals = json_object();
    json_t *notes = json_array();
    bool finished = false;
    json_object_del(record, "error");
    json_object_del(record, "regressions");
    for (size_t name = 0; name < G_N_ELEMENTS(latest); name++) {
        json_object_del(record, latest[name]);
    }
    for (guint i = 0; i < round->len; i++) {
        const json_t *night = round->pdata[i];
        run_accumulate(totals, json_object_get(night, "run"));
        const json_t *own_notes = json_object_get(night, "notes");
        for (size_t note = 0; note < json_array_size(own_notes); note++) {
            json_array_add_text_once(notes, json_string_value(json_array_get(own_notes, note)));
        }
        if (!was_retried(round, night)) {
            enter_outcome(record, night);
        }
        finished = finished || json_is_true(json_object_get(night, "finished"));
        for (size_t name = 0; name < G_N_ELEMENTS(latest); name++) {
            json_object_set(record, latest[name], json_object_get(night, latest[name]));
        }
    }
    json_object_update_new(record, json_pack("{so so sb so}", "totals", totals, "notes", notes, "finished", finished,
                                             "missing_shards", missing_shards(round)));
    json_object_set_new(record, "unchecked", unchecked_to_json(totals));
}

static int compare_findings(const void *a, const void *b) {
    const json_t *first = *(const json_t *const *)a;
    const json_t *second = *(const json_t *const *)b;
    int urgency =
        (is_known(first) - is_known(second)) * (int)G_N_ELEMENTS(statuses) + status_of(first) - status_of(second);
    return urgency != 0 ? urgency : strcmp(json_member_text(first, "key"), json_member_text(second, "key"));
}

static GPtrArray *sorted_members(const json_t *object, GCompareFunc compare) {
    GPtrArray *members = g_ptr_array_new();
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)object, name, member) {
        g_ptr_array_add(members, member);
    }
    g_ptr_array_sort(members, compare);
    return members;
}

static bool same_member(const json_t *a, const json_t *b, const char *name) {
    return json_equal(json_object_get(a, name), json_object_get(b, name));
}

/* Folds the nights of one target, which start at `*next`, and moves that past them. */
static json_t *fold_target(const GPtrArray *nights, guint *next) {
    const json_t *first = nights->pdata[*next];
    json_t *record = json_pack("{ss s[] s[]}", "name", json_member_text(first, "target"), "trend", "findings");
    g_autoptr(json_t) findings = json_object();
    g_autoptr(GPtrArray) round = g_ptr_array_new();
    while (*next < nights->len && same_member(nights->pdata[*next], first, "target")) {
        for (guint i = 0; i < round->len; i++) {
            enter_reports(findings, round->pdata[i]);
        }
        g_ptr_array_set_size(round, 0);
        const json_t *opening = nights->pdata[*next];
        for (; *next < nights->len && same_member(nights->pdata[*next], opening, "target") &&
               same_member(nights->pdata[*next], opening, "round");
             ++*next) {
            g_ptr_array_add(round, nights->pdata[*next]);
            enter_replacements(findings, nights->pdata[*next]);
        }
        for (guint i = 0; i < round->len; i++) {
            enter_sightings(findings, round->pdata[i]);
        }
        for (guint i = 0; i < round->len; i++) {
            enter_replays(findings, round->pdata[i]);
        }
        describe_round(record, round);
        json_array_append_new(json_object_get(record, "trend"), trend_point(record, findings));
    }
    g_autoptr(GPtrArray) entries = sorted_members(findings, compare_findings);
    for (guint i = 0; i < entries->len; i++) {
        json_array_append(json_object_get(record, "findings"), entries->pdata[i]);
    }
    return record;
}

static int compare_nights(const void *a, const void *b) {
    const json_t *first = *(const json_t *const *)a;
    const json_t *second = *(const json_t *const *)b;
    json_int_t rounds = json_member_integer(first, "round") - json_member_integer(second, "round");
    int order = strcmp(json_member_text(first, "target"), json_member_text(second, "target"));
    order = order != 0 ? order : (rounds > 0) - (rounds < 0);
    order = order != 0 ? order : strcmp(json_member_text(first, "ended"), json_member_text(second, "ended"));
    return order != 0 ? order : strcmp(json_member_text(first, "id"), json_member_text(second, "id"));
}

/* Saved by a run that died before it could record them, or by an earlier plain run. */
static json_t *unattributed_keys(const char *folder, const GPtrArray *nights) {
    json_t *unattributed = json_array();
    g_autoptr(GPtrArray) keys = store_list(folder);
    for (guint i = 0; i < keys->len; i++) {
        bool seen = false;
        for (guint night = 0; night < nights->len && !seen; night++) {
            seen = json_object_get(json_object_get(nights->pdata[night], "seen"), keys->pdata[i]) != NULL;
        }
        if (!seen) {
            json_array_append_new(unattributed, json_text(keys->pdata[i]));
        }
    }
    return unattributed;
}

json_t *history_create(const char *folder, const json_t *nights, json_t *notes) {
    g_autoptr(GPtrArray) ordered = sorted_members(nights, compare_nights);
    json_t *targets = json_array();
    for (guint next = 0; next < ordered->len;) {
        json_array_append_new(targets, fold_target(ordered, &next));
    }
    return json_pack("{si so so sO}", "opfuzz_summary", CAMPAIGN_VERSION, "targets", targets, "unattributed",
                     unattributed_keys(folder, ordered), "notes", notes);
}

json_t *history_load(const char *folder, GError **error) {
    if (!campaign_check_version(folder, error)) {
        return NULL;
    }
    g_autoptr(json_t) notes = json_array();
    g_autoptr(json_t) nights = nights_load(folder, notes);
    g_autoptr(json_t) history = history_create(folder, nights, notes);
    if (json_object_size(nights) == 0 && json_array_size(json_object_get(history, "unattributed")) == 0) {
        fail(error, STATUS_BAD_INPUT, "%s holds no run: %s", folder,
             json_array_size(notes) > 0 ? json_string_value(json_array_get(notes, 0))
                                        : "expected the --out folder of fuzz, campaign or merge");
        return NULL;
    }
    return g_steal_pointer(&history);
}

json_t *history_target(const json_t *history, const char *name) {
    size_t i = 0;
    json_t *record = NULL;
    json_array_foreach(json_object_get(history, "targets"), i, record) {
        if (g_str_equal(json_member_text(record, "name"), name)) {
            return record;
        }
    }
    return NULL;
}

bool history_has_error(const json_t *history) {
    const json_t *targets = json_object_get(history, "targets");
    bool failed = false;
    for (size_t i = 0; i < json_array_size(targets); i++) {
        failed = failed || json_object_get(json_array_get(targets, i), "error") != NULL;
    }
    return failed;
}

bool history_checked_something(const json_t *history) {
    const json_t *targets = json_object_get(history, "targets");
    bool checked = json_array_size(targets) > 0;
    for (size_t i = 0; i < json_array_size(targets); i++) {
        checked = checked && json_member_integer(json_object_get(json_array_get(targets, i), "totals"), "elements") > 0;
    }
    return checked;
}
