#include "harness/run/findings/store.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/case/allowances.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/judge/key.h"
#include "harness/run/shrink/shrink.h"

#include <errno.h>
#include <stdio.h>

/* A case that stays larger than this is saved without the target's outputs. */
enum { LARGEST_RECORDING = 1 << 16 };

static const double measuring_seconds = 0.5;

json_t *targets_to_json(const session *checking) {
    json_t *targets = json_array();
    for (int i = 0; i < session_settings(checking)->target_count; i++) {
        json_array_append_new(targets,
                              json_pack("{so so}", "name", json_text(session_settings(checking)->targets[i].name),
                                        "build", json_text(session_target_build(checking, i))));
    }
    return targets;
}

json_t *targets_with_outcome(const check_settings *settings, const verdict *result, outcome wanted) {
    json_t *names = json_array();
    for (int i = 0; i < settings->target_count; i++) {
        if (result->outcomes[i] == wanted) {
            json_array_append_new(names, json_text(settings->targets[i].name));
        }
    }
    return names;
}

static void set_text(json_t *object, const char *name, const char *text) {
    if (text[0] != '\0') {
        json_object_set_new(object, name, json_text(text));
    }
}

json_t *finding_to_json(const check_settings *settings, const op_case *c, const verdict *result, const finding *found) {
    g_autofree char *accuracy = accuracy_format(&settings->rules);
    g_autofree char *options = settings_format_options(settings);
    json_t *record = json_object();
    set_text(record, "key", found->key);
    json_object_set_new(record, "key_version", json_integer(KEY_VERSION));
    set_text(record, "op", c->op->name);
    set_text(record, "kind", finding_kind_name(found->kind));
    set_text(record, "message", found->message);
    if (found->slot >= 0) {
        set_text(record, "tensor", c->op->operands[found->slot].name);
        json_object_set_new(record, "index", json_integer(found->index));
    }
    set_text(record, "target", settings->targets[found->target].name);
    set_text(record, "variant", found->variant);
    set_text(record, "accuracy", accuracy);
    g_autofree char *allowances = allowances_format(&settings->rules);
    set_text(record, "allow", allowances);
    set_text(record, "options", g_strchug(options));
    if (settings->target_count > 1) {
        json_object_set_new(record, "right", targets_with_outcome(settings, result, OUTCOME_PASS));
        json_object_set_new(record, "wrong", targets_with_outcome(settings, result, OUTCOME_FAIL));
    }
    set_text(record, "opfuzz_version", OPFUZZ_VERSION);
    return record;
}

/* As a saved case has it: with the other keys that the case gave on that target. */
static json_t *saved_finding(const check_settings *settings, const op_case *c, const verdict *result,
                             const finding *found) {
    json_t *record = finding_to_json(settings, c, result, found);
    json_t *also = json_array();
    for (const finding *other = result->findings; other < result->findings + result->finding_count; other++) {
        if (other->target == found->target && !g_str_equal(other->key, found->key)) {
            json_array_append_new(also, json_text(other->key));
        }
    }
    json_object_set_new(record, "also", also);
    return record;
}

char *store_case_path(const char *folder, const char *key) {
    return g_build_filename(folder, "findings", key, "case.json", NULL);
}

static bool write_log(const char *place, const char *log, GError **error) {
    g_autofree char *path = g_build_filename(place, "log.txt", NULL);
    return log == NULL || log[0] == '\0' || file_write(path, log, -1, error);
}

static bool write_folder(const char *place, const op_case *c, const json_t *about, const char *log, GError **error) {
    g_autofree char *original = g_build_filename(place, "original.json", NULL);
    g_autofree char *shrunk = g_build_filename(place, "case.json", NULL);
    return case_file_write(original, c, about, error) && case_file_write(shrunk, c, about, error) &&
           write_log(place, log, error);
}

bool store_save(const char *folder, const check_settings *settings, const op_case *c, const verdict *result,
                const finding *found, const char *log, GError **error) {
    g_autofree char *path = store_case_path(folder, found->key);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        return true;
    }
    g_autofree char *place = g_path_get_dirname(path);
    g_autofree char *name = g_uuid_string_random();
    g_autofree char *draft = g_strdup_printf("%s/findings/.%s", folder, name);
    g_autoptr(json_t) about = json_pack("{so}", "finding", saved_finding(settings, c, result, found));
    bool saved = write_folder(draft, c, about, log, error);
    if (saved && rename(draft, place) != 0) {
        int cause = errno;
        /* Another process may have saved the same finding meanwhile. */
        saved = g_file_test(path, G_FILE_TEST_EXISTS) ||
                fail(error, STATUS_CANNOT_RUN, "cannot save the finding %s: %s", place, g_strerror(cause));
    }
    folder_remove(draft);
    return saved;
}

