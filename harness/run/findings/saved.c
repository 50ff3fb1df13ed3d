#include "harness/run/findings/saved.h"

#include "harness/base/names.h"
#include "harness/case/allowances.h"
#include "harness/case/settings.h"

char *saved_case_path(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, "case.json", NULL) : g_strdup(path);
}

bool saved_rules(const json_t *record, judging_rules *rules, GError **error) {
    const char *accuracy = json_member_text(record, "accuracy");
    return allowances_parse(json_member_text(record, "allow"), rules, error) &&
           (accuracy[0] == '\0' || accuracy_parse(accuracy, rules, error));
}

char *saved_repeat_command(const char *path, const json_t *record) {
    g_autofree char *word = shell_word(path);
    GString *line = g_string_append(g_string_new("opfuzz replay "), word);
    /* The file may be anybody's, and the line gets pasted into a shell, so its quoting is not trusted. */
    g_auto(GStrv) options = NULL;
    g_shell_parse_argv(json_member_text(record, "options"), NULL, &options, NULL);
    for (char **option = options; option != NULL && *option != NULL; option++) {
        g_autofree char *quoted = shell_word(*option);
        g_string_append_printf(line, " %s", quoted);
    }
    return g_string_free(line, FALSE);
}
