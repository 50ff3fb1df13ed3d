#include "harness/base/files.h"

#include "harness/base/overwrite.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

char *file_read_text(const char *path, size_t *length, GError **error) {
    static const char mark[] = "\xEF\xBB\xBF";
    char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, length, &cause)) {
        fail(error, STATUS_BAD_INPUT, "%s", cause->message);
        return NULL;
    }
    if (g_str_has_prefix(text, mark)) {
        *length -= strlen(mark);
        memmove(text, text + strlen(mark), *length + 1);
    }
    return text;
}

bool folder_make(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           fail(error, STATUS_CANNOT_RUN, "cannot make the folder %s: %s", path, g_strerror(errno));
}

bool folder_move(const char *from, const char *to, GError **error) {
    g_autofree char *above = g_path_get_dirname(to);
    return folder_make(above, error) &&
           (rename(from, to) == 0 ||
            fail(error, STATUS_CANNOT_RUN, "cannot move %s to %s: %s", from, to, g_strerror(errno)));
}

bool file_write(const char *path, const void *bytes, gssize length, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    return overwrite_check(path, error) && folder_make(folder, error) &&
           g_file_set_contents_full(path, bytes, length, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0666, error);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *folder_list(const char *path) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

GPtrArray *folder_paths(const char *folder, const char *below) {
    g_autofree char *place = g_build_filename(folder, below, NULL);
    g_autoptr(GPtrArray) names = folder_list(place);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        if (!g_str_has_prefix(names->pdata[i], ".")) {
            g_ptr_array_add(paths, g_build_filename(place, names->pdata[i], NULL));
        }
    }
    return paths;
}

bool folder_has(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool file_copy(const char *from, const char *to_folder, bool durable, GError **error) {
    g_autofree char *name = g_path_get_basename(from);
    g_autofree char *to = g_build_filename(to_folder, name, NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | (durable ? G_FILE_SET_CONTENTS_DURABLE : G_FILE_SET_CONTENTS_ONLY_EXISTING);
    return g_file_test(to, G_FILE_TEST_EXISTS) ||
           (g_file_get_contents(from, &bytes, &size, error) &&
            g_file_set_contents_full(to, bytes, (gssize)size, flags, 0666, error));
}

bool folder_copy(const char *from, const char *to, const char *draft, GError **error) {
    g_autoptr(GPtrArray) paths = folder_paths(from, "");
    folder_remove(draft);
    bool well = folder_make(draft, error);
    for (guint i = 0; well && i < paths->len; i++) {
        well = !g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR) || file_copy(paths->pdata[i], draft, true, error);
    }
    return well && folder_move(draft, to, error);
}

char *file_hash(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) bytes = file != NULL ? g_mapped_file_get_bytes(file) : NULL;
    return bytes != NULL ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, bytes) : NULL;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *place) {
    (void)remove(path);
    return 0;
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
