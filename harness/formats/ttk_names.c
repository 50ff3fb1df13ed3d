#include "harness/formats/ttk_names.h"

#include "harness/formats/case_file/case_file.h"

#include <inttypes.h>

enum { LONGEST_STEM = 110 };

const char *ttk_kernel_name(const char *name) {
    return strcmp(name, "dim") == 0 ? "axis" : strcmp(name, "self") == 0 ? "x" : name;
}

char *ttk_plain_dtype(const char *name) {
    g_autoptr(GRegex) code = g_regex_new("^f(?:p|loat)?[48]_(e\\dm\\d)(?:fn)?\\z", 0, 0, NULL);
    if (name[0] == 's' && g_ascii_isdigit(name[1])) {
        return g_strconcat("int", name + 1, NULL);
    }
    return g_str_equal(name, "bfp16") ? g_strdup("bfloat16") : g_regex_replace(code, name, -1, 0, "\\1", 0, NULL);
}

const char *ttk_case_name(const char *wanted, GHashTable *taken) {
    g_autofree char *stem =
        g_strcanon(g_strndup(wanted, LONGEST_STEM), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-", '_');
    char *start = stem + strspn(stem, "_.-");
    for (size_t end = strlen(start); end > 0 && strchr("_.", start[end - 1]) != NULL; end--) {
        start[end - 1] = '\0';
    }
    const char *base = start[0] != '\0' ? start : "case";
    g_autofree char *file = g_strconcat(base, ".json", NULL);
    char *name = g_strconcat(base, case_file_is_record(file) ? "-case" : "", NULL); /* or replay would pass it over */
    for (guint number = g_hash_table_size(taken) + 1; g_hash_table_contains(taken, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%u", base, number);
    }
    g_hash_table_add(taken, name);
    return name;
}

char *ttk_input_file(int number, const operand *tensor) {
    return g_strdup_printf("input_%d_%s.bin", number, tensor->absent ? "none" : dtype_name(tensor->dtype));
}

char *ttk_golden_file(int number, const operand *tensor) {
    if (tensor->absent) {
        return g_strdup_printf("golden_%d_none.bin", number);
    }
    GString *name = g_string_new(NULL);
    g_string_printf(name, "golden_%d_%s__shape_%s", number, dtype_name(tensor->dtype),
                    tensor->rank == 0 ? "scalar" : "");
    for (int axis = 0; axis < tensor->rank; axis++) {
        g_string_append_printf(name, "%s%" PRId64, axis > 0 ? "x" : "", tensor->shape[axis]);
    }
    return g_string_free(g_string_append(name, ".bin"), FALSE);
}
