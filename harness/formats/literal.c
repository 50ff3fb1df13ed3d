#include "harness/formats/literal.h"

#include "harness/formats/source_text.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *at;
    int depth;
} parser;

static json_t *parse_value(parser *in);

static char peek(parser *in) {
    in->at += strspn(in->at, " \t\r\n");
    return *in->at;
}

static bool take(parser *in, char wanted) {
    bool found = peek(in) == wanted;
    in->at += found;
    return found;
}

static json_t *parse_string(parser *in) {
    char quote = *in->at;
    const char *end = in->at + 1;
    for (; *end != quote; end++) {
        end += *end == '\\';
        if (*end == '\0') {
            return NULL;
        }
    }
    g_autofree char *escaped = g_strndup(in->at + 1, (size_t)(end - in->at - 1));
    g_autofree char *text = g_strcompress(escaped);
    in->at = end + 1;
    return json_text(text);
}

static json_t *word_value(char *word) {
    if (g_ascii_strcasecmp(word, "true") == 0 || g_ascii_strcasecmp(word, "false") == 0) {
        return json_boolean(g_ascii_tolower(word[0]) == 't');
    }
    if (strcmp(word, "None") == 0 || strcmp(word, "null") == 0) {
        return json_null();
    }
    if (strcmp(word, "-0") == 0) {
        return json_string(word);
    }
    if (g_str_has_suffix(word, "L")) { /* Python 2 marked long integers, in .npy shapes too. */
        word[strlen(word) - 1] = '\0';
    }
    gint64 whole = 0;
    if (g_ascii_string_to_signed(word, 10, INT64_MIN, INT64_MAX, &whole, NULL)) {
        return json_integer(whole);
    }
    char *end = NULL;
    double real = g_ascii_strtod(word, &end);
    return end == word || *end != '\0' ? NULL : isfinite(real) ? json_real(real) : json_string(word);
}

static json_t *parse_word(parser *in) {
    static const char *const spelled[][2] = {
        {"float('inf')", "inf"},   {"float(\"inf\")", "inf"},   {"float('-inf')", "-inf"}, {"float(\"-inf\")", "-inf"},
        {"-float('inf')", "-inf"}, {"-float(\"inf\")", "-inf"}, {"float('nan')", "nan"},   {"float(\"nan\")", "nan"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spelled); i++) {
        if (strncmp(in->at, spelled[i][0], strlen(spelled[i][0])) == 0) {
            in->at += strlen(spelled[i][0]);
            return json_string(spelled[i][1]);
        }
    }
    size_t length = strspn(in->at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._");
    g_autofree char *word = g_strndup(in->at, length);
    json_t *value = word_value(word);
    in->at += value != NULL ? length : 0;
    return value;
}

static bool parse_member(parser *in, json_t *container) {
    g_autoptr(json_t) item = parse_value(in);
    if (json_is_array(container)) {
        return json_array_append(container, item) == 0;
    }
    return json_is_string(item) && take(in, ':') &&
           json_object_set_new(container, json_string_value(item), parse_value(in)) == 0;
}

static json_t *parse_container(parser *in, char close) {
    g_autoptr(json_t) container = close == '}' ? json_object() : json_array();
    bool comma = true;
    if (++in->depth > SOURCE_MAX_NESTING) {
        return NULL;
    }
    while (!take(in, close)) {
        if (!comma || !parse_member(in, container)) {
            return NULL;
        }
        comma = take(in, ',');
    }
    in->depth--;
    bool only_brackets = close == ')' && json_array_size(container) == 1 && !comma;
    return json_incref(only_brackets ? json_array_get(container, 0) : container);
}

static json_t *parse_value(parser *in) {
    char first = peek(in);
    if (first == '(' || first == '[' || first == '{') {
        in->at++;
        return parse_container(in, first == '(' ? ')' : first == '[' ? ']' : '}');
    }
    return first == '\'' || first == '"' ? parse_string(in) : parse_word(in);
}

/* Commas make a tuple even with no brackets around them. */
static json_t *parse_all(parser *in) {
    g_autoptr(json_t) items = json_array();
    bool comma = false;
    do {
        if (!parse_member(in, items)) {
            return NULL;
        }
        comma = take(in, ',');
    } while (comma && peek(in) != '\0');
    bool single = json_array_size(items) == 1 && !comma;
    return peek(in) != '\0' ? NULL : json_incref(single ? json_array_get(items, 0) : items);
}

json_t *literal_parse(const char *text, GError **error) {
    parser in = {text, 0};
    json_t *value = parse_all(&in);
    if (in.depth > SOURCE_MAX_NESTING) {
        fail(error, STATUS_BAD_INPUT, "nested past the limit of %d levels", SOURCE_MAX_NESTING);
    } else if (value == NULL && *in.at == '\0') {
        fail(error, STATUS_BAD_INPUT, "the literal ends too soon");
    } else if (value == NULL) {
        fail(error, STATUS_BAD_INPUT, "not a plain Python literal from \"%.24s\" on; nothing is evaluated", in.at);
    }
    return value;
}
