#include "harness/formats/case_file/case_file.h"

#include "harness/base/files.h"
#include "harness/case/wire.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_engine_input(const char *path) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rb") : NULL;
    if (file == NULL) {
        return false;
    }
    uint8_t start[8];
    size_t size = fread(start, 1, sizeof start, file);
    (void)fclose(file);
    return wire_recognize(start, size);
}

bool case_file_is_record(const char *name) {
    static const char *const records[] = {"run.json", "summary.json", "campaign.json", "sweep.json", NULL};
    return g_strv_contains(records, name);
}

/* A .json file goes by its name alone, so that a damaged one still gets its error. */
static bool is_case(const char *path, const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_str_has_suffix(lower, ".json") ? !case_file_is_record(name) : is_engine_input(path);
}

/* `seen` holds the folders so far by their real paths, for links may form a loop. */
static bool list_folder(const char *folder, GHashTable *seen, GPtrArray *paths, GError **error) {
    char *real = access(folder, R_OK | X_OK) == 0 ? realpath(folder, NULL) : NULL;
    if (real == NULL) {
        return fail(error, STATUS_BAD_INPUT, "%s: cannot open it: %s", folder, g_strerror(errno));
    }
    if (!g_hash_table_add(seen, real)) {
        return true;
    }
    g_autoptr(GPtrArray) names = folder_list(folder);
    bool listed = true;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] == '.') {
            continue;
        }
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            listed = list_folder(path, seen, paths, listed ? error : NULL) && listed;
        } else if (is_case(path, name)) {
            g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    return listed;
}

bool case_file_list(const char *path, GPtrArray *paths, GError **error) {
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(paths, g_strdup(path));
        return true;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    return list_folder(path, seen, paths, error);
}
