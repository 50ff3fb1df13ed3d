#include "harness/report/explain/explain.h"

#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/saved.h"

static char *read_saved_log(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *log_path = g_build_filename(folder, "log.txt", NULL);
    char *log = NULL;
    return g_file_get_contents(log_path, &log, NULL, NULL) ? log : g_strdup("");
}

/* Only running the target could show a crash or a stray write again, so the saved words stand in. */
static json_t *answer_as_saved(const char *path, const json_t *saved) {
    g_autofree char *log = read_saved_log(path);
    return json_pack("{s:s, s:s, s:s, s:[{s:s, s:s, s:s, s:s}], s:o}", "target", "saved finding", "verdict", "fail",
                     "reason", "as it was found; nothing was run again", "findings", "key",
                     json_member_text(saved, "key"), "kind", json_member_text(saved, "kind"), "variant",
                     json_member_text(saved, "variant"), "message", json_member_text(saved, "message"), "log",
                     json_text(log));
}

/* A recording cannot be experimented on, so its wrong values may be keyed otherwise than the live target's were. */
static void restore_key(json_t *explanation, const json_t *saved) {
    json_t *findings = json_object_get(json_array_get(json_object_get(explanation, "targets"), 0), "findings");
    if (json_array_size(findings) == 1 && json_is_string(json_object_get(saved, "key"))) {
        json_object_set(json_array_get(findings, 0), "key", json_object_get(saved, "key"));
    }
}

static void add_saved_finding(json_t *explanation, const char *path, const json_t *saved, bool told_as_saved) {
    if (told_as_saved) {
        json_object_set_new(explanation, "targets", json_pack("[o]", answer_as_saved(path, saved)));
        json_object_set_new(explanation, "verdict", json_string("fail"));
    } else {
        restore_key(explanation, saved);
    }
    g_autofree char *command = saved_repeat_command(path, saved);
    json_object_set_new(explanation, "repeat", json_text(command));
}

json_t *explain_file(const char *path, const check_settings *settings, bool accuracy_given, GError **error) {
    g_auto(op_case) c = {0};
    g_auto(op_case) golden = {0};
    g_autoptr(json_t) about = NULL;
    bool has_golden = false;
    if (!case_file_read_golden(path, settings->memory_limit, &golden, &has_golden, error)) {
        return NULL;
    }
    if (!has_golden) {
        case_release(&golden);
    }
    if (!case_file_read(path, settings->memory_limit, &c, &about, error)) {
        return NULL;
    }
    const json_t *saved = json_object_get(about, "finding");
    g_autofree check_settings *chosen = g_memdup2(settings, sizeof *settings);
    bool offline = saved != NULL && settings->target_count == 0;
    if ((!accuracy_given && !saved_rules(saved, &chosen->rules, error)) ||
        (settings->target_count == 0 &&
         !settings_add_target(chosen, offline || case_has_any_recording(&c) ? "recorded" : "builtin", error))) {
        return NULL;
    }
    g_autoptr(session) checking = session_create(chosen, error);
    json_t *explanation = checking != NULL ? explain_case(checking, &c, has_golden ? &golden : NULL, error) : NULL;
    if (explanation != NULL && offline) {
        bool in_recording = g_str_equal(json_member_text(saved, "kind"), finding_kind_name(KIND_WRONG_VALUE)) &&
                            case_has_recordings(&c);
        add_saved_finding(explanation, path, saved, !in_recording);
    }
    if (explanation != NULL && json_member_text(about, "note")[0] != '\0') {
        json_object_set(explanation, "note", json_object_get(about, "note"));
    }
    return explanation;
}
