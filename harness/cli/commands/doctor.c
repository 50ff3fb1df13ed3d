#include "harness/cli/command.h"
#include "harness/cli/health_checks.h"
#include "harness/cli/output.h"
#include "harness/cli/shared_options.h"

static void print_check(const json_t *check) {
    bool ok = json_member_is_true(check, "ok");
    g_auto(GStrv) lines = g_strsplit(json_member_text(check, "detail"), "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        bool first = line == lines;
        printf("%-12s%-9s%s\n", first ? json_member_text(check, "name") : "",
               !first ? ""
               : ok   ? "ok"
                      : "missing",
               *line);
    }
    if (!ok) {
        printf("%-12s%-9s%s\n", "", "to mend:", json_member_text(check, "remedy"));
    }
}

static exit_status run(arguments *given, GError **error) {
    g_autofree check_settings *settings = g_new(check_settings, 1);
    if (!read_check_settings(given, settings, error)) {
        return STATUS_BAD_INPUT;
    }
    g_autoptr(json_t) document = json_pack("{siso}", "opfuzz", 1, "checks", doctor_examine(settings));
    const json_t *checks = json_object_get(document, "checks");
    bool as_json = arguments_has(given, "json");
    exit_status status = STATUS_CLEAN;
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        if (json_member_is_true(check, "needed") && json_is_false(json_object_get(check, "ok"))) {
            status = STATUS_CANNOT_RUN;
        }
        if (!as_json) {
            print_check(check);
        }
    }
    if (as_json) {
        print_json(document);
    }
    return status;
}

static const option_spec doctor_options[] = {
    {"target", "T", "exit with 3 unless this kind of target can run; repeatable"},
    {"python", "PATH", "the interpreter for Python targets (default: python3)"},
    {"device", "D", "an NPU's number, or a PyTorch device such as cuda"},
    {"json", NULL, "print one JSON document"},
    {0},
};

const command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "say which engines and targets work here, and how to mend those that do not",
    .example = "opfuzz doctor --target npu",
    .options = {doctor_options},
    .run = run,
};
