#include "harness/run/records/merge.h"
#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/cli/sweep_result.h"
#include "harness/report/summaries.h"
#include "harness/run/records/night.h"

#include <stdio.h>

static const option_spec options[] = {
    {"out", "DIR", "the folder that gets them all; what it holds already stays"},
    {"json", NULL, "print the summary as one JSON document"},
    {"junit", "FILE", "write the JUnit file here too"},
    {0},
};

/* One folder that cannot be read does not keep the others out. */
static exit_status merge_all(campaign_folder *folder, const char *const *sources, GError **error) {
    exit_status status = STATUS_CLEAN;
    for (; *sources != NULL && status != STATUS_CANNOT_RUN; sources++) {
        g_autoptr(GError) cause = NULL;
        if (merge_folder(folder, *sources, &cause)) {
            continue;
        }
        status = error_status(cause);
        if (status == STATUS_CANNOT_RUN) {
            g_propagate_error(error, g_steal_pointer(&cause));
        } else {
            print_error(cause);
        }
    }
    return status;
}

static bool check_latest_runs(const history *all, exit_status status, GError **error) {
    bool judged = all->targets->len > 0;
    for (guint i = 0; i < all->targets->len; i++) {
        const run_record *latest = ((const target_history *)all->targets->pdata[i])->latest;
        judged = judged && json_member_integer(latest->counts, "elements") > 0;
        if (latest->error != NULL) {
            return fail(error, STATUS_CANNOT_RUN, "a merged run ended with an error; the summary gives it");
        }
    }
    return judged || status != STATUS_CLEAN ||
           fail(error, STATUS_CANNOT_RUN, "for some target, the latest runs judged no output element");
}

static exit_status run(arguments *given, GError **error) {
    if (!arguments_has(given, "out")) {
        fail(error, STATUS_BAD_INPUT, "merge needs --out DIR");
        return STATUS_BAD_INPUT;
    }
    if (is_sweep_folder(arguments_operands(given)[0])) {
        return sweep_merge_folders(given, error);
    }
    g_autoptr(campaign_folder) folder = campaign_folder_open(arguments_text(given, "out"), error);
    if (folder == NULL || !campaign_repair(folder, error)) {
        return STATUS_BAD_INPUT;
    }
    exit_status status = merge_all(folder, arguments_operands(given), error);
    if (status == STATUS_CANNOT_RUN) {
        return status;
    }
    g_autoptr(GPtrArray) nights = nights_load(folder->path, folder->notes);
    g_autoptr(history) all = history_create(folder->path, nights, folder->notes, NULL);
    if (!summaries_write(all, arguments_text(given, "junit"), error)) {
        return STATUS_CANNOT_RUN;
    }
    if (arguments_has(given, "json")) {
        g_autoptr(json_t) document = history_to_json(all);
        print_json(document);
    } else {
        g_autofree char *page = summary_format(all);
        fputs(page, stdout);
    }
    status = MAX(status, history_has_news(all) ? STATUS_FINDING : STATUS_CLEAN);
    check_latest_runs(all, status, error);
    return status;
}

const command merge_command = {
    .name = "merge",
    .operands = "SHARD...",
    .summary = "join the folders of several runs, and name the shards that are missing",
    .example = "opfuzz merge --out nightly shards/*",
    .options = {options},
    .run = run,
};
