/* Jansson, with our files and errors. */
#ifndef OPFUZZ_BASE_JSON_H
#define OPFUZZ_BASE_JSON_H

#include "harness/base/error.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string from any bytes, such as a path or a target's message. */
json_t *json_text(const char *bytes);

/* An array of such strings. */
json_t *json_texts(const GPtrArray *texts);

/* A member that is a string, or "". */
const char *json_member_text(const json_t *object, const char *name);

/* An element that is a string, or "". */
const char *json_element_text(const json_t *array, size_t index);

/* A member that is an integer, or 0. */
json_int_t json_member_integer(const json_t *object, const char *name);

/* A member that is any number, or 0. */
double json_member_number(const json_t *object, const char *name);

bool json_member_is_true(const json_t *object, const char *name);

/* Adds 1 to a count, which starts at 0. */
void json_member_increment(json_t *object, const char *name);

bool json_array_has_text(const json_t *array, const char *text);

/* Appends a string, unless the array has it. */
void json_array_add_text_once(json_t *array, const char *bytes);

/* The names of an object's members, which the list borrows. They are sorted, with "2" before "16". */
GList *json_sorted_names(const json_t *object);

/* An error is bad input, and names the file and the line. */
json_t *json_read(const char *path, GError **error);

/* All or nothing, with sorted keys. */
bool json_write(const char *path, const json_t *document, GError **error);

#endif
