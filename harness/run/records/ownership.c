#include "harness/run/records/ownership.h"

#include "harness/base/files.h"
#include "harness/case/wire.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/records/night.h"

/* GLib writes a file under its name and six more characters, and then renames it. */
#define DRAFT_SUFFIX "\\.[0-9A-Z]{6}"
#define SHA1_NAME "[0-9a-f]{40}"

static bool is_named(const char *path, const char *pattern) {
    g_autofree char *name = g_path_get_basename(path);
    return g_regex_match_simple(pattern, name, G_REGEX_ANCHORED | G_REGEX_RAW, 0);
}

bool is_engine_input(const char *path) {
    return is_named(path, SHA1_NAME "$");
}

bool engine_input_is_whole(const char *path, GError **error) {
    g_auto(op_case) c = {0};
    g_autofree char *bytes = NULL;
    size_t size = 0;
    return (g_file_get_contents(path, &bytes, &size, NULL) && wire_is_of_other_operator((uint8_t *)bytes, size)) ||
           case_file_read(path, INT64_MAX, &c, NULL, error);
}

bool is_engine_input_draft(const char *path) {
    return is_named(path, SHA1_NAME DRAFT_SUFFIX "$");
}

bool is_finding_place(const char *path) {
    return folder_has(path, "case.json") || folder_has(path, "original.json");
}

/* Another fuzzer's corpus has the same names, so the contents decide. */
static bool is_corpus_entry(const char *path) {
    g_auto(op_case) c = {0};
    return is_engine_input_draft(path) || (is_engine_input(path) && case_file_read(path, INT64_MAX, &c, NULL, NULL));
}

static bool holds_only(const char *folder, bool (*is_ours)(const char *path)) {
    g_autoptr(GPtrArray) paths = folder_paths(folder, "");
    bool ours = g_file_test(folder, G_FILE_TEST_IS_DIR);
    for (guint i = 0; ours && i < paths->len; i++) {
        ours = is_ours(paths->pdata[i]);
    }
    return ours;
}

/* What a run may have left before it wrote any record. */
static bool is_leftover(const char *folder, const char *path) {
    return is_named(path, "lost\\+found$|(campaign|run)\\.json" DRAFT_SUFFIX "$") ||
           (is_named(path, "corpus$") && holds_only(path, is_corpus_entry)) ||
           (is_named(path, "(findings|superseded)$") && holds_only(path, is_finding_place)) ||
           (is_named(path, "report\\.html$") && folder_has(folder, "corpus"));
}

bool check_adoptable(const char *folder, GError **error) {
    g_autoptr(json_t) notes = json_array();
    g_autoptr(GPtrArray) records = nights_read(folder, notes);
    bool recorded = records->len > 0;
    if (recorded && folder_has(folder, "nights")) {
        return true;
    }
    g_autoptr(GPtrArray) paths = folder_paths(folder, "");
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        /* Beside a plain run's record, only what a campaign would overwrite is in the way. */
        if (recorded ? is_named(path, "(summary\\.(md|json)|campaign\\.json)$") : !is_leftover(folder, path)) {
            return fail(error, STATUS_BAD_INPUT,
                        "%s is not a campaign's folder, and %s is not opfuzz's; give --out a new or empty folder",
                        folder, path);
        }
    }
    return true;
}
