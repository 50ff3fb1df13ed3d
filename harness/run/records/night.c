#include "harness/run/records/night.h"

#include "harness/base/files.h"
#include "harness/case/allowances.h"
#include "harness/run/records/folder.h"

static const char suffix[] = ".night";
static const char plain_prefix[] = "fuzz-";

GPtrArray *night_paths(const char *folder) {
    GPtrArray *paths = folder_paths(folder, "nights");
    for (guint i = paths->len; i > 0; i--) {
        if (!g_str_has_suffix(paths->pdata[i - 1], suffix)) {
            g_ptr_array_remove_index(paths, i - 1);
        }
    }
    return paths;
}

json_t *night_read(const char *path, GError **error) {
    g_autoptr(json_t) night = json_read(path, error);
    bool whole = json_member_integer(night, "opfuzz_night") == CAMPAIGN_VERSION &&
                 json_member_integer(night, "round") > 0 && json_is_string(json_object_get(night, "target")) &&
                 json_is_object(json_object_get(night, "seen")) && json_is_object(json_object_get(night, "run"));
    if (night != NULL && !whole) {
        fail(error, STATUS_BAD_INPUT, "%s: not the record of a night", path);
    }
    return whole ? g_steal_pointer(&night) : NULL;
}

static bool is_high_water_mark(const char *name) {
    static const char *const marks[] = {"features", "edges", "jobs", NULL};
    return g_str_has_prefix(name, "worst_") || g_strv_contains(marks, name);
}

void accumulate_member(json_t *totals, const char *name, json_t *value) {
    json_t *total = json_object_get(totals, name);
    const char *inner = NULL;
    json_t *member = NULL;
    if (total == NULL) {
        json_object_set_new(totals, name, json_deep_copy(value));
    } else if (json_is_object(total)) {
        json_object_foreach(value, inner, member) {
            accumulate_member(total, inner, member);
        }
    } else if (json_is_integer(total)) {
        json_int_t a = json_integer_value(total);
        json_int_t b = json_integer_value(value);
        json_integer_set(total, is_high_water_mark(name) ? MAX(a, b) : a + b);
    } else if (json_is_real(total)) {
        double a = json_real_value(total);
        double b = json_number_value(value);
        json_real_set(total, is_high_water_mark(name) ? MAX(a, b) : a + b);
    } else if (json_is_false(total)) {
        json_object_set(totals, name, value);
    } else if (g_str_equal(name, "giants")) {
        json_array_extend(total, value);
    }
}

void run_accumulate(json_t *totals, const json_t *run) {
    static const char *const names[] = {"cases", "elements", "skipped", "seconds",
                                        "ops",   "engines",  "giants",  "dtypes_checked"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (json_object_get(run, names[i]) != NULL) {
            accumulate_member(totals, names[i], json_object_get(run, names[i]));
        }
    }
    const char *op = NULL;
    json_t *counts = NULL;
    json_object_foreach(json_object_get(totals, "ops"), op, counts) {
        json_object_del(counts, "elements_by_target");
    }
}

static json_t *blank_night(const char *target_name, const char *build, json_int_t round) {
    return json_pack("{si so so sI sb s{} s[] s{} s[] s{}}", "opfuzz_night", CAMPAIGN_VERSION, "target",
                     json_text(target_name), "build", json_text(build), "round", round, "finished", false, "seen",
                     "passed", "unverified", "reported", "run");
}

static void append_joined(GString *text, const char *separator, const char *part) {
    g_string_append_printf(text, "%s%s", text->len > 0 && part[0] != '\0' ? separator : "", part);
}

/* What passes at one level may fail at another, so each level has a memory of its own. */
static void append_level(GString *name, const char *accuracy, const char *allowances) {
    append_joined(name, " at ", g_str_equal(accuracy, "fp32") ? "" : accuracy);
    append_joined(name, " with ", allowances);
}

