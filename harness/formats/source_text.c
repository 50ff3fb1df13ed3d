#include "harness/formats/source_text.h"

#include "harness/base/overwrite.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

GString *source_read(const char *path, GError **error) {
    overwrite_note_read(path);
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        fail(error, STATUS_BAD_INPUT, "cannot open it: %s", g_strerror(errno));
        return NULL;
    }
    struct stat status;
    bool too_long = fstat(fileno(file), &status) == 0 && status.st_size > SOURCE_MAX_BYTES;
    g_autoptr(GString) text = g_string_new(NULL);
    char block[BUFSIZ];
    for (size_t size = 0; !too_long && (size = fread(block, 1, sizeof block, file)) > 0;) {
        too_long = text->len + size > SOURCE_MAX_BYTES;
        g_string_append_len(text, block, (gssize)size);
    }
    int cause = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (cause != 0) {
        fail(error, STATUS_BAD_INPUT, "cannot read it: %s", g_strerror(cause));
    } else if (too_long) {
        fail(error, STATUS_BAD_INPUT, "the file is past the limit of %d MiB; large tensors belong in data files",
             SOURCE_MAX_BYTES >> 20);
    }
    return cause != 0 || too_long ? NULL : g_steal_pointer(&text);
}

bool source_strip_mark(GString *text, GError **error) {
    if (g_str_has_prefix(text->str, "\xEF\xBB\xBF")) {
        g_string_erase(text, 0, 3);
    }
    if (g_str_has_prefix(text->str, "\xFF\xFE") || g_str_has_prefix(text->str, "\xFE\xFF") ||
        (text->len > 1 && (text->str[0] == '\0') != (text->str[1] == '\0'))) {
        return fail(error, STATUS_BAD_INPUT, "the file is UTF-16 (\"Unicode\" on Windows); save it as UTF-8");
    }
    return true;
}

static bool needs_quotes(const char *word) {
    static const char *const special[] = {"NaN", "Infinity", "-Infinity", "-0", NULL};
    if (g_strv_contains(special, word)) {
        return true;
    }
    size_t length = strlen(word);
    if (strspn(word, "-0123456789") == length) {
        return length > 18 && !g_ascii_string_to_signed(word, 10, INT64_MIN, INT64_MAX, NULL, NULL);
    }
    return g_ascii_isdigit(word[word[0] == '-']) && strpbrk(word, "eE") != NULL && isinf(g_ascii_strtod(word, NULL));
}

static const char *end_of_string(const char *at, const char *end) {
    for (at++; at < end && *at != '"'; at++) {
        at += *at == '\\';
    }
    return at < end ? at + 1 : end;
}

static GString *quote_special_numbers(const GString *text, GError **error) {
    g_autoptr(GString) result = g_string_sized_new(text->len);
    const char *end = text->str + text->len;
    int depth = 0;
    int line = 1;
    for (const char *at = text->str; at < end;) {
        const char *next = at;
        while (g_ascii_isalnum(*next) || *next == '-' || *next == '+' || *next == '.') {
            next++;
        }
        bool word = next > at;
        next = word ? next : *at == '"' ? end_of_string(at, end) : at + 1;
        size_t start = result->len;
        g_string_append_len(result, at, next - at);
        if (word && needs_quotes(result->str + start)) {
            g_string_append_c(g_string_insert_c(result, (gssize)start, '"'), '"');
        }
        line += *at == '\n';
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (depth > SOURCE_MAX_NESTING) {
            fail(error, STATUS_BAD_INPUT, "line %d: nested past the limit of %d levels", line, SOURCE_MAX_NESTING);
            return NULL;
        }
        at = next;
    }
    return g_steal_pointer(&result);
}

json_t *source_parse_json(const GString *text, GError **error) {
    if (strspn(text->str, " \t\r\n") == text->len) {
        fail(error, STATUS_BAD_INPUT, "bad JSON: the file is empty");
        return NULL;
    }
    g_autoptr(GString) quoted = quote_special_numbers(text, error);
    if (quoted == NULL) {
        return NULL;
    }
    json_error_t cause;
    json_t *document = json_loadb(quoted->str, quoted->len, JSON_REJECT_DUPLICATES, &cause);
    if (document == NULL && cause.text[0] == '\0') {
        fail(error, STATUS_CANNOT_RUN, "not enough memory to read it");
    } else if (document == NULL) {
        fail(error, STATUS_BAD_INPUT, "line %d: bad JSON: %s%s", cause.line, cause.text,
             json_error_code(&cause) == json_error_invalid_utf8 ? "; save the file as UTF-8" : "");
    }
    return document;
}

bool source_flatten_message(GError **error) {
    for (char *at = error != NULL && *error != NULL ? (*error)->message : NULL; at != NULL && *at != '\0'; at++) {
        *at = g_ascii_iscntrl(*at) ? '?' : *at;
    }
    return false;
}
