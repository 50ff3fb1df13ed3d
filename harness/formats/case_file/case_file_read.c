#include "harness/formats/case_file/case_file.h"

#include "harness/case/wire.h"
#include "harness/formats/case_file/case_reader.h"
#include "harness/formats/source_text.h"

static bool is_engine_input(const GString *bytes) {
    return wire_recognize((const uint8_t *)bytes->str, bytes->len);
}

static json_t *parse(GString *bytes, GError **error) {
    return source_strip_mark(bytes, error) ? source_parse_json(bytes, error) : NULL;
}

static bool in_file(const char *path, GError **error) {
    g_prefix_error(error, "%s: ", path);
    return source_flatten_message(error);
}

bool case_file_read(const char *path, int64_t memory_limit, op_case *c, json_t **about, GError **error) {
    g_autoptr(GString) bytes = source_read(path, error);
    g_autoptr(json_t) document = NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    bool read = false;
    if (bytes != NULL && is_engine_input(bytes)) {
        read = wire_decode((const uint8_t *)bytes->str, bytes->len, memory_limit, c, error);
    } else if (bytes != NULL && (document = parse(bytes, error)) != NULL) {
        read = case_from_json(document, folder, memory_limit, c, error);
    }
    if (read && about != NULL) {
        *about = json_pack("{sO* sO*}", "note", json_object_get(document, "note"), "finding",
                           json_object_get(document, "finding"));
    }
    return read || in_file(path, error);
}

bool case_file_read_golden(const char *path, int64_t memory_limit, op_case *golden, bool *present, GError **error) {
    *present = false;
    g_autoptr(GString) bytes = source_read(path, error);
    if (bytes != NULL && is_engine_input(bytes)) {
        return true;
    }
    g_autoptr(json_t) document = bytes != NULL ? parse(bytes, error) : NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    *present = json_object_size(json_object_get(document, "golden")) > 0;
    return (document != NULL && (!*present || (case_from_json(document, folder, memory_limit, golden, error) &&
                                               case_take_golden(document, folder, memory_limit, golden, error)))) ||
           in_file(path, error);
}

void case_file_define_formulas(const char *path) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    case_file_list(path, paths, NULL);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GString) bytes = source_read(paths->pdata[i], NULL);
        g_autoptr(json_t) document = bytes != NULL && !is_engine_input(bytes) ? parse(bytes, NULL) : NULL;
        case_operator(document, NULL);
    }
}