static json_t *night_from_run(const json_t *run) {
    g_autoptr(GString) name = g_string_new("");
    g_autoptr(GString) build = g_string_new("");
    size_t i = 0;
    json_t *entry = NULL;
    json_array_foreach(json_object_get(run, "targets"), i, entry) {
        append_joined(name, " and ", json_member_text(entry, "name"));
        append_joined(build, " and ", json_member_text(entry, "build"));
    }
    const json_t *options = json_object_get(run, "options");
    bool only_flushes =
        json_object_get(options, "allow") == NULL && json_is_true(json_object_get(options, "flush_subnormals"));
    append_level(name, json_member_text(options, "accuracy"),
                 only_flushes ? "flush-subnormals" : json_member_text(options, "allow"));
    json_t *night = blank_night(name->str, build->str, 1);
    json_array_foreach(json_object_get(run, "findings"), i, entry) {
        json_object_set_new(json_object_get(night, "seen"), json_member_text(entry, "key"),
                            json_pack("{ss ss ss ss* sb}", "op", json_member_text(entry, "op"), "kind",
                                      json_member_text(entry, "kind"), "message", json_member_text(entry, "message"),
                                      "known", json_is_true(json_object_get(entry, "known")) ? "on a known list" : NULL,
                                      "repeats", !json_is_false(json_object_get(entry, "repeats"))));
    }
    json_object_set(night, "ended", json_object_get(run, "ended"));
    json_object_set(night, "shard", json_object_get(run, "shard"));
    json_object_set(night, "error", json_object_get(run, "error"));
    json_object_set_new(
        night, "finished",
        json_boolean(!json_is_true(json_object_get(run, "interrupted")) && json_member_text(run, "error")[0] == '\0'));
    run_accumulate(json_object_get(night, "run"), run);
    return night;
}

static void load_plain_run(json_t *nights, const char *folder, json_t *notes) {
    g_autofree char *path = g_build_filename(folder, "run.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) run = json_read(path, &cause);
    if (json_member_integer(run, "opfuzz_run") != 1) {
        g_autofree char *sentence = g_strdup_printf(
            "%s was left out: %s", path,
            cause != NULL ? cause->message : "it is no run's record of a version that this opfuzz reads");
        json_array_add_text_once(notes, sentence);
        return;
    }
    g_autofree char *hash = file_hash(path);
    g_autofree char *name = g_strconcat(plain_prefix, hash, suffix, NULL);
    json_t *night = night_from_run(run);
    json_object_set_new(night, "id", json_sprintf("%s%s", plain_prefix, hash));
    json_object_set_new(nights, name, night);
}

json_t *nights_read(const char *folder, json_t *notes) {
    json_t *nights = json_object();
    g_autoptr(GPtrArray) paths = night_paths(folder);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        json_t *night = night_read(paths->pdata[i], &cause);
        if (night != NULL) {
            json_object_set_new(nights, name, night);
        } else {
            json_array_add_text_once(notes, cause->message);
        }
    }
    load_plain_run(nights, folder, notes);
    return nights;
}

/* A night that did not finish leaves its round to the next one. */
static json_int_t round_after(const json_t *night) {
    return json_member_integer(night, "round") + json_is_true(json_object_get(night, "finished"));
}

static bool is_of_target(const json_t *night, const char *target_name) {
    return g_str_equal(json_member_text(night, "target"), target_name);
}

static bool is_plain_run(const json_t *night) {
    return g_str_has_prefix(json_member_text(night, "id"), plain_prefix);
}

/* A plain run knows of no nights, so only the clock can place it. Within one second it counts as the later, which may
 * raise an alarm and never hides one. */
static json_int_t plain_round(const json_t *nights, const json_t *plain) {
    json_int_t round = 1;
    const char *name = NULL;
    json_t *night = NULL;
    json_object_foreach((json_t *)nights, name, night) {
        if (!is_plain_run(night) && is_of_target(night, json_member_text(plain, "target")) &&
            strcmp(json_member_text(night, "ended"), json_member_text(plain, "ended")) <= 0) {
            round = MAX(round, round_after(night));
        }
    }
    return round;
}

json_t *nights_load(const char *folder, json_t *notes) {
    json_t *nights = nights_read(folder, notes);
    const char *name = NULL;
    json_t *night = NULL;
    json_object_foreach(nights, name, night) {
        if (is_plain_run(night)) {
            json_object_set_new(night, "round", json_integer(plain_round(nights, night)));
        }
    }
    return nights;
}

static char *timestamp(const char *format) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_format(now, format);
}

