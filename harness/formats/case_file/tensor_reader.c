#include "harness/formats/case_file/tensor_reader.h"

#include "harness/formats/case_file/recipe.h"
#include "harness/formats/case_file/value.h"

#include <inttypes.h>

static const char *const sources[] = {"data", "bits", "file", "fill", NULL};

/* Puts the field before the message, and returns false. */
static bool in_field(const tensor_reader *reader, const char *key, GError **error) {
    static const char *const sections[] = {"inputs", "outputs", "golden"};
    if (g_strcmp0(key, "file") == 0 && json_is_string(json_object_get(reader->object, key))) {
        g_prefix_error(error, "%s: ", json_member_text(reader->object, key));
    }
    g_prefix_error(error, "%s.%s%s%s: ", sections[reader->role], reader->name, key != NULL ? "." : "",
                   key != NULL ? key : "");
    return false;
}

static bool has_source(const tensor_reader *reader, const char *key) {
    return g_strcmp0(reader->source, key) == 0;
}

static bool find_source(tensor_reader *reader, GError **error) {
    for (const char *const *key = sources; *key != NULL; key++) {
        if (json_object_get(reader->object, *key) != NULL && reader->source != NULL) {
            return fail(error, STATUS_BAD_INPUT, "both \"%s\" and \"%s\" give the elements", reader->source, *key);
        }
        reader->source = json_object_get(reader->object, *key) != NULL ? *key : reader->source;
    }
    return true;
}

static bool open_file(tensor_reader *reader, GError **error) {
    const json_t *name = json_object_get(reader->object, "file");
    if (!json_is_string(name)) {
        return value_unexpected(name, "a path in quotes", error);
    }
    const char *text = json_string_value(name);
    g_autofree char *path = g_build_filename(g_path_is_absolute(text) ? "" : reader->folder, text, NULL);
    return data_file_open(path, &reader->file, error);
}

static bool read_dtype(const tensor_reader *reader, operand *tensor, GError **error) {
    const json_t *name = json_object_get(reader->object, "dtype");
    if (name != NULL) {
        return json_is_string(name) ? dtype_parse(json_string_value(name), &tensor->dtype, error)
                                    : value_unexpected(name, "a dtype's name", error);
    }
    const data_file *file = &reader->file;
    return reader->role != ROLE_INPUT || (file->is_npy && npy_dtype(&file->header, &tensor->dtype)) ||
           fail(error, STATUS_BAD_INPUT, "missing%s",
                file->stream != NULL ? ", and the file holds raw bytes that do not tell it" : "");
}

static bool read_list(const json_t *list, int64_t *numbers, int32_t *count, GError **error) {
    if (!json_is_array(list)) {
        return value_unexpected(list, "a list of whole numbers", error);
    }
    if (json_array_size(list) > CASE_MAX_RANK) {
        return fail(error, STATUS_BAD_INPUT, "rank %zu is past the limit of %d (a valid call has at most %d)",
                    json_array_size(list), CASE_MAX_RANK, OPFUZZ_MAX_RANK);
    }
    *count = (int32_t)json_array_size(list);
    for (int axis = 0; axis < *count; axis++) {
        if (!value_read_integer(json_array_get(list, axis), &numbers[axis], error)) {
            return false;
        }
    }
    return true;
}

static bool read_shape(const tensor_reader *reader, operand *tensor, GError **error) {
    const json_t *list = json_object_get(reader->object, "shape");
    if (list != NULL) {
        return read_list(list, tensor->shape, &tensor->rank, error);
    }
    if (reader->role == ROLE_INPUT && reader->file.is_npy) {
        data_file_take_shape(&reader->file, tensor);
        return true;
    }
    return reader->role != ROLE_INPUT || fail(error, STATUS_BAD_INPUT, "missing");
}

static bool read_strides(const tensor_reader *reader, operand *tensor, GError **error) {
    const json_t *list = json_object_get(reader->object, "strides");
    int32_t count = tensor->rank;
    operand_set_dense_strides(tensor);
    return (list == NULL || read_list(list, tensor->strides, &count, error)) &&
           (count == tensor->rank ||
            fail(error, STATUS_BAD_INPUT, "%d strides for a shape of rank %d", count, tensor->rank));
}

static bool read_placement(const tensor_reader *reader, operand *tensor, GError **error) {
    const json_t *offset = json_object_get(reader->object, "offset");
    const json_t *null_data = json_object_get(reader->object, "null_data");
    tensor->null_data = json_is_true(null_data);
    return (read_strides(reader, tensor, error) || in_field(reader, "strides", error)) &&
           (offset == NULL || value_read_integer(offset, &tensor->offset, error) ||
            in_field(reader, "offset", error)) &&
           (null_data == NULL || json_is_boolean(null_data) || value_unexpected(null_data, "true or false", error) ||
            in_field(reader, "null_data", error));
}

