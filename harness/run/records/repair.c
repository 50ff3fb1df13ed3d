#include "harness/run/records/folder.h"

#include "harness/base/files.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/records/night.h"
#include "harness/run/records/ownership.h"

static bool repair_nights(campaign_folder *folder, GError **error) {
    g_autoptr(GPtrArray) paths = night_paths(folder->path);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(run_record) night = record_read(paths->pdata[i], &cause);
        if (night == NULL && !campaign_set_aside(folder, paths->pdata[i], cause->message, error)) {
            return false;
        }
    }
    return true;
}

static bool repair_corpus(campaign_folder *folder, GError **error) {
    g_autoptr(GPtrArray) paths = folder_paths(folder->path, "corpus");
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) cause = NULL;
        if (is_engine_input_draft(paths->pdata[i])) {
            folder_remove(paths->pdata[i]);
        } else if (is_engine_input(paths->pdata[i]) && !engine_input_is_whole(paths->pdata[i], &cause) &&
                   !campaign_set_aside(folder, paths->pdata[i], cause->message, error)) {
            return false;
        }
    }
    return true;
}

/* Either of a finding's two cases can stand in for the other. */
static bool repair_finding(campaign_folder *folder, const char *place, GError **error) {
    g_autofree char *shrunk = g_build_filename(place, "case.json", NULL);
    g_autofree char *original = g_build_filename(place, "original.json", NULL);
    const char *const paths[] = {shrunk, original};
    for (int i = 0; i < 2; i++) {
        g_auto(op_case) c = {0};
        g_autoptr(json_t) about = NULL;
        g_autoptr(GError) cause = NULL;
        if (case_file_read(paths[i], INT64_MAX, &c, NULL, &cause)) {
            continue;
        }
        if (!case_file_read(paths[1 - i], INT64_MAX, &c, &about, NULL)) {
            return campaign_set_aside(folder, place, cause->message, error);
        }
        return (!g_file_test(paths[i], G_FILE_TEST_EXISTS) ||
                campaign_set_aside(folder, paths[i], cause->message, error)) &&
               case_file_write(paths[i], &c, about, error);
    }
    return true;
}

static bool repair_findings(campaign_folder *folder, const char *parent, GError **error) {
    g_autoptr(GPtrArray) places = folder_paths(folder->path, parent);
    for (guint i = 0; i < places->len; i++) {
        if (is_finding_place(places->pdata[i]) && !repair_finding(folder, places->pdata[i], error)) {
            return false;
        }
    }
    return true;
}

bool campaign_repair(campaign_folder *folder, GError **error) {
    return repair_nights(folder, error) && repair_corpus(folder, error) && repair_findings(folder, "findings", error) &&
           repair_findings(folder, "superseded", error);
}
