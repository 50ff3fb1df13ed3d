#include "oracles/formula/read/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

void reader_enter(graph_reader *reader, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(reader->place, sizeof reader->place, pattern, arguments);
    va_end(arguments);
}

void reader_complain(graph_reader *reader, const char *pattern, ...) {
    int used = snprintf(reader->message, FORMULA_MESSAGE, "%s%s", reader->place, reader->place[0] ? ": " : "");
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(reader->message + used, FORMULA_MESSAGE - used, pattern, arguments);
    va_end(arguments);

    /* A message quotes the file, and goes to terminals and into JSON. */
    for (char *letter = reader->message; *letter != '\0'; letter++) {
        if (*letter < ' ' || *letter > '~') {
            *letter = '?';
        }
    }
}

bool reader_integer(graph_reader *reader, const json_t *json, const char *what, int64_t low, int64_t high,
                    int64_t *value) {
    *value = json_integer_value(json);
    return (json_is_integer(json) && *value >= low && *value <= high) ||
           READER_FAIL(reader, "%s must be an integer from %" PRId64 " to %" PRId64, what, low, high);
}

bool reader_list(graph_reader *reader, const json_t *json, const char *what, int least, int most, int *count) {
    size_t size = json_array_size(json);
    if (!json_is_array(json)) {
        return READER_FAIL(reader, "%s must be a list", what);
    }
    if (size < (size_t)least || size > (size_t)most) {
        return least == most
                   ? READER_FAIL(reader, "%s has %zu entries, and needs %d", what, size, least)
                   : READER_FAIL(reader, "%s has %zu entries, and may have %d to %d", what, size, least, most);
    }
    *count = (int)size;
    return true;
}

const char *reader_text(const json_t *json) {
    const char *text = json_string_value(json);
    return text != NULL && strlen(text) == json_string_length(json) ? text : "";
}

bool reader_identifier(graph_reader *reader, const json_t *json, const char *what, const char **name) {
    *name = reader_text(json);
    size_t length = strspn(*name, "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    return (length > 0 && length <= FORMULA_MAX_NAME_LENGTH && (*name)[length] == '\0' && **name > '9') ||
           READER_FAIL(reader, "%s must be up to %d ASCII letters, digits and underscores, and not start with a digit",
                       what, FORMULA_MAX_NAME_LENGTH);
}

int reader_find(const char *const *names, int count, const char *name) {
    for (int i = 0; i < count; i++) {
        if (strcmp(names[i], name) == 0) {
            return i;
        }
    }
    return -1;
}

bool reader_number(graph_reader *reader, const json_t *json, const char *what, double *value) {
    static const char *const words[] = {"inf", "-inf", "nan"};
    const double meanings[] = {INFINITY, -INFINITY, NAN};
    int word = reader_find(words, 3, reader_text(json));
    *value = word >= 0 ? meanings[word] : json_is_true(json) ? 1 : json_number_value(json);
    return word >= 0 || json_is_number(json) || json_is_boolean(json) ||
           READER_FAIL(reader, "%s must be a number, \"inf\", \"-inf\" or \"nan\"", what);
}

bool reader_flag(graph_reader *reader, const json_t *object, const char *key, bool *value) {
    const json_t *json = json_object_get(object, key);
    *value = json_is_true(json);
    return json == NULL || json_is_boolean(json) || READER_FAIL(reader, "\"%s\" must be true or false", key);
}

bool reader_dtype(graph_reader *reader, const json_t *json, opfuzz_dtype *dtype) {
    static const struct {
        const char *name;
        opfuzz_dtype dtype;
    } dtypes[] = {
        {"call", FORMULA_CALL_DTYPE},
        {"float32", OPFUZZ_FLOAT32},
        {"float16", OPFUZZ_FLOAT16},
        {"bfloat16", OPFUZZ_BFLOAT16},
        {"float64", OPFUZZ_FLOAT64},
        {"int8", OPFUZZ_INT8},
        {"uint8", OPFUZZ_UINT8},
        {"int16", OPFUZZ_INT16},
        {"int32", OPFUZZ_INT32},
        {"int64", OPFUZZ_INT64},
        {"bool", OPFUZZ_BOOL},
        {"float8_e5m2", OPFUZZ_FLOAT8_E5M2},
        {"float8_e4m3fn", OPFUZZ_FLOAT8_E4M3FN},
        {"float4_e2m1", OPFUZZ_FLOAT4_E2M1},
        {"float4_e1m2", OPFUZZ_FLOAT4_E1M2},
    };
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        if (strcmp(dtypes[i].name, reader_text(json)) == 0) {
            *dtype = dtypes[i].dtype;
            return true;
        }
    }
    return READER_FAIL(reader, "a formula has no dtype \"%.40s\"", reader_text(json));
}
