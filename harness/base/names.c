#include "harness/base/names.h"

#include "harness/base/error.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static size_t fold(const char *name, char folded[LONGEST_NAME]) {
    size_t length = 0;
    for (; *name != '\0' && length + 1 < LONGEST_NAME; name++) {
        if (*name != '_' && *name != '-') {
            folded[length++] = g_ascii_tolower(*name);
        }
    }
    folded[length] = '\0';
    return length;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *typed, const char *name) {
    char a[LONGEST_NAME];
    char b[LONGEST_NAME];
    size_t rows = fold(typed, a);
    size_t columns = fold(name, b);
    size_t cost[LONGEST_NAME][LONGEST_NAME];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[rows][columns];
}

bool names_match(const char *typed, const char *name) {
    char a[LONGEST_NAME];
    char b[LONGEST_NAME];
    fold(typed, a);
    fold(name, b);
    return strcmp(a, b) == 0;
}

bool parse_number(const char *text, double *number) {
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && !isnan(*number);
}

char *names_suggest(const char *typed, const char *const *names) {
    const char *closest = NULL;
    size_t to_beat = 2 + strlen(typed) / 5;
    for (const char *const *name = names; *name != NULL; name++) {
        size_t distance = edit_distance(typed, *name);
        if (distance < to_beat) {
            to_beat = distance;
            closest = *name;
        }
    }
    if (closest != NULL) {
        return g_strdup_printf("did you mean \"%s\"?", closest);
    }
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    return names[0] != NULL ? g_strconcat("expected one of: ", all, NULL) : g_strdup("none is expected here");
}

bool fail_suggesting(GError **error, const char *typed, const char *const *names, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *hint = names_suggest(typed, names);
    return fail(error, STATUS_BAD_INPUT, "%s; %s", message, hint);
}

char *shell_word(const char *text) {
    bool plain = text[0] != '\0' && g_regex_match_simple("^[A-Za-z0-9_./:=+,@-]+\\z", text, G_REGEX_RAW, 0);
    return plain ? g_strdup(text) : g_shell_quote(text);
}

char *printable_line(const char *bytes) {
    char *text = g_utf8_make_valid(bytes, -1);
    for (char *place = text; *place != '\0'; place = g_utf8_next_char(place)) {
        if (g_unichar_iscntrl(g_utf8_get_char(place))) {
            memset(place, ' ', (size_t)(g_utf8_next_char(place) - place));
        }
    }
    return text;
}

char *printable_lines(const char *bytes) {
    g_auto(GStrv) lines = g_strsplit(bytes, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *raw = *line;
        *line = printable_line(raw);
    }
    return g_strjoinv("\n", lines);
}

char *replace_matches(const char *text, const char *pattern, GRegexCompileFlags flags, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

void strv_append(GStrv *words, const char *word) {
    guint count = *words != NULL ? g_strv_length(*words) : 0;
    *words = g_renew(char *, *words, count + 2);
    (*words)[count] = g_strdup(word);
    (*words)[count + 1] = NULL;
}

void append_listed(GString *text, const char *separator, const char *item) {
    g_string_append_printf(text, "%s%s", text->len > 0 && item[0] != '\0' ? separator : "", item);
}
