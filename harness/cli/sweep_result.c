#include "harness/cli/sweep_result.h"

#include "harness/base/files.h"
#include "harness/cli/output.h"
#include "harness/report/sweep/result.h"

static bool some_piece_is_unchecked(const sweep_journal *journal) {
    bool found = false;
    for (int64_t number = 0; number < journal->piece_count; number++) {
        found = found || json_member_integer(journal->pieces[number], "unchecked") > 0;
    }
    return found;
}

exit_status sweep_conclude(const arguments *given, const sweep_journal *journal, const char *folder,
                           bool shard_finished, GError **error) {
    g_autoptr(json_t) result = sweep_result(journal, folder);
    g_autofree char *path = g_build_filename(folder, "sweep.json", NULL);
    g_autofree char *text = sweep_result_format(result);
    fputs(text, arguments_has(given, "json") ? stderr : stdout);
    if (arguments_has(given, "json")) {
        print_json(result);
    }
    if (!json_write(path, result, error) || !sweep_page_write(journal, result, folder, error)) {
        return STATUS_CANNOT_RUN;
    }
    if (json_array_size(json_object_get(result, "findings")) > 0) {
        return STATUS_FINDING;
    }
    if (some_piece_is_unchecked(journal)) {
        fail(error, STATUS_CANNOT_RUN, "the target left some inputs unchecked");
    } else if (!shard_finished && !json_member_is_true(result, "complete")) {
        fail(error, STATUS_CANNOT_RUN,
             "some inputs are not swept yet; the same `opfuzz sweep` command goes on where it stopped");
    } else if (!shard_finished && json_member_integer(result, "elements") == 0) {
        fail(error, STATUS_CANNOT_RUN,
             "nothing was judged, since the formula admits anything for every one of these inputs");
    }
    return STATUS_CLEAN;
}

void sweep_remove_result(const char *folder) {
    g_autofree char *document = g_build_filename(folder, "sweep.json", NULL);
    g_autofree char *page = g_build_filename(folder, "report.html", NULL);
    if (remove(document) == 0) {
        remove(page);
    }
}

bool sweep_check_folder(const char *folder, GError **error) {
    return !folder_has(folder, "corpus") ||
           fail(error, STATUS_BAD_INPUT, "--out %s holds a fuzzing run; give the sweep a folder of its own", folder);
}

exit_status sweep_merge_folders(const arguments *given, GError **error) {
    const char *folder = arguments_text(given, "out");
    g_autoptr(sweep_journal) journal = NULL;
    bool well = sweep_check_folder(folder, error) &&
                (!arguments_has(given, "junit") || fail(error, STATUS_BAD_INPUT, "--junit: a sweep has no JUnit file"));
    for (const char *const *source = arguments_operands(given); well && *source != NULL; source++) {
        well = sweep_merge(&journal, folder, *source, print_warning, error);
    }
    return well && journal != NULL ? sweep_conclude(given, journal, folder, false, error) : STATUS_BAD_INPUT;
}
