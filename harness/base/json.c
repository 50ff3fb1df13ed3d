#include "harness/base/json.h"

#include "harness/base/files.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *bytes) {
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string(valid);
}

json_t *json_texts(const GPtrArray *texts) {
    json_t *array = json_array();
    for (guint i = 0; texts != NULL && i < texts->len; i++) {
        json_array_append_new(array, json_text(texts->pdata[i]));
    }
    return array;
}

const char *json_member_text(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text != NULL ? text : "";
}

const char *json_element_text(const json_t *array, size_t index) {
    const char *text = json_string_value(json_array_get(array, index));
    return text != NULL ? text : "";
}

json_int_t json_member_integer(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

double json_member_number(const json_t *object, const char *name) {
    return json_number_value(json_object_get(object, name));
}

bool json_member_is_true(const json_t *object, const char *name) {
    return json_is_true(json_object_get(object, name));
}

void json_member_increment(json_t *object, const char *name) {
    json_object_set_new(object, name, json_integer(json_member_integer(object, name) + 1));
}

bool json_array_has_text(const json_t *array, const char *text) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (g_strcmp0(json_string_value(json_array_get(array, i)), text) == 0) {
            return true;
        }
    }
    return false;
}

void json_array_add_text_once(json_t *array, const char *bytes) {
    g_autoptr(json_t) text = json_text(bytes);
    if (!json_array_has_text(array, json_string_value(text))) {
        json_array_append(array, text);
    }
}

GList *json_sorted_names(const json_t *object) {
    GList *names = NULL;
    const char *name = NULL;
    const json_t *member = NULL;
    json_object_foreach((json_t *)object, name, member) {
        names = g_list_prepend(names, (char *)name);
    }
    return g_list_sort(names, (GCompareFunc)strverscmp);
}

json_t *json_read(const char *path, GError **error) {
    size_t length = 0;
    g_autofree char *text = file_read_text(path, &length, error);
    if (text == NULL) {
        return NULL;
    }
    json_error_t cause;
    json_t *document = json_loadb(text, length, JSON_REJECT_DUPLICATES, &cause);
    if (document == NULL) {
        fail(error, STATUS_BAD_INPUT, "%s: line %d: bad JSON: %s", path, cause.line, cause.text);
    }
    return document;
}

bool json_write(const char *path, const json_t *document, GError **error) {
    char *body = json_dumps(document, JSON_INDENT(2) | JSON_SORT_KEYS | JSON_REAL_PRECISION(15));
    g_autofree char *text = g_strconcat(body, "\n", NULL);
    free(body);
    return file_write(path, text, -1, error);
}
