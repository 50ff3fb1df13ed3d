#include "harness/run/records/merge.h"

#include "harness/base/files.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/store.h"
#include "harness/run/records/night.h"
#include "harness/run/records/ownership.h"

/* A folder may have been copied while its night was running. */
static bool is_later_copy(const run_record *night, const run_record *other) {
    int order =
        night->finished != other->finished ? night->finished - other->finished : strcmp(night->ended, other->ended);
    return order != 0 ? order > 0 : json_dumpb(night->stored, NULL, 0, 0) > json_dumpb(other->stored, NULL, 0, 0);
}

static bool merge_nights(campaign_folder *into, const char *source, GError **error) {
    g_autoptr(GPtrArray) nights = nights_read(source, into->notes);
    bool well = true;
    for (guint i = 0; well && i < nights->len; i++) {
        const run_record *night = nights->pdata[i];
        g_autofree char *path = g_strconcat(into->path, "/nights/", night->id, ".night", NULL);
        g_autoptr(run_record) present = record_read(path, NULL);
        well = (present != NULL && !is_later_copy(night, present)) || record_write(into->path, night, error);
    }
    return well;
}

static bool merge_corpus(campaign_folder *into, const char *source, GError **error) {
    g_autofree char *corpus = g_build_filename(into->path, "corpus", NULL);
    g_autoptr(GPtrArray) paths = folder_paths(source, "corpus");
    bool well = folder_make(corpus, error);
    for (guint i = 0; well && i < paths->len; i++) {
        g_autoptr(GError) cause = NULL;
        if (engine_input_is_whole(paths->pdata[i], &cause)) {
            well = file_copy(paths->pdata[i], corpus, false, error);
        } else {
            campaign_note(into, "left out as damaged: %s", cause->message);
        }
    }
    return well;
}

/* Sorts the plainest case first: its size, then a hash of it and its original. NULL if it cannot be read. */
static char *case_rank(const char *place, GError **error) {
    g_autofree char *path = g_build_filename(place, "case.json", NULL);
    g_auto(op_case) c = {0};
    if (!case_file_read(path, INT64_MAX, &c, NULL, error)) {
        return NULL;
    }
    g_autofree char *original = g_build_filename(place, "original.json", NULL);
    g_autofree char *shrunk_hash = file_hash(path);
    g_autofree char *original_hash = file_hash(original);
    g_autofree char *both = g_strconcat(shrunk_hash, original_hash, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, both, -1);
    return g_strdup_printf("%020" G_GINT64_FORMAT "-%s", case_input_count(&c), hash);
}

static char *superseded_place(const campaign_folder *into, const char *key, const char *rank) {
    return g_strdup_printf("%s/superseded/%s-%.6s", into->path, key, strchr(rank, '-') + 1);
}

static char *find_place(const campaign_folder *into, const char *key, const char *rank) {
    g_autoptr(GPtrArray) places = finding_places(into->path, key);
    for (guint i = 0; i < places->len; i++) {
        g_autofree char *other = case_rank(places->pdata[i], NULL);
        if (g_strcmp0(other, rank) == 0) {
            return g_strdup(places->pdata[i]);
        }
    }
    return NULL;
}

/* Of all the cases that were current in some folder, the plainest is current here. Every other is kept too. */
static bool merge_place(campaign_folder *into, const char *key, const char *from, bool current, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autofree char *rank = case_rank(from, &cause);
    if (rank == NULL) {
        campaign_note(into, "left out as damaged: %s", cause->message);
        return true;
    }
    g_autofree char *place = find_place(into, key, rank);
    if (place == NULL) {
        place = superseded_place(into, key, rank);
        g_autofree char *draft = g_build_filename(into->path, ".draft", NULL);
        if (!folder_copy(from, place, draft, error)) {
            return false;
        }
    }
    g_autofree char *current_place = g_build_filename(into->path, "findings", key, NULL);
    g_autofree char *current_rank = case_rank(current_place, NULL);
    if (!current || (current_rank != NULL && strcmp(current_rank, rank) <= 0)) {
        return true;
    }
    g_autofree char *superseded = current_rank != NULL ? superseded_place(into, key, current_rank) : NULL;
    return (superseded == NULL || folder_move(current_place, superseded, error)) &&
           folder_move(place, current_place, error);
}

static bool merge_findings(campaign_folder *into, const char *source, GError **error) {
    g_autoptr(GPtrArray) keys = store_list(source);
    bool well = true;
    for (guint i = 0; well && i < keys->len; i++) {
        g_autoptr(GPtrArray) places = finding_places(source, keys->pdata[i]);
        for (guint j = 0; well && j < places->len; j++) {
            well = merge_place(into, keys->pdata[i], places->pdata[j], j == 0, error);
        }
    }
    return well;
}

static bool is_run_folder(const char *path) {
    return folder_has(path, "campaign.json") || folder_has(path, "run.json") || folder_has(path, "corpus") ||
           folder_has(path, "findings");
}

bool merge_folder(campaign_folder *into, const char *source, GError **error) {
    if (!is_run_folder(source)) {
        return fail(error, STATUS_BAD_INPUT, "%s is missing, or is not the folder of a run", source);
    }
    /* The findings come before the records that name them. */
    return campaign_check_version(source, error) && merge_findings(into, source, error) &&
           merge_corpus(into, source, error) && merge_nights(into, source, error);
}
