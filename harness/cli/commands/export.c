#include "harness/base/files.h"
#include "harness/base/installation.h"
#include "harness/base/names.h"
#include "harness/cli/command.h"
#include "harness/cli/export_ttk.h"
#include "harness/cli/shared_options.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/formats/export/arrays.h"
#include "harness/formats/export/reproducer.h"
#include "harness/run/findings/saved.h"
#include "harness/run/session/session.h"

static const option_spec export_options[] = {
    {"out", "PATH", "a .c or .py file for a reproducer, or a folder"},
    {"format", "F", "c, python, npy or ttk (default: by the ending of --out, or else npy)"},
    {0},
};

static bool export_npy(const op_case *c, const char *out, int64_t memory_limit, GError **error) {
    g_autoptr(GString) listing = g_string_new(NULL);
    if (!arrays_export_npy(c, out, memory_limit, listing, error)) {
        return false;
    }
    printf("wrote %s\n%s", out, listing->str);
    note_lost_layout(c);
    return true;
}

/* Makes the target's outputs the case's recording. */
static bool record_target(op_case *c, const check_settings *settings, GError **error) {
    g_autoptr(session) checking = session_create(settings, error);
    g_autofree verdict *result = g_new0(verdict, 1);
    g_auto(op_case) record = {0};
    if (checking == NULL || !session_check(checking, c, NULL, result, &record, error)) {
        return false;
    }
    if (result->outcome != OUTCOME_FAIL) {
        printf("note: %s does not fail this case\n", settings->targets[0].name);
    }
    case_copy(c, &record);
    return true;
}

static void print_next_step(const op_case *c, const char *out, bool in_c, const check_settings *settings) {
    const target_spec *spec = &settings->targets[0];
    g_autofree char *file = shell_word(out);
    if (!in_c) {
        bool chosen = spec->kind == TARGET_PYTHON || spec->kind == TARGET_TORCH;
        printf("next: python3 %s%s\n", file, chosen ? "" : " MODEL.py");
        return;
    }
    g_autofree char *headers = installation_path("include");
    g_autofree char *include = shell_word(headers);
    g_autofree char *kernel = shell_word(spec->kind == TARGET_SOURCE ? spec->name : "KERNEL.c");
    printf("next: cc -g %s-I %s %s %s -lm -o reproducer && ./reproducer\n",
           c->around.thread_sanitizer ? "-fsanitize=thread " : "", include, file, kernel);
}

static bool export_reproducer(const op_case *c, const json_t *about, const char *out, bool in_c,
                              const check_settings *settings, GError **error) {
    g_auto(expectation) table = {0};
    reproducer plan = {c, settings, &table, json_member_text(about, "note")};
    if (!reproducer_check_size(c, error) || !expectation_init(&table, c, &settings->rules, error)) {
        return false;
    }
    g_autoptr(GString) text = (in_c ? reproducer_in_c : reproducer_in_python)(&plan, error);
    if (text == NULL || !file_write(out, text->str, -1, error)) {
        return false;
    }
    g_autofree char *coverage = expectation_coverage(&table);
    printf("wrote %s: %s\n", out, coverage);
    if (table.checked < table.specified && !case_has_recordings(c)) {
        puts("  note: a sample may miss the fault; name the failing --target, or shrink the case first");
    }
    if (settings->rules.conventions != 0) {
        puts("  note: a reproducer knows no conventions, and fails the results that they give");
    }
    if (table.misses_fault) {
        puts("  note: the reproducer would pass the recording, whose fault lies in a combination of elements");
    }
    print_next_step(c, out, in_c, settings);
    return true;
}

static bool export_one(const arguments *given, const char *path, const char *format, check_settings *settings,
                       GError **error) {
    const char *out = arguments_text(given, "out");
    g_auto(op_case) c = {0};
    g_autoptr(json_t) about = NULL;
    bool run_target = arguments_has(given, "target") && settings->targets[0].kind != TARGET_RECORDED;
    if (!case_file_read(path, settings->memory_limit, &c, &about, error) ||
        (!arguments_has(given, "accuracy") &&
         !saved_rules(json_object_get(about, "finding"), &settings->rules, error)) ||
        (run_target && !record_target(&c, settings, error))) {
        return false;
    }
    return g_str_equal(format, "npy") ? export_npy(&c, out, settings->memory_limit, error)
                                      : export_reproducer(&c, about, out, g_str_equal(format, "c"), settings, error);
}

static const char *choose_format(const arguments *given, GError **error) {
    static const char *const formats[] = {"c", "python", "npy", "ttk", NULL};
    const char *out = arguments_text(given, "out");
    const char *format = arguments_text(given, "format");
    if (out == NULL) {
        fail(error, STATUS_BAD_INPUT, "export needs --out; for example: %s", export_command.example);
        return NULL;
    }
    if (format != NULL && !g_strv_contains(formats, format)) {
        fail_suggesting(error, format, formats, "--format %s: unknown", format);
        return NULL;
    }
    if (format == NULL && g_regex_match_simple("\\.(cpp|cc|cxx)$", out, G_REGEX_RAW, 0)) {
        fail(error, STATUS_BAD_INPUT, "--out %s: the reproducer is C, so name a .c file; it links with a C++ kernel",
             out);
        return NULL;
    }
    return format != NULL                 ? format
           : g_str_has_suffix(out, ".c")  ? "c"
           : g_str_has_suffix(out, ".py") ? "python"
                                          : "npy";
}

static exit_status run(arguments *given, GError **error) {
    g_autofree check_settings *settings = g_new0(check_settings, 1);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *format = choose_format(given, error);
    bool ready = format != NULL && read_check_settings(given, settings, error);
    for (const char *const *path = arguments_operands(given); ready && *path != NULL; path++) {
        g_autofree char *finding_case = g_build_filename(*path, "case.json", NULL);
        ready = case_file_list(g_file_test(finding_case, G_FILE_TEST_EXISTS) ? finding_case : *path, paths, error);
    }
    if (ready && paths->len > 0 && g_str_equal(format, "ttk")) {
        return export_ttk(paths, arguments_text(given, "out"), settings, arguments_has(given, "accuracy"), error);
    }
    ready = ready &&
            (paths->len == 1 || fail(error, STATUS_BAD_INPUT,
                                     "found %u cases; export takes one, or several with --format ttk", paths->len));
    return ready && export_one(given, paths->pdata[0], format, settings, error) ? STATUS_CLEAN : STATUS_BAD_INPUT;
}

const command export_command = {
    .name = "export",
    .operands = "CASE...",
    .summary = "write a case as .npy files, for TTK, or as a stand-alone reproducer",
    .example = "opfuzz export case.json --out reproducer.c",
    .options = {export_options, check_options},
    .keeps_what_it_reads = true,
    .run = run,
};
