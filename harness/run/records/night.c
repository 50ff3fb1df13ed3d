#include "harness/run/records/night.h"

#include "harness/base/files.h"
#include "harness/base/names.h"
#include "harness/case/allowances.h"
#include "harness/run/fuzz/run_file.h"

GPtrArray *night_paths(const char *folder) {
    GPtrArray *paths = folder_paths(folder, "nights");
    for (guint i = paths->len; i > 0; i--) {
        if (!g_str_has_suffix(paths->pdata[i - 1], ".night")) {
            g_ptr_array_remove_index(paths, i - 1);
        }
    }
    return paths;
}

static run_record *read_run_file(const char *path, GError **error) {
    g_autoptr(json_t) run = json_read(path, error);
    g_autofree char *hash = file_hash(path);
    if (json_member_integer(run, "opfuzz_run") == RUN_FILE_VERSION && hash != NULL) {
        return record_of_plain_run(run, hash);
    }
    fail(run != NULL ? error : NULL, STATUS_BAD_INPUT, "it is no run's record of a version that this opfuzz reads");
    g_prefix_error(error, "%s was left out: ", path);
    return NULL;
}

/* A merge into a plain run's own folder stores that run as a night too. */
static gboolean has_same_id(const void *a, const void *b) {
    return ((const run_record *)a)->id == ((const run_record *)b)->id;
}

GPtrArray *nights_read(const char *folder, json_t *notes) {
    GPtrArray *nights = g_ptr_array_new_with_free_func(record_destroy);
    g_autoptr(GPtrArray) paths = night_paths(folder);
    g_autofree char *run_file = g_build_filename(folder, "run.json", NULL);
    for (guint i = 0; i < paths->len + (guint)g_file_test(run_file, G_FILE_TEST_EXISTS); i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(run_record) night =
            i < paths->len ? record_read(paths->pdata[i], &cause) : read_run_file(run_file, &cause);
        if (night == NULL) {
            json_array_add_text_once(notes, cause->message);
        } else if (!g_ptr_array_find_with_equal_func(nights, night, has_same_id, NULL)) {
            g_ptr_array_add(nights, g_steal_pointer(&night));
        }
    }
    return nights;
}

/* Shards that start from one folder share a round, and a night that did not finish leaves its round to the next one.
 * A plain run knows of no nights, so only the clock can place it. Within one second it counts as the later, which may
 * raise an alarm and never hides one. */
static int64_t round_of(const run_record *run, const GPtrArray *nights) {
    int64_t round = 1;
    for (guint i = 0; i < nights->len; i++) {
        const run_record *night = nights->pdata[i];
        bool earlier =
            !record_is_plain_run(run) || (!record_is_plain_run(night) && strcmp(night->ended, run->ended) <= 0);
        round = night->target == run->target && earlier ? MAX(round, night->round + night->finished) : round;
    }
    return round;
}

GPtrArray *nights_load(const char *folder, json_t *notes) {
    GPtrArray *nights = nights_read(folder, notes);
    for (guint i = 0; i < nights->len; i++) {
        run_record *night = nights->pdata[i];
        night->round = record_is_plain_run(night) ? round_of(night, nights) : night->round;
    }
    return nights;
}

static const char *timestamp(const char *format) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *text = g_date_time_format(now, format);
    return record_text(text);
}

/* The targets as given, or by their absolute paths. */
static const char *identify(const check_settings *settings, bool absolute) {
    g_autoptr(GString) targets = g_string_new("");
    for (const target_spec *spec = settings->targets; spec < settings->targets + settings->target_count; spec++) {
        g_autofree char *path = g_canonicalize_filename(spec->name, NULL);
        append_listed(targets, " and ", absolute && spec->path[0] != '\0' ? path : spec->name);
    }
    g_autofree char *accuracy = accuracy_format(&settings->rules);
    g_autofree char *allowances = allowances_format(&settings->rules);
    g_autofree char *name = record_target_name(targets->str, accuracy, allowances);
    return record_text(name);
}

/* One file is one target, however its path is spelt tonight. */
static const char *name_in_use(const GPtrArray *nights, const char *given, const char *absolute) {
    const char *name = given;
    for (guint i = 0; i < nights->len; i++) {
        const run_record *night = nights->pdata[i];
        if (night->target == given) {
            return given;
        }
        name = night->path == absolute ? night->target : name;
    }
    return name;
}

run_record *night_create(const session *checking, const char *name, GPtrArray *nights) {
    const check_settings *settings = session_settings(checking);
    g_autoptr(GString) builds = g_string_new("");
    for (int i = 0; i < settings->target_count; i++) {
        append_listed(builds, " and ", session_target_build(checking, i));
    }
    g_autofree char *id = g_strdup_printf("%s-%08x", timestamp("%Y%m%dT%H%M%S.%f"), g_random_int());
    run_record *night = record_create();
    night->id = record_text(id);
    night->build = record_text(builds->str);
    night->path = name != NULL ? "" : identify(settings, true);
    night->target = name != NULL ? record_text(name) : name_in_use(nights, identify(settings, false), night->path);
    night->round = round_of(night, nights);
    for (guint i = 0; i < nights->len; i++) {
        const run_record *earlier = nights->pdata[i];
        if (earlier->target == night->target && earlier->round == night->round) {
            json_array_add_text_once(night->retries, earlier->id);
        }
    }
    g_ptr_array_add(nights, night);
    return night;
}

bool night_save(const char *folder, run_record *night, GError **error) {
    night->ended = timestamp("%FT%TZ");
    return record_write(folder, night, error);
}
