#include "harness/run/records/record.h"

#include "harness/base/names.h"
#include "harness/run/records/folder.h"

static const char *const regression_names[REGRESSION_RESULTS] = {"skip", "pass", "fail", "error", "no_time"};

run_record *record_create(void) {
    run_record *record = g_new(run_record, 1);
    *record = (run_record){"",
                           "",
                           "",
                           "",
                           "",
                           .round = 1,
                           .keys = g_ptr_array_new_with_free_func(g_free),
                           .counts = json_object(),
                           .notes = json_array(),
                           .retries = json_array()};
    return record;
}

void record_destroy(void *record) {
    run_record *self = record;
    g_ptr_array_unref(self->keys);
    json_decref(self->counts);
    json_decref(self->notes);
    json_decref(self->retries);
    json_decref(self->stored);
    g_free(self);
}

const char *record_text(const char *bytes) {
    g_autofree char *valid = bytes != NULL ? g_utf8_make_valid(bytes, -1) : NULL;
    return g_intern_string(valid);
}

static const char *text_of(const json_t *object, const char *name) {
    return record_text(json_member_text(object, name));
}

static const char *text_or_null(const json_t *object, const char *name) {
    return record_text(json_string_value(json_object_get(object, name)));
}

static key_record *find_key(const run_record *record, const char *key) {
    for (guint i = 0; i < record->keys->len; i++) {
        if (g_str_equal(((key_record *)record->keys->pdata[i])->key, key)) {
            return record->keys->pdata[i];
        }
    }
    return NULL;
}

key_record *record_key(run_record *record, const char *key) {
    key = record_text(key != NULL ? key : "");
    if (find_key(record, key) == NULL) {
        g_ptr_array_add(record->keys, g_memdup2(&(key_record){.key = key}, sizeof(key_record)));
    }
    return find_key(record, key);
}

bool record_has_seen(const run_record *record, const char *key) {
    return find_key(record, key) != NULL && find_key(record, key)->seen;
}

char *record_target_name(const char *targets, const char *accuracy, const char *allowances) {
    GString *name = g_string_new(targets);
    append_listed(name, " at ", g_str_equal(accuracy, "fp32") ? "" : accuracy);
    append_listed(name, " with ", allowances);
    return g_string_free(name, FALSE);
}

/* Counts add up, but for those that are a maximum. A flag stays true once it is. */
static void add_member(json_t *totals, const char *name, json_t *value) {
    bool maximum =
        g_str_has_prefix(name, "worst_") || g_strv_contains((const char *[]){"features", "edges", "jobs", NULL}, name);
    json_t *total = json_object_get(totals, name);
    const char *inner = NULL;
    json_t *member = NULL;
    if (total == NULL || json_is_false(total)) {
        json_object_set_new(totals, name, value != NULL ? json_deep_copy(value) : json_incref(total));
    } else if (json_is_object(total)) {
        json_object_foreach(value, inner, member) {
            add_member(total, inner, member);
        }
    } else if (json_is_integer(total)) {
        json_int_t a = json_integer_value(total);
        json_int_t b = json_integer_value(value);
        json_integer_set(total, maximum ? MAX(a, b) : a + b);
    } else if (json_is_real(total)) {
        double a = json_real_value(total);
        double b = json_number_value(value);
        json_real_set(total, maximum ? MAX(a, b) : a + b);
    } else if (g_str_equal(name, "giants")) {
        json_array_extend(total, value);
    }
}

void record_add_counts(run_record *record, const json_t *counts) {
    static const char *const names[] = {"cases", "elements", "skipped", "seconds",
                                        "ops",   "engines",  "giants",  "dtypes_checked"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        add_member(record->counts, names[i], json_object_get(counts, names[i]));
    }
    const char *op = NULL;
    json_t *own = NULL;
    json_object_foreach(json_object_get(record->counts, "ops"), op, own) {
        json_object_del(own, "elements_by_target");
    }
}

static void read_sighting(key_record *entry, const json_t *found, const char *known) {
    *entry = (key_record){entry->key,
                          true,
                          text_of(found, "op"),
                          text_of(found, "kind"),
                          text_of(found, "message"),
                          known,
                          .repeats = !json_is_false(json_object_get(found, "repeats"))};
}

/* The members that run.json and a night's file have alike. */
static run_record *read_common(const json_t *document, const json_t *counts, const char *id) {
    run_record *record = record_create();
    record->id = record_text(id);
    record->ended = text_of(document, "ended");
    record->error = text_or_null(document, "error");
    record->seed = json_member_integer(document, "seed");
    record->shard = json_member_integer(json_object_get(document, "shard"), "index");
    record->shard_count = json_member_integer(json_object_get(document, "shard"), "count");
    record_add_counts(record, counts);
    return record;
}

