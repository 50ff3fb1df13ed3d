/* Names as people type them. */
#ifndef OPFUZZ_BASE_NAMES_H
#define OPFUZZ_BASE_NAMES_H

#include <glib.h>
#include <stdbool.h>

/* Equal but for letter case, underscores and hyphens. */
bool names_match(const char *typed, const char *name);

/* The end of a message about an unknown name: `did you mean "x"?` when one of the NULL-terminated `names` is close, and
 * otherwise `expected one of: ...`. Free it. */
char *names_suggest(const char *typed, const char *const *names);

/* Fails as bad input, with a message that ends in that suggestion, after a semicolon. */
bool fail_suggesting(GError **error, const char *typed, const char *const *names, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Appends an item, unless it is "", with the separator before all but the first. */
void append_listed(GString *text, const char *separator, const char *item);

/* Whether the whole text is one number, which may be infinite but not NaN. */
bool parse_number(const char *text, double *number);

/* The text as one word of a shell command, quoted only if it needs to be. Free it. */
char *shell_word(const char *text);

/* Text from a file or a target as one line that cannot steer a terminal. Free it. */
char *printable_line(const char *bytes);

/* The same, with its line breaks kept. */
char *printable_lines(const char *bytes);

/* The text with every match of a regular expression replaced. Free it. */
char *replace_matches(const char *text, const char *pattern, GRegexCompileFlags flags, const char *replacement);

/* Adds a copy of `word` to a NULL-terminated list, which may itself be NULL. */
void strv_append(GStrv *words, const char *word);

#endif
