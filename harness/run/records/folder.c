#include "harness/run/records/folder.h"

#include "harness/base/files.h"
#include "harness/run/records/ownership.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

/* "-XXXXXX" after the key. */
enum { SUPERSEDED_SUFFIX = 7, BYTES_A_BLOCK = 512 };

static json_int_t version_of(const char *path) {
    g_autofree char *marker = g_build_filename(path, "campaign.json", NULL);
    g_autoptr(json_t) document = json_read(marker, NULL);
    return json_member_integer(document, "opfuzz_campaign");
}

bool campaign_check_version(const char *path, GError **error) {
    json_int_t version = version_of(path);
    return version <= CAMPAIGN_VERSION ||
           fail(error, STATUS_BAD_INPUT, "%s is a campaign folder of version %lld, and this opfuzz reads version %d",
                path, version, CAMPAIGN_VERSION);
}

static bool take_lock(campaign_folder *folder, int kind, GError **error) {
    g_autofree char *path = g_build_filename(folder->path, ".lock", NULL);
    folder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock >= 0 && flock(folder->lock, kind | LOCK_NB) == 0) {
        return true;
    }
    return errno == EWOULDBLOCK
               ? fail(error, STATUS_CANNOT_RUN,
                      "another campaign, merge or fuzzing run is using %s; wait for it, or give another --out",
                      folder->path)
               : fail(error, STATUS_CANNOT_RUN, "cannot lock %s: %s", path, g_strerror(errno));
}

static bool mark_version(campaign_folder *folder, GError **error) {
    g_autofree char *marker = g_build_filename(folder->path, "campaign.json", NULL);
    g_autoptr(json_t) document = json_pack("{si}", "opfuzz_campaign", CAMPAIGN_VERSION);
    return version_of(folder->path) == CAMPAIGN_VERSION ||
           ((!g_file_test(marker, G_FILE_TEST_EXISTS) ||
             campaign_set_aside(folder, marker, "it gives no version", error)) &&
            json_write(marker, document, error));
}

static bool is_campaign_folder(const char *path) {
    return version_of(path) > 0;
}

static campaign_folder *unlocked_folder(const char *path) {
    campaign_folder *folder = g_new(campaign_folder, 1);
    *folder = (campaign_folder){.path = g_strdup(path), .lock = -1, .notes = json_array()};
    return folder;
}

campaign_folder *campaign_folder_visit(const char *path, GError **error) {
    g_autoptr(campaign_folder) folder = unlocked_folder(path);
    return !is_campaign_folder(path) || take_lock(folder, LOCK_SH, error) ? g_steal_pointer(&folder) : NULL;
}

campaign_folder *campaign_folder_open(const char *path, GError **error) {
    g_autoptr(campaign_folder) folder = unlocked_folder(path);
    bool opened = campaign_check_version(path, error) && (is_campaign_folder(path) || check_adoptable(path, error)) &&
                  folder_make(path, error) && take_lock(folder, LOCK_EX, error) && mark_version(folder, error);
    return opened ? g_steal_pointer(&folder) : NULL;
}

void campaign_folder_close(campaign_folder *folder) {
    if (folder->lock >= 0) {
        close(folder->lock);
    }
    json_decref(folder->notes);
    g_free(folder->path);
    g_free(folder);
}

void campaign_note(campaign_folder *folder, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *sentence = g_strdup_vprintf(format, values);
    va_end(values);
    json_array_add_text_once(folder->notes, sentence);
}

bool campaign_set_aside(campaign_folder *folder, const char *path, const char *cause, GError **error) {
    g_autofree char *parent = g_build_filename(folder->path, "damaged", NULL);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *place = g_strdup_printf("%s/%s.%08x", parent, name, g_random_int());
    if (!folder_move(path, place, error)) {
        return false;
    }
    campaign_note(folder, "%s is damaged, and was set aside as %s: %s", path, place, cause);
    return true;
}

static int64_t disk_use(const char *path) {
    GStatBuf status;
    if (g_lstat(path, &status) != 0) {
        return 0;
    }
    int64_t bytes = (int64_t)status.st_blocks * BYTES_A_BLOCK;
    g_autoptr(GPtrArray) below = S_ISDIR(status.st_mode) ? folder_paths(path, "") : g_ptr_array_new();
    for (guint i = 0; i < below->len; i++) {
        bytes += disk_use(below->pdata[i]);
    }
    return bytes;
}

static int compare_largest_first(const void *a, const void *b) {
    int64_t first = disk_use(*(const char *const *)a);
    int64_t second = disk_use(*(const char *const *)b);
    return (first < second) - (first > second);
}

void campaign_fit_disk(campaign_folder *folder, int64_t limit) {
    int64_t used = disk_use(folder->path);
    if (used <= limit) {
        return;
    }
    g_autoptr(GPtrArray) entries = folder_paths(folder->path, "corpus");
    g_ptr_array_sort(entries, compare_largest_first);
    for (guint i = 0; i < entries->len && used > limit; i++) {
        if (is_engine_input(entries->pdata[i])) {
            used -= disk_use(entries->pdata[i]);
            g_unlink(entries->pdata[i]);
        }
    }
    campaign_note(
        folder,
        used <= limit
            ? "corpus entries were deleted to keep within --disk"
            : "the findings, records and other files alone pass --disk, so no corpus is kept; they are never deleted");
}

GPtrArray *finding_places(const char *folder, const char *key) {
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *current = g_build_filename(folder, "findings", key, NULL);
    if (g_file_test(current, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(places, g_steal_pointer(&current));
    }
    g_autofree char *parent = g_build_filename(folder, "superseded", NULL);
    g_autoptr(GPtrArray) names = folder_list(parent);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (strlen(name) == strlen(key) + SUPERSEDED_SUFFIX && g_str_has_prefix(name, key) &&
            name[strlen(key)] == '-') {
            g_ptr_array_add(places, g_build_filename(parent, name, NULL));
        }
    }
    return places;
}
