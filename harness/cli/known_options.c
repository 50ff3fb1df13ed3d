#include "harness/cli/known_options.h"

#include "harness/base/files.h"
#include "harness/cli/output.h"
#include "harness/cli/run_options.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/extent/known_drafts.h"
#include "harness/run/findings/store.h"

#include <errno.h>
#include <stdio.h>

static bool is_also_read(const arguments *given, const char *path) {
    g_autofree char *full = g_canonicalize_filename(path, NULL);
    bool read = false;
    for (const char *const *known = arguments_all(given, "known"); *known != NULL; known++) {
        g_autofree char *other = g_canonicalize_filename(*known, NULL);
        read = read || g_str_equal(full, other);
    }
    return read;
}

known_list *read_known_list(const arguments *given, check_settings *settings, GError **error) {
    const char *path = arguments_text(given, "write-known");
    if (path != NULL && g_file_test(path, G_FILE_TEST_EXISTS) && !is_also_read(given, path)) {
        fail(error, STATUS_BAD_INPUT, "--write-known %s: it exists; name it with --known too, to add to it", path);
        return NULL;
    }
    return known_list_create(arguments_all(given, "known"), settings, path != NULL, error);
}

static void print_progress(const char *key) {
    fprintf(stderr, "measuring %s\n", key);
}

/* What the user wrote stays as it is, since a list may have a header again further down. */
static bool append_text(const char *path, const char *text, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return file_write(path, text, -1, error);
    }
    FILE *file = fopen(path, "ae");
    bool written = file != NULL && fprintf(file, "\n%s", text) > 0;
    return (file != NULL && fclose(file) == 0 && written) ||
           fail(error, STATUS_CANNOT_RUN, "cannot add to %s: %s", path, g_strerror(errno));
}

static exit_status write_known(const char *path, draft_request *request, const GPtrArray *cases, exit_status status) {
    g_autoptr(GError) error = NULL;
    request->interrupted = catch_signals();
    request->notice = print_progress;
    g_autoptr(GPtrArray) drafts = known_drafts_create(request, cases, &error);
    g_autofree char *text = drafts != NULL ? known_drafts_format(drafts, session_settings(request->checking)) : NULL;
    bool needed = drafts != NULL && (drafts->len > 0 || !g_file_test(path, G_FILE_TEST_EXISTS));
    if (drafts == NULL || (needed && !append_text(path, text, &error))) {
        return print_error(error);
    }
    if (drafts->len == 0) {
        fprintf(stderr, "%s gets no entry, since no new finding was measured\n", path);
    } else {
        fprintf(stderr, "%s\nWrote that to %s. Read it, since --known will accept all of it.\n", text, path);
    }
    if (*request->interrupted) {
        fail(&error, STATUS_CANNOT_RUN, "interrupted, so %s may lack entries; add to it with --known and --write-known",
             path);
        return print_error(error);
    }
    return status;
}

exit_status write_known_of_run(const arguments *given, session *checking, const fuzz_settings *settings,
                               exit_status status) {
    if (!arguments_has(given, "write-known")) {
        return status;
    }
    g_autoptr(GPtrArray) paths = store_list(settings->folder);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *key = paths->pdata[i];
        paths->pdata[i] = store_case_path(settings->folder, key);
    }
    draft_request request = {
        .checking = checking, .list = settings->known, .search = settings->search, .searches = true};
    return write_known(arguments_text(given, "write-known"), &request, paths, status);
}

exit_status write_known_of_cases(const arguments *given, session *checking, known_list *list, op_set ops,
                                 exit_status status) {
    if (!arguments_has(given, "write-known")) {
        return status;
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *path = arguments_operands(given); *path != NULL; path++) {
        case_file_list(*path, paths, NULL);
    }
    draft_request request = {.checking = checking, .list = list};
    request.search = (search_settings){.ops = ops, .memory_limit = session_settings(checking)->memory_limit};
    return write_known(arguments_text(given, "write-known"), &request, paths, status);
}
