#include "harness/report/html/report.h"
#include "harness/cli/command.h"
#include "harness/report/history.h"

#include <stdio.h>

static exit_status run(arguments *given, GError **error) {
    const char *folder = arguments_operands(given)[0];
    g_autoptr(json_t) history = history_load(folder, error);
    g_autoptr(json_t) warnings = json_copy(json_object_get(history, "notes"));
    if (history == NULL || !report_write(folder, history, warnings, error)) {
        return STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        fprintf(stderr, "opfuzz: warning: the report is incomplete: %s\n",
                json_string_value(json_array_get(warnings, i)));
    }
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    puts(path);
    return STATUS_CLEAN;
}

const command report_command = {
    .name = "report",
    .operands = "DIR",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "write DIR/report.html, one page with the findings and what was exercised",
    .example = "opfuzz report opfuzz-out",
    .run = run,
};