/* The targets as given, or by their absolute paths. */
static char *identify(const check_settings *settings, bool absolute) {
    GString *name = g_string_new("");
    for (const target_spec *spec = settings->targets; spec < settings->targets + settings->target_count; spec++) {
        g_autofree char *path = g_canonicalize_filename(spec->name, NULL);
        append_joined(name, " and ", absolute && spec->path[0] != '\0' ? path : spec->name);
    }
    g_autofree char *accuracy = accuracy_format(&settings->rules);
    g_autofree char *allowances = allowances_format(&settings->rules);
    append_level(name, accuracy, allowances);
    return g_string_free(name, FALSE);
}

/* One file is one target, however its path is spelt tonight. */
static const char *name_in_use(const json_t *earlier, const char *given, const char *absolute) {
    const char *name = given;
    const char *id = NULL;
    json_t *night = NULL;
    json_object_foreach((json_t *)earlier, id, night) {
        if (is_of_target(night, given)) {
            return given;
        }
        name = g_str_equal(json_member_text(night, "path"), absolute) ? json_member_text(night, "target") : name;
    }
    return name;
}

/* Shards that start from one folder share a round. */
static json_int_t next_round(const json_t *earlier, const char *target_name) {
    json_int_t round = 1;
    const char *id = NULL;
    json_t *night = NULL;
    json_object_foreach((json_t *)earlier, id, night) {
        if (is_of_target(night, target_name)) {
            round = MAX(round, round_after(night));
        }
    }
    return round;
}

static json_t *ids_in_round(const json_t *nights, const char *target_name, json_int_t round) {
    json_t *ids = json_array();
    const char *name = NULL;
    json_t *night = NULL;
    json_object_foreach((json_t *)nights, name, night) {
        if (is_of_target(night, target_name) && json_member_integer(night, "round") == round) {
            json_array_add_text_once(ids, json_member_text(night, "id"));
        }
    }
    return ids;
}

bool night_retries(const json_t *night, const json_t *failed) {
    const json_t *ids = json_object_get(night, "retries");
    const json_t *shard = json_object_get(night, "shard");
    bool retries = json_is_object(shard) && json_equal(shard, json_object_get(failed, "shard")) &&
                   json_is_true(json_object_get(night, "finished")) &&
                   !json_is_true(json_object_get(failed, "finished"));
    for (size_t i = 0; i < json_array_size(ids); i++) {
        retries = retries || json_equal(json_array_get(ids, i), json_object_get(failed, "id"));
    }
    return retries;
}

json_t *night_create(const session *checking, const char *name, const json_t *earlier) {
    const check_settings *settings = session_settings(checking);
    g_autofree char *given = identify(settings, false);
    g_autofree char *absolute = identify(settings, true);
    g_autofree char *target_name = g_utf8_make_valid(name != NULL ? name : name_in_use(earlier, given, absolute), -1);
    g_autoptr(GString) build = g_string_new("");
    for (int i = 0; i < settings->target_count; i++) {
        append_joined(build, " and ", session_target_build(checking, i));
    }
    json_int_t round = next_round(earlier, target_name);
    json_t *night = blank_night(target_name, build->str, round);
    json_object_set_new(night, "retries", ids_in_round(earlier, target_name, round));
    g_autofree char *started = timestamp("%Y%m%dT%H%M%S.%f");
    json_object_set_new(night, "id", json_sprintf("%s-%08x", started, g_random_int()));
    json_object_set_new(night, "path", json_text(name != NULL ? "" : absolute));
    return night;
}

void night_saw(json_t *night, const char *op, const finding *found, const char *known, bool repeats) {
    json_object_set_new(json_object_get(night, "seen"), found->key,
                        json_pack("{ss ss so so* sb}", "op", op, "kind", finding_kind_name(found->kind), "message",
                                  json_text(found->message), "known", known != NULL ? json_text(known) : NULL,
                                  "repeats", repeats));
}

bool night_save(const char *folder, json_t *night, GError **error) {
    g_autofree char *now = timestamp("%FT%TZ");
    g_autofree char *path = g_strconcat(folder, "/nights/", json_member_text(night, "id"), suffix, NULL);
    json_object_set_new(night, "ended", json_string(now));
    return json_write(path, night, error);
}