bool tensor_read_layout(tensor_reader *reader, operand *tensor, GError **error) {
    static const char *const keys[] = {"dtype", "shape", "strides", "offset",    "data",
                                       "bits",  "file",  "fill",    "null_data", NULL};
    tensor->absent = json_is_null(reader->object);
    if (tensor->absent) {
        return true;
    }
    if (!value_check_keys(reader->object, keys, error) || !find_source(reader, error)) {
        return in_field(reader, NULL, error);
    }
    if (!((!has_source(reader, "file") || open_file(reader, error) || in_field(reader, "file", error)) &&
          (read_dtype(reader, tensor, error) || in_field(reader, "dtype", error)) &&
          (read_shape(reader, tensor, error) || in_field(reader, "shape", error)) &&
          read_placement(reader, tensor, error))) {
        return false;
    }
    if (has_source(reader, "fill")) {
        return recipe_read(json_object_get(reader->object, "fill"), tensor, error) || in_field(reader, "fill", error);
    }
    /* Zeros would count as taking no memory, so a 1 stands in for elements that are yet to be read. */
    fill_set_constant(&tensor->elements, tensor->dtype, 1);
    return true;
}

/* Appends the innermost members of nested lists, which must have the extents in `shape`. */
static bool flatten(const json_t *list, const int64_t *shape, int rank, json_t *flat) {
    if (rank == 0) {
        return !json_is_array(list) && json_array_append(flat, (json_t *)list) == 0;
    }
    bool fits = json_is_array(list) && (int64_t)json_array_size(list) == shape[0];
    for (int64_t i = 0; fits && i < shape[0]; i++) {
        fits = flatten(json_array_get(list, i), shape + 1, rank - 1, flat);
    }
    return fits;
}

static json_t *flat_list(const json_t *given, const operand *tensor, GError **error) {
    if (!json_is_array(given)) {
        return json_pack("[O]", given);
    }
    if (!json_is_array(json_array_get(given, 0))) {
        return json_incref((json_t *)given);
    }
    int64_t shape[CASE_MAX_RANK];
    stored_shape(tensor, shape);
    g_autoptr(json_t) flat = json_array();
    if (!flatten(given, shape, tensor->rank, flat)) {
        fail(error, STATUS_BAD_INPUT, "the nested lists are ragged, or do not have the shape %s",
             format_list(shape, tensor->rank).text);
        return NULL;
    }
    return g_steal_pointer(&flat);
}

static bool read_listed(const json_t *given, bool patterns, operand *tensor, GError **error) {
    g_autoptr(json_t) list = flat_list(given, tensor, error);
    int64_t count = operand_stored_count(tensor);
    if (list == NULL) {
        return false;
    }
    if ((int64_t)json_array_size(list) != count) {
        return fail(error, STATUS_BAD_INPUT, "%zu element%s, but the shape %s needs %" PRId64 "%s",
                    json_array_size(list), json_array_size(list) == 1 ? "" : "s",
                    format_list(tensor->shape, tensor->rank).text, count,
                    count < operand_count(tensor) ? " (an axis of stride 0 counts as 1)" : "");
    }
    fill_reset(&tensor->elements, FILL_CYCLE, tensor->dtype, count);
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        if (!(patterns ? value_read_pattern : value_read_element)(json_array_get(list, i), tensor->dtype, &bits,
                                                                  error)) {
            g_prefix_error(error, "element %" PRId64 ": ", i);
            return false;
        }
        fill_set_value(&tensor->elements, i, bits);
    }
    return true;
}

/* A recording may hold any byte, for that is the target's fault to be judged. */
static bool check_booleans(const tensor_reader *reader, const operand *tensor, GError **error) {
    const fill *elements = &tensor->elements;
    uint64_t seen = 0;
    if (reader->role != ROLE_INPUT || tensor->dtype != OPFUZZ_BOOL) {
        return true;
    }
    for (int64_t i = 0; i < elements->count + elements->patch_count; i++) {
        seen |= i < elements->count ? fill_value(elements, i) : elements->patches[i - elements->count].bits;
    }
    return seen <= 1 || fail(error, STATUS_BAD_INPUT, "a bool input holds only 0 and 1");
}

bool tensor_read_elements(tensor_reader *reader, operand *tensor, GError **error) {
    bool read = true;
    if (reader->source == NULL) {
        fill_reset(&tensor->elements, FILL_NONE, tensor->dtype, 0);
        read = reader->role == ROLE_OUTPUT || tensor->null_data || operand_count(tensor) == 0 ||
               fail(error, STATUS_BAD_INPUT, "no elements; give one of \"data\", \"bits\", \"file\" and \"fill\"");
    } else if (has_source(reader, "file")) {
        read = data_file_load(&reader->file, tensor, reader->role == ROLE_GOLDEN, error);
    } else if (!has_source(reader, "fill")) {
        read = read_listed(json_object_get(reader->object, reader->source), has_source(reader, "bits"), tensor, error);
    }
    return (read && check_booleans(reader, tensor, error)) || in_field(reader, reader->source, error);
}
