#include "tests/formats/readers.h"

#include "harness/formats/case_file/case_file.h"
#include "harness/formats/case_file/case_reader.h"
#include "harness/formats/import/ttk.h"
#include "harness/formats/literal.h"
#include "harness/formats/source_text.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MEMORY_LIMIT = 1 << 18 };

static int accepted;

int readers_accepted(void) {
    return accepted;
}

static void check_outcome(const op_case *c, const GError *error) {
    if (error != NULL) {
        g_assert_true(error->message[0] != '\0' && strchr(error->message, '\n') == NULL);
        return;
    }
    g_autofree char *text = case_file_format(c, NULL);
    g_autoptr(GString) source = g_string_new(text);
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) document = source_parse_json(source, &cause);
    g_auto(op_case) again = {0};
    g_assert_no_error(cause);
    case_from_json(document, ".", INT64_MAX, &again, &cause);
    g_assert_no_error(cause);
    g_autofree char *text_again = case_file_format(&again, NULL);
    g_assert_cmpstr(text, ==, text_again);
    accepted++;
}

static void read_as_case(const char *path) {
    g_auto(op_case) c = {0};
    g_autoptr(GError) error = NULL;
    bool present = false;
    if (case_file_read(path, MEMORY_LIMIT, &c, NULL, &error)) {
        check_outcome(&c, NULL);
        case_file_read_golden(path, MEMORY_LIMIT, &c, &present, &error);
    }
    if (present || error != NULL) {
        check_outcome(&c, error);
    }
}

static void read_as_array(const char *path, const char *dtype) {
    g_autoptr(json_t) document =
        json_pack("{si ss s{s{ss ss*}}}", "opfuzz", 1, "op", "Cummin", "inputs", "self", "file", path, "dtype", dtype);
    g_auto(op_case) c = {0};
    g_autoptr(GError) error = NULL;
    case_from_json(document, ".", MEMORY_LIMIT, &c, &error);
    source_flatten_message(&error);
    check_outcome(&c, error);
}

static bool check_row(G_GNUC_UNUSED void *context, const ttk_result *row) {
    g_assert_cmpint((row->c != NULL) + (row->skipped != NULL) + (row->error != NULL), ==, 1);
    if (row->skipped == NULL) {
        check_outcome(row->c, row->error);
    }
    return true;
}

static void read_as_table(const char *path) {
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GError) error = NULL;
    ttk_settings settings = {.ops = op_set_all(), .memory_limit = MEMORY_LIMIT, .names = names};
    if (!ttk_import(path, &settings, check_row, NULL, &error)) {
        check_outcome(NULL, error);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    int file = memfd_create("input", 0);
    g_assert_cmpint(write(file, bytes, size), ==, size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    read_as_case(path);
    read_as_array(path, NULL);
    read_as_array(path, dtype_table[size % DTYPE_COUNT].name);
    read_as_table(path);
    close(file);
    g_autofree char *text = g_strndup((const char *)bytes, size);
    json_decref(literal_parse(size > 0 ? text : "", NULL));
    return 0;
}
