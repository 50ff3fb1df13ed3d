#include "harness/base/json.h"
#include "harness/base/names.h"
#include "harness/cli/command.h"
#include "harness/cli/shared_options.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/run/findings/saved.h"
#include "harness/run/session/session.h"

#include <stdio.h>

static void print_remarks(const verdict *result) {
    for (int i = 0; i < result->finding_count; i++) {
        g_autofree char *message = printable_line(result->findings[i].message);
        fprintf(stderr, "opfuzz: %s: %s\n", result->findings[i].key, message);
    }
    if (result->outcome == OUTCOME_PASS && !result->valid) {
        fprintf(stderr, "opfuzz: the call is invalid (%s), so the target refused it and gave no outputs\n",
                result->reason);
    }
}

static bool deliver(const op_case *c, json_t *about, const char *path, GError **error) {
    json_object_del(about, "finding"); /* it spoke of other outputs */
    if (path != NULL) {
        return case_file_write(path, c, about, error);
    }
    g_autofree char *text = case_file_format(c, about);
    fputs(text, stdout);
    return true;
}

static exit_status evaluate(session *checking, const op_case *c, json_t *about, const char *out, GError **error) {
    g_auto(op_case) answered = {0};
    g_autofree verdict *result = g_new(verdict, 1);
    if (!session_check(checking, c, NULL, result, &answered, error)) {
        return STATUS_CANNOT_RUN;
    }
    if (result->outcome == OUTCOME_SKIP) {
        fail(error, STATUS_CANNOT_RUN, "%s skipped the case: %s", session_settings(checking)->targets[0].name,
             result->reason);
        return STATUS_CANNOT_RUN;
    }
    print_remarks(result);
    bool failed = result->outcome == OUTCOME_FAIL;
    if ((!failed || case_has_recordings(&answered)) && !deliver(&answered, about, out, error)) {
        return STATUS_BAD_INPUT;
    }
    return failed ? STATUS_FINDING : STATUS_CLEAN;
}

static exit_status run(arguments *given, GError **error) {
    check_settings settings;
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    g_autofree char *path = saved_case_path(arguments_operands(given)[0]);
    if (!read_check_settings(given, &settings, error) ||
        (settings.target_count > 1 && !fail(error, STATUS_BAD_INPUT, "eval takes one --target")) ||
        !case_file_read(path, settings.memory_limit, &c, &about, error)) {
        return STATUS_BAD_INPUT;
    }
    g_autoptr(session) checking = session_create(&settings, error);
    return checking != NULL ? evaluate(checking, &c, about, arguments_text(given, "out"), error) : STATUS_BAD_INPUT;
}

static const option_spec eval_options[] = {
    {"out", "FILE", "write the case here, with long lists in data files beside it"},
    {"json", NULL, "changes nothing: a case is JSON"},
    {0},
};

const command eval_command = {
    .name = "eval",
    .operands = "CASE",
    .summary = "print the case with a target's outputs filled in",
    .example = "opfuzz eval case.json --target oracle",
    .options = {eval_options, check_options},
    .keeps_what_it_reads = true,
    .run = run,
};