run_record *record_of_plain_run(const json_t *run, const char *id) {
    g_autofree char *marked_id = g_strconcat("fuzz-", id, NULL);
    run_record *record = read_common(run, run, marked_id);
    g_autoptr(GString) targets = g_string_new("");
    g_autoptr(GString) builds = g_string_new("");
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach(json_object_get(run, "targets"), i, entry) {
        append_listed(targets, " and ", json_member_text(entry, "name"));
        append_listed(builds, " and ", json_member_text(entry, "build"));
    }
    const json_t *options = json_object_get(run, "options");
    bool only_flushes = json_object_get(options, "allow") == NULL && json_member_is_true(options, "flush_subnormals");
    g_autofree char *name = record_target_name(targets->str, json_member_text(options, "accuracy"),
                                               only_flushes ? "flush-subnormals" : json_member_text(options, "allow"));
    record->target = record_text(name);
    record->build = record_text(builds->str);
    record->finished = !json_member_is_true(run, "interrupted") && record->error == NULL;
    json_array_foreach(json_object_get(run, "findings"), i, entry) {
        const char *reason = text_or_null(entry, "known_reason");
        read_sighting(record_key(record, json_member_text(entry, "key")), entry,
                      reason == NULL && json_member_is_true(entry, "known") ? "on a known list" : reason);
    }
    return record;
}

bool record_is_plain_run(const run_record *record) {
    return g_str_has_prefix(record->id, "fuzz-");
}

static void read_keys(run_record *record, const json_t *night) {
    const char *key = NULL;
    size_t i = 0;
    const json_t *value = NULL;
    json_object_foreach(json_object_get(night, "seen"), key, value) {
        read_sighting(record_key(record, key), value, text_or_null(value, "known"));
    }
    json_object_foreach(json_object_get(night, "unverified"), key, value) {
        record_key(record, key)->unverified = record_text(json_string_value(value));
    }
    json_array_foreach(json_object_get(night, "passed"), i, value) {
        record_key(record, json_string_value(value))->passed = true;
    }
    json_array_foreach(json_object_get(night, "reported"), i, value) {
        record_key(record, json_string_value(value))->reported = true;
    }
}

run_record *record_read(const char *path, GError **error) {
    g_autoptr(json_t) night = json_read(path, error);
    if (json_member_integer(night, "opfuzz_night") != CAMPAIGN_VERSION || json_member_integer(night, "round") <= 0 ||
        text_or_null(night, "target") == NULL || !json_is_object(json_object_get(night, "seen")) ||
        !json_is_object(json_object_get(night, "run"))) {
        fail(night != NULL ? error : NULL, STATUS_BAD_INPUT, "%s: not the record of a night", path);
        return NULL;
    }
    g_autofree char *id = g_path_get_basename(path);
    *strrchr(id, '.') = '\0';
    run_record *record = read_common(night, json_object_get(night, "run"), id);
    record->target = text_of(night, "target");
    record->path = text_of(night, "path");
    record->build = text_of(night, "build");
    record->finished = json_member_is_true(night, "finished");
    record->round = json_member_integer(night, "round");
    record->lines_covered = json_member_integer(json_object_get(night, "line_coverage"), "covered");
    record->lines_total = json_member_integer(json_object_get(night, "line_coverage"), "total");
    record->ran_regressions = json_object_get(night, "regressions") != NULL;
    for (int i = 0; i < REGRESSION_RESULTS; i++) {
        record->regressions[i] = json_member_integer(json_object_get(night, "regressions"), regression_names[i]);
    }
    json_array_extend(record->notes, json_object_get(night, "notes"));
    json_array_extend(record->retries, json_object_get(night, "retries"));
    read_keys(record, night);
    record->stored = g_steal_pointer(&night);
    return record;
}

json_t *key_record_to_json(const key_record *entry) {
    return json_pack("{ss ss ss sb ss*}", "op", entry->op, "kind", entry->kind, "message", entry->message, "repeats",
                     entry->repeats, "known", entry->known);
}

json_t *record_to_json(const run_record *record) {
    if (record->stored != NULL) {
        return json_incref(record->stored);
    }
    json_t *regressions = record->ran_regressions ? json_object() : NULL;
    for (int i = 0; i < REGRESSION_RESULTS; i++) {
        json_object_set_new(regressions, regression_names[i], json_integer(record->regressions[i]));
    }
    json_t *night = json_pack(
        "{si ss ss ss ss ss ss* sb sI sI so* so* so* sO sO sO s{} s{} s[] s[]}", "opfuzz_night", CAMPAIGN_VERSION, "id",
        record->id, "target", record->target, "path", record->path, "build", record->build, "ended", record->ended,
        "error", record->error, "finished", record->finished, "round", record->round, "seed", record->seed, "shard",
        record->shard_count > 0 ? json_pack("{sI sI}", "index", record->shard, "count", record->shard_count) : NULL,
        "line_coverage",
        record->lines_total > 0 ? json_pack("{sI sI}", "covered", record->lines_covered, "total", record->lines_total)
                                : NULL,
        "regressions", regressions, "run", record->counts, "notes", record->notes, "retries", record->retries, "seen",
        "unverified", "passed", "reported");
    for (guint i = 0; i < record->keys->len; i++) {
        const key_record *entry = record->keys->pdata[i];
        /* Jansson adds no NULL. */
        json_object_set_new(json_object_get(night, "seen"), entry->key, entry->seen ? key_record_to_json(entry) : NULL);
        json_object_set_new(json_object_get(night, "unverified"), entry->key, json_string(entry->unverified));
        json_array_append_new(json_object_get(night, "passed"), json_string(entry->passed ? entry->key : NULL));
        json_array_append_new(json_object_get(night, "reported"), json_string(entry->reported ? entry->key : NULL));
    }
    return night;
}

bool record_write(const char *folder, const run_record *record, GError **error) {
    g_autofree char *path = g_strconcat(folder, "/nights/", record->id, ".night", NULL);
    g_autoptr(json_t) night = record_to_json(record);
    return json_write(path, night, error);
}
