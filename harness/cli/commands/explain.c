#include "harness/report/explain/explain.h"
#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/cli/shared_options.h"
#include "harness/run/findings/saved.h"

#include <stdio.h>

static const option_spec options[] = {
    {"json", NULL, "print the explanation as one JSON document"},
    {0},
};

static exit_status run(arguments *given, GError **error) {
    g_autofree check_settings *settings = g_new(check_settings, 1);
    if (!read_check_settings(given, settings, error)) {
        return STATUS_BAD_INPUT;
    }
    if (!arguments_has(given, "target")) {
        settings->target_count = 0;
    }
    g_autofree char *path = saved_case_path(arguments_operands(given)[0]);
    g_autoptr(json_t) explanation = explain_file(path, settings, arguments_has(given, "accuracy"), error);
    if (explanation == NULL) {
        return STATUS_BAD_INPUT;
    }
    if (arguments_has(given, "json")) {
        print_json(explanation);
    } else {
        g_autofree char *text = explanation_format(explanation);
        fputs(text, stdout);
    }
    size_t i = 0;
    const json_t *answer = NULL;
    json_array_foreach(json_object_get(explanation, "targets"), i, answer) {
        if (g_str_equal(json_member_text(answer, "verdict"), outcome_name(OUTCOME_SKIP))) {
            fail(error, STATUS_CANNOT_RUN, "%s: nothing was checked on %s: %s", path,
                 json_member_text(answer, "target"), json_member_text(answer, "reason"));
            return STATUS_CANNOT_RUN;
        }
    }
    const char *judged = json_member_text(explanation, "verdict");
    return g_str_equal(judged, outcome_name(OUTCOME_FAIL)) ? STATUS_FINDING : STATUS_CLEAN;
}

const command explain_command = {
    .name = "explain",
    .operands = "CASE",
    .summary = "say what is wrong with a case, where, by how much, and the likely cause",
    .example = "opfuzz explain opfuzz-out/findings/KEY/case.json --target my_kernel.c",
    .options = {check_options, options},
    .run = run,
};
