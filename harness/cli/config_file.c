#include "harness/cli/config_file.h"

#include "harness/base/files.h"
#include "harness/base/names.h"
#include "harness/base/spaces.h"

#include <string.h>

static const char negation[] = "no-";

static bool names_a_path(const option_spec *option, const char *value) {
    static const char *const placeholders[] = {"DIR", "FILE", "PATH", NULL};
    if (g_str_equal(option->name, "python")) {
        return strchr(value, '/') != NULL; /* a bare name is looked up in PATH */
    }
    return g_strv_contains(placeholders, option->value) ||
           (g_str_equal(option->name, "target") && strchr(value, '.') != NULL);
}

char *config_file_path(const char *file, const char *path) {
    g_autofree char *folder = g_path_get_dirname(file);
    return g_path_is_absolute(path) || g_str_equal(folder, ".") ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

/* Where a path starts in one word of a compiler's flags, or NULL. */
static const char *path_in_flag(const char *file, const char *previous, const char *word) {
    static const char *const takers[] = {"-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", NULL};
    for (const char *const *taker = takers; *taker != NULL; taker++) {
        if (g_str_has_prefix(word, *taker)) {
            return g_str_equal(word, *taker) ? NULL : word + strlen(*taker);
        }
    }
    g_autofree char *input = config_file_path(file, word);
    return g_strv_contains(takers, previous) || g_file_test(input, G_FILE_TEST_IS_REGULAR) ? word : NULL;
}

/* Flags that cannot be split stay as they are, and get their error when they are used. */
static char *resolve_cflags(const char *file, const char *cflags) {
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(cflags, NULL, &words, NULL)) {
        return g_strdup(cflags);
    }
    GString *resolved = g_string_new("");
    for (int i = 0; words[i] != NULL; i++) {
        const char *path = path_in_flag(file, i > 0 ? words[i - 1] : "", words[i]);
        g_autofree char *whole = path != NULL ? config_file_path(file, path) : NULL;
        g_autofree char *word =
            path != NULL ? g_strdup_printf("%.*s%s", (int)(path - words[i]), words[i], whole) : g_strdup(words[i]);
        g_autofree char *quoted = shell_word(word);
        g_string_append_printf(resolved, "%s%s", i > 0 ? " " : "", quoted);
    }
    return g_string_free(resolved, FALSE);
}

/* What stands in an option's place: --no-giant for --giant, --runs for --time, and the reverse. Or NULL. */
static const option_spec *opposite_of(const arguments *given, const option_spec *option) {
    if (g_str_equal(option->name, "time") || g_str_equal(option->name, "runs")) {
        return arguments_find_option(given, g_str_equal(option->name, "time") ? "runs" : "time", NULL);
    }
    g_autofree char *name = g_str_has_prefix(option->name, negation) ? g_strdup(option->name + strlen(negation))
                                                                     : g_strconcat(negation, option->name, NULL);
    return arguments_find_option(given, name, NULL);
}

/* `own` holds the options that this file has set, which may repeat. */
static bool on_command_line(const arguments *given, GHashTable *own, const option_spec *option) {
    return option != NULL && arguments_has(given, option->name) && !g_hash_table_contains(own, option);
}

static void add_option(arguments *given, GHashTable *own, const option_spec *option, const char *value) {
    g_hash_table_add(own, (void *)option);
    arguments_add(given, option->name, value);
}

static bool apply_flag(arguments *given, GHashTable *own, const option_spec *option, const char *value,
                       GError **error) {
    if (value == NULL || g_ascii_strcasecmp(value, "true") == 0 || g_ascii_strcasecmp(value, "yes") == 0) {
        add_option(given, own, option, "");
        return true;
    }
    if (g_ascii_strcasecmp(value, "false") != 0 && g_ascii_strcasecmp(value, "no") != 0) {
        return fail(error, STATUS_BAD_INPUT, "%s is true or false, not \"%s\"", option->name, value);
    }
    /* What has a negation can be on by default, so `giant = false` must turn it off. */
    const option_spec *opposite = opposite_of(given, option);
    if (opposite != NULL && g_str_has_prefix(opposite->name, negation)) {
        add_option(given, own, opposite, "");
    }
    return true;
}

static char *unquoted(char *value) {
    size_t length = strlen(value);
    if (length >= 2 && (value[0] == '"' || value[0] == '\'') && strchr(value + 1, value[0]) == value + length - 1) {
        value[length - 1] = '\0';
        return value + 1;
    }
    return value;
}

static bool apply_line(arguments *given, GHashTable *own, const char *file, const char *line, GError **error) {
    g_auto(GStrv) parts = g_strsplit(line + strspn(line, "-"), "=", 2);
    g_autofree char *name = g_strdelimit(g_ascii_strdown(parts[0] != NULL ? spaces_trim(parts[0]) : "", -1), "_", '-');
    const option_spec *option = arguments_find_option(given, name, error);
    if (option == NULL) {
        return false;
    }
    if (g_str_equal(option->name, "config")) {
        return fail(error, STATUS_BAD_INPUT, "one configuration file cannot name another");
    }
    if (parts[1] != NULL && g_regex_match_simple("^[^\"']*\\s#", parts[1], 0, 0)) {
        return fail(error, STATUS_BAD_INPUT, "put the comment on a line of its own, or quote a value that holds #");
    }
    const char *value = parts[1] != NULL ? unquoted(spaces_trim(parts[1])) : NULL;
    if (on_command_line(given, own, option) || on_command_line(given, own, opposite_of(given, option))) {
        return true;
    }
    if (option->value == NULL) {
        return apply_flag(given, own, option, value, error);
    }
    if (value == NULL || value[0] == '\0') {
        return fail(error, STATUS_BAD_INPUT, "expected %s = %s", option->name, option->value);
    }
    g_autofree char *resolved = g_str_equal(option->name, "cflags") ? resolve_cflags(file, value)
                                : names_a_path(option, value)       ? config_file_path(file, value)
                                                                    : g_strdup(value);
    add_option(given, own, option, resolved);
    return true;
}

bool config_file_apply(arguments *given, const char *path, GError **error) {
    size_t length = 0;
    g_autofree char *text = file_read_text(path, &length, error);
    if (text == NULL) {
        return false;
    }
    if (!g_utf8_validate(text, (gssize)length, NULL)) {
        return fail(error, STATUS_BAD_INPUT, "%s: not UTF-8 text; save it as UTF-8", path);
    }
    g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", text, 0, 0);
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    bool well = true;
    /* The lines after a bad one may say where to report it. */
    for (int number = 0; lines[number] != NULL; number++) {
        const char *line = spaces_trim(lines[number]);
        if (line[0] != '\0' && line[0] != '#' && !apply_line(given, own, path, line, well ? error : NULL) && well) {
            g_prefix_error(error, "%s: line %d: ", path, number + 1);
            well = false;
        }
    }
    return well;
}