bool store_supersede(const char *folder, const char *key, char **new_place, GError **error) {
    g_autofree char *old_place = g_build_filename(folder, "findings", key, NULL);
    *new_place = NULL;
    if (!g_file_test(old_place, G_FILE_TEST_EXISTS)) {
        return true;
    }
    *new_place = g_strdup_printf("%s/superseded/%s-%06x", folder, key, g_random_int() >> 8);
    return folder_move(old_place, *new_place, error);
}

static bool note(const char *folder, const char *key, const char *name, json_t *value, GError **error) {
    g_autofree char *path = store_case_path(folder, key);
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    if (!case_file_read(path, INT64_MAX, &c, &about, error)) {
        return false;
    }
    json_object_set(json_object_get(about, "finding"), name, value);
    return case_file_write(path, &c, about, error);
}

bool store_mark_unrepeated(const char *folder, const char *key, GError **error) {
    return note(folder, key, "repeats", json_false(), error);
}

static json_t *frequency_to_json(frequency measured) {
    return json_pack("{si si}", "failures", measured.failures, "tries", measured.tries);
}

bool store_note_frequency(const char *folder, const char *key, frequency measured, GError **error) {
    g_autoptr(json_t) value = frequency_to_json(measured);
    return note(folder, key, "frequency", value, error);
}

/* Gives `c` the outputs of the target and variant that are to blame. */
static bool record_outputs(session *checking, op_case *c, const finding *found, GError **error) {
    if (has_target_kind(session_settings(checking), TARGET_RECORDED)) {
        return true; /* the recording that it has is a target */
    }
    case_drop_recordings(c);
    if (found->kind == KIND_HANG || found->kind == KIND_OUT_OF_MEMORY || case_output_count(c) > LARGEST_RECORDING) {
        return true;
    }
    check_request request = {.skip_targets = ~(UINT32_C(1) << found->target)};
    g_strlcpy(request.variant, found->variant, sizeof request.variant);
    g_autofree verdict *ignored = g_new(verdict, 1);
    g_auto(op_case) recorded = {0};
    if (!session_check(checking, c, &request, ignored, &recorded, error)) {
        return false;
    }
    case_copy(c, &recorded);
    return true;
}

bool finish_shrunk_case(session *checking, op_case *c, const verdict *result, const finding *found, json_t *about,
                        GError **error) {
    json_t *record = saved_finding(session_settings(checking), c, result, found);
    set_text(record, "build", session_target_build(checking, found->target));
    json_object_set_new(record, "shrunk", json_true());
    json_object_set_new(about, "finding", record);
    if (c->around.tries > 0) {
        frequency measured;
        if (!frequency_measure(checking, c, found->target, found->key, measuring_seconds, &measured, error)) {
            return false;
        }
        json_object_set_new(record, "frequency", frequency_to_json(measured));
        c->around.tries = MAX(c->around.tries, frequency_tries_needed(measured));
    }
    return record_outputs(checking, c, found, error);
}

/* A shrunk case that does not give the finding once more is not worth the one that is there. */
static bool save_shrunk(const char *path, const char *key, session *checking, op_case *c, json_t *about,
                        GError **error) {
    g_autofree verdict *result = g_new(verdict, 1);
    if (!session_check(checking, c, NULL, result, NULL, error)) {
        return false;
    }
    const finding *found = verdict_find(result, key);
    if (found == NULL) {
        return true;
    }
    g_autofree char *place = g_path_get_dirname(path);
    g_autofree char *log = g_strdup(session_log(checking));
    return finish_shrunk_case(checking, c, result, found, about, error) && case_file_write(path, c, about, error) &&
           write_log(place, log, error);
}

static bool record_original(const char *case_path, session *checking, const finding *found, GError **error) {
    g_autofree char *place = g_path_get_dirname(case_path);
    g_autofree char *path = g_build_filename(place, "original.json", NULL);
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    if (!case_file_read(path, session_settings(checking)->memory_limit, &c, &about, error)) {
        return false;
    }
    return case_output_count(&c) > LARGEST_RECORDING || case_has_recordings(&c) ||
           (record_outputs(checking, &c, found, error) && case_file_write(path, &c, about, error));
}

bool store_shrink(const char *folder, const char *key, session *checking, double seconds, GError **error) {
    g_autofree char *path = store_case_path(folder, key);
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    g_autofree verdict *result = g_new(verdict, 1);
    session_renew(checking);
    if (!case_file_read(path, session_settings(checking)->memory_limit, &c, &about, error) ||
        !session_check(checking, &c, NULL, result, NULL, error)) {
        return false;
    }
    const finding *found = verdict_find(result, key);
    if (found == NULL) {
        return store_mark_unrepeated(folder, key, error);
    }
    return record_original(path, checking, found, error) && shrink_case(checking, &c, found, seconds, error) &&
           save_shrunk(path, key, checking, &c, about, error);
}

GPtrArray *store_list(const char *folder) {
    g_autofree char *place = g_build_filename(folder, "findings", NULL);
    g_autoptr(GPtrArray) names = folder_list(place);
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = store_case_path(folder, name);
        if (name[0] != '.' && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_ptr_array_add(keys, g_strdup(name));
        }
    }
    return keys;
}
