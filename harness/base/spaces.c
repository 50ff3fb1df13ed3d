#include "harness/base/spaces.h"

#include <glib.h>
#include <string.h>

/* In bytes; 0 for any other character, and for a byte that starts none. */
static size_t space_length(const char *at) {
    return g_unichar_isspace(g_utf8_get_char_validated(at, -1)) ? (size_t)(g_utf8_next_char(at) - at) : 0;
}

char *spaces_trim(char *text) {
    const char *start = NULL;
    size_t length = 0;
    for (const char *at = text; *at != '\0'; at += MAX(space_length(at), 1)) {
        if (space_length(at) == 0) {
            start = start != NULL ? start : at;
            length = (size_t)(at - start) + 1;
        }
    }
    memmove(text, start != NULL ? start : text, length);
    text[length] = '\0';
    return text;
}

char *spaces_split(char *text) {
    char *end = text;
    while (*end != '\0' && space_length(end) == 0) {
        end++;
    }
    char *rest = end + space_length(end);
    *end = '\0';
    return spaces_trim(rest);
}
