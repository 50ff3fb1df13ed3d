#include "harness/report/html/report.h"
#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/report/sweep/result.h"
#include "harness/run/records/folder.h"
#include "harness/run/records/night.h"

#include <stdio.h>

static exit_status report_sweep(const char *folder, GError **error) {
    g_autoptr(sweep_journal) journal = journal_read(folder, print_warning, error);
    g_autoptr(json_t) result = journal != NULL ? sweep_result(journal, folder) : NULL;
    if (result == NULL || !sweep_page_write(journal, result, folder, error)) {
        return STATUS_BAD_INPUT;
    }
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    puts(path);
    return STATUS_CLEAN;
}

static exit_status run(arguments *given, GError **error) {
    const char *folder = arguments_operands(given)[0];
    if (is_sweep_folder(folder)) {
        return report_sweep(folder, error);
    }
    g_autoptr(json_t) notes = json_array();
    g_autoptr(GPtrArray) nights = nights_load(folder, notes);
    g_autoptr(history) all = history_create(folder, nights, notes, NULL);
    g_autoptr(json_t) warnings = json_copy(notes);
    bool read = campaign_check_version(folder, error) &&
                (nights->len + json_array_size(all->unattributed) > 0 ||
                 fail(error, STATUS_BAD_INPUT, "%s holds no run: %s", folder,
                      json_array_size(notes) > 0 ? json_element_text(notes, 0)
                                                 : "expected the --out folder of fuzz, campaign or merge"));
    if (!read || !report_write(all, warnings, error)) {
        return STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        fprintf(stderr, "opfuzz: warning: the report is incomplete: %s\n", json_element_text(warnings, i));
    }
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    puts(path);
    return STATUS_CLEAN;
}

const command report_command = {
    .name = "report",
    .operands = "DIR",
    .summary = "write DIR/report.html, one page with the findings and what was exercised",
    .example = "opfuzz report opfuzz-out",
    .run = run,
};
