/* Joins the shards of a sweep. */
#include "harness/run/sweep/sweep.h"

#include "harness/base/files.h"
#include "harness/run/findings/store.h"

static bool copy_finding(const char *folder, const char *source, const char *key, GError **error) {
    g_autofree char *from = g_build_filename(source, "findings", key, NULL);
    g_autofree char *to = g_build_filename(folder, "findings", key, NULL);
    g_autofree char *draft = g_build_filename(folder, "findings", ".merging", NULL);
    return g_file_test(to, G_FILE_TEST_EXISTS) || folder_copy(from, to, draft, error);
}

bool sweep_merge(sweep_journal **into, const char *folder, const char *source, journal_warner *warn, GError **error) {
    g_autoptr(sweep_journal) shard = journal_read(source, warn, error);
    if (shard == NULL || (*into == NULL && (*into = journal_open(folder, shard->subject, warn, error)) == NULL)) {
        return false;
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(shard->subject, name, value) {
        if (!json_equal(value, json_object_get((*into)->subject, name))) {
            return fail(error, STATUS_BAD_INPUT, "%s is of another sweep: it differs from the first in \"%s\"", source,
                        name);
        }
    }
    bool well = true;
    for (int64_t number = 0; well && number < shard->piece_count; number++) {
        well = shard->pieces[number] == NULL || journal_add(*into, shard->pieces[number], error);
    }
    g_autoptr(GPtrArray) keys = store_list(source);
    for (guint i = 0; well && i < keys->len; i++) {
        well = copy_finding(folder, source, keys->pdata[i], error);
    }
    return well;
}
