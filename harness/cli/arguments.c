#include "harness/cli/arguments.h"

#include "harness/base/names.h"

#include <string.h>

struct arguments {
    const option_spec *const *groups;
    GHashTable *values; /* option name to a GStrv; the operands are under "" */
};

void arguments_destroy(arguments *given) {
    g_hash_table_unref(given->values);
    g_free(given);
}

const option_spec *arguments_find_option(const arguments *given, const char *name, GError **error) {
    g_auto(GStrv) names = NULL;
    for (const option_spec *const *group = given->groups; *group != NULL; group++) {
        for (const option_spec *option = *group; option->name != NULL; option++) {
            if (strcmp(option->name, name) == 0) {
                return option;
            }
            strv_append(&names, option->name);
        }
    }
    fail_suggesting(error, name, (const char *const *)names, "unknown option \"%s\"", name);
    return NULL;
}

void arguments_add(arguments *given, const char *name, const char *value) {
    GStrv values = NULL;
    g_autofree char *key = NULL;
    g_hash_table_steal_extended(given->values, name, (void **)&key, (void **)&values);
    strv_append(&values, value);
    g_hash_table_insert(given->values, g_strdup(name), values);
}

/* Not getopt_long: it takes abbreviations, which a later option would break. Returns the words used, or 0. */
static int take_option(arguments *given, char **words, GError **error) {
    g_auto(GStrv) parts = g_strsplit(words[0] + strspn(words[0], "-"), "=", 2);
    const option_spec *option = arguments_find_option(given, parts[0] != NULL ? parts[0] : "", error);
    if (option == NULL) {
        return 0;
    }
    if (option->value == NULL && parts[1] != NULL) {
        return fail(error, STATUS_BAD_INPUT, "--%s takes no value", option->name);
    }
    if (option->value == NULL) {
        arguments_add(given, option->name, "");
        return 1;
    }
    /* An empty path, as from an unset variable, would mean the current folder or the root. */
    static const char *const paths[] = {"DIR", "FILE", "PATH", NULL};
    const char *value = parts[1] != NULL ? parts[1] : words[1];
    if (value == NULL || (value[0] == '\0' && g_strv_contains(paths, option->value))) {
        return fail(error, STATUS_BAD_INPUT, "--%s needs a value: --%s %s", option->name, option->name, option->value);
    }
    arguments_add(given, option->name, value);
    return parts[1] != NULL ? 1 : 2;
}

arguments *arguments_create(const option_spec *const *groups, char **words, GError **error) {
    g_autoptr(arguments) given = g_new(arguments, 1);
    given->groups = groups;
    given->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    bool options_ended = false;
    for (int used = 1; *words != NULL; words += used) {
        used = 1;
        if ((*words)[0] == '\0') {
            used = fail(error, STATUS_BAD_INPUT, "an argument is empty");
        } else if (options_ended || (*words)[0] != '-' || (*words)[1] == '\0') {
            arguments_add(given, "", *words);
        } else if (strcmp(*words, "--") == 0) {
            options_ended = true;
        } else {
            used = take_option(given, words, error);
        }
        if (used == 0) {
            return NULL;
        }
    }
    return g_steal_pointer(&given);
}

const char *const *arguments_all(const arguments *given, const char *name) {
    static const char *const none[] = {NULL};
    const char *const *values = g_hash_table_lookup(given->values, name);
    return values != NULL ? values : none;
}

const char *const *arguments_operands(const arguments *given) {
    return arguments_all(given, "");
}

const char *arguments_text(const arguments *given, const char *name) {
    GStrv values = g_hash_table_lookup(given->values, name);
    return values != NULL ? values[g_strv_length(values) - 1] : NULL;
}

bool arguments_has(const arguments *given, const char *name) {
    return g_hash_table_contains(given->values, name);
}

bool arguments_integer(const arguments *given, const char *name, int64_t least, int64_t most, int64_t *value,
                       GError **error) {
    const char *text = arguments_text(given, name);
    return text == NULL || g_ascii_string_to_signed(text, 10, least, most, value, NULL) ||
           fail(error, STATUS_BAD_INPUT,
                "--%s %s: expected a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, name, text, least,
                most);
}

typedef struct {
    const char *suffix;
    double factor;
} unit;

static bool parse_quantity(const char *text, const unit *units, double most, double *value) {
    char *suffix = NULL;
    double number = g_ascii_strtod(text, &suffix);
    for (; units->suffix != NULL; units++) {
        if (g_ascii_strcasecmp(suffix + strspn(suffix, " "), units->suffix) == 0) {
            *value = number * units->factor;
            return *value > 0 && *value <= most;
        }
    }
    return false;
}

bool arguments_duration(const arguments *given, const char *name, double *value, GError **error) {
    static const unit units[] = {{"", 1},     {"ms", 1e-3}, {"s", 1},     {"m", 60},
                                 {"min", 60}, {"h", 3600},  {"d", 86400}, {0}};
    const char *text = arguments_text(given, name);
    return text == NULL || parse_quantity(text, units, 1e9, value) ||
           fail(error, STATUS_BAD_INPUT, "--%s %s: expected a time above zero, such as 30, 30s, 10m or 8h", name, text);
}

bool arguments_size(const arguments *given, const char *name, int64_t *value, GError **error) {
    static const unit units[] = {{"", 1},         {"B", 1},       {"K", 0x1p10},   {"KB", 0x1p10},  {"KiB", 0x1p10},
                                 {"M", 0x1p20},   {"MB", 0x1p20}, {"MiB", 0x1p20}, {"G", 0x1p30},   {"GB", 0x1p30},
                                 {"GiB", 0x1p30}, {"T", 0x1p40},  {"TB", 0x1p40},  {"TiB", 0x1p40}, {0}};
    const char *text = arguments_text(given, name);
    double bytes = 0;
    if (text == NULL) {
        return true;
    }
    if (!parse_quantity(text, units, 0x1p62, &bytes) || bytes < 1) {
        return fail(error, STATUS_BAD_INPUT, "--%s %s: expected a size above zero, such as 512M or 4G", name, text);
    }
    *value = (int64_t)bytes;
    return true;
}
