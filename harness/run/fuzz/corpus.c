#include "harness/run/fuzz/corpus.h"

#include "harness/base/files.h"
#include "harness/base/installation.h"
#include "harness/formats/case_file/case_file.h"

#include <glib/gstdio.h>

/* The inputs of each operator, as GBytes. */
static GPtrArray *lists_make(void) {
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (lists->len < OP_LIMIT) {
        g_ptr_array_add(lists, g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref));
    }
    return lists;
}

static size_t feed_bytes(const feed *corpus) {
    int last = corpus->count - 1;
    return last < 0 ? 0 : (size_t)corpus->entries[last].offset + corpus->entries[last].size;
}

static bool feed_append(feed *corpus, const void *bytes, size_t size, int origin) {
    size_t offset = feed_bytes(corpus);
    if (corpus->count == FEED_MAX_ENTRIES || offset + size > FEED_MAX_BYTES) {
        return false;
    }
    memcpy(corpus->bytes + offset, bytes, size);
    corpus->entries[corpus->count] = (feed_entry){.offset = (uint32_t)offset, .size = (uint32_t)size, .origin = origin};
    corpus->count++;
    return true;
}

static int compare_sizes(gconstpointer a, gconstpointer b) {
    return (int)g_bytes_get_size(*(GBytes *const *)a) - (int)g_bytes_get_size(*(GBytes *const *)b);
}

/* In turn, so that even a very short run reaches every operator. */
static void append_in_turn(feed *corpus, const GPtrArray *lists, int origin) {
    guint longest = 0;
    for (int op = 0; op < op_count(); op++) {
        g_ptr_array_sort(lists->pdata[op], compare_sizes);
        longest = MAX(longest, ((GPtrArray *)lists->pdata[op])->len);
    }
    for (guint turn = 0; turn < longest; turn++) {
        for (int op = 0; op < op_count(); op++) {
            const GPtrArray *inputs = lists->pdata[op];
            if (turn < inputs->len) {
                GBytes *input = inputs->pdata[turn];
                feed_append(corpus, g_bytes_get_data(input, NULL), g_bytes_get_size(input), origin);
            }
        }
    }
}

static bool read_seed(run_context *context, const char *path, GPtrArray *lists, GError **error) {
    g_auto(op_case) c = {0};
    if (!case_file_read(path, INT64_MAX, &c, NULL, error)) {
        return false;
    }
    case_drop_recordings(&c);
    if (wire_encode(&c, NULL, 0) > WIRE_ENGINE_LIMIT) {
        context_notice(context, "%s is left out: a seed may take 64 KiB at most; `opfuzz replay` checks any size",
                       path);
        return true;
    }
    g_ptr_array_add(lists->pdata[c.op->number], wire_encode_bytes(&c));
    return true;
}

static bool load_seeds(run_context *context, const char *path, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) lists = lists_make();
    if (!case_file_list(path, paths, error)) {
        return false;
    }
    for (guint i = 0; i < paths->len; i++) {
        if (!read_seed(context, paths->pdata[i], lists, error)) {
            return false;
        }
    }
    append_in_turn(&context->link->run->orders.corpus, lists, ORIGIN_SEED);
    return paths->len > 0 || fail(error, STATUS_BAD_INPUT, "%s holds no case to use as a seed", path);
}

static void load_folder(run_context *context, const char *folder) {
    g_autoptr(GPtrArray) names = folder_list(folder);
    g_autoptr(GPtrArray) lists = lists_make();
    g_auto(op_case) c = {0};
    int unreadable = 0;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *bytes = NULL;
        size_t size = 0;
        if (g_file_get_contents(path, &bytes, &size, NULL) && size <= WIRE_ENGINE_LIMIT &&
            wire_decode((uint8_t *)bytes, size, INT64_MAX, &c, NULL)) {
            g_ptr_array_add(lists->pdata[c.op->number], g_bytes_new(bytes, size));
            context->summary->corpus_entries++;
        } else {
            unreadable += !wire_is_of_other_operator((uint8_t *)bytes, size);
        }
    }
    append_in_turn(&context->link->run->orders.corpus, lists, ORIGIN_FOLDER);
    if (unreadable > 0) {
        context_notice(context, "%s holds %d file(s) that are not engine inputs; they are left alone", folder,
                       unreadable);
    }
}

bool corpus_load(run_context *context, GError **error) {
    const fuzz_settings *settings = context->settings;
    for (const char *const *path = settings->seed_paths; path != NULL && *path != NULL; path++) {
        if (!load_seeds(context, *path, error)) {
            return false;
        }
    }
    g_autofree char *shipped = installation_path("share/opfuzz/corpora/seeds");
    g_autofree char *folder = g_build_filename(settings->folder, "corpus", NULL);
    bool has_shipped = g_file_test(shipped, G_FILE_TEST_IS_DIR);
    if (!has_shipped) {
        context_notice(context, "%s is missing, so the search starts without the shipped seeds", shipped);
    }
    if ((has_shipped && !load_seeds(context, shipped, error)) || !folder_make(folder, error)) {
        return false;
    }
    if (!settings->search.no_feedback) {
        load_folder(context, folder);
    }
    return true;
}

static char *entry_path(const run_context *context, engine_input input) {
    g_autofree char *name = g_compute_checksum_for_data(G_CHECKSUM_SHA1, input.bytes, input.size);
    return g_build_filename(context->settings->folder, "corpus", name, NULL);
}

bool corpus_add(run_context *context, const job_event *novel, GError **error) {
    g_autofree char *path = entry_path(context, (engine_input){novel->input, novel->size});
    if (g_file_test(path, G_FILE_TEST_EXISTS) ||
        !feed_append(&context->link->run->orders.corpus, novel->input, novel->size, novel->job)) {
        return true;
    }
    context->summary->corpus_entries++;
    context->summary->ops[novel->op].new_entries++;
    /* Whole or not at all, but not synced: entries come by the thousand, and a lost one is found again. */
    return g_file_set_contents_full(path, (const char *)novel->input, (gssize)novel->size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, error);
}

bool corpus_is_crowded(const feed *corpus) {
    return corpus->count > FEED_MAX_ENTRIES / 2 || feed_bytes(corpus) > FEED_MAX_BYTES / 2;
}

void corpus_prune(run_context *context) {
    const feed *corpus = &context->link->run->orders.corpus;
    const run_progress *progress = &context->link->run->progress;
    for (int i = 0; i < corpus->count; i++) {
        const feed_entry *entry = &corpus->entries[i];
        if (entry->origin == ORIGIN_FOLDER && progress->entry_ran[i] && !progress->entry_useful[i]) {
            g_autofree char *path = entry_path(context, feed_input(corpus, i));
            bool deleted = g_remove(path) == 0;
            context->summary->pruned_entries += deleted;
            context->summary->corpus_entries -= deleted;
        }
    }
}
