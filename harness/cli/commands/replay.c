#include "harness/run/findings/replay.h"
#include "harness/base/files.h"
#include "harness/base/names.h"
#include "harness/cli/command.h"
#include "harness/cli/known_options.h"
#include "harness/cli/output.h"
#include "harness/cli/shared_options.h"
#include "harness/formats/case_file/case_file.h"
#include "harness/report/junit.h"

#include <stdio.h>

enum { MOST_HINTS = 3 };

typedef struct {
    bool json;
    bool verbose;
} display;

static void print_line(const char *before, const char *text) {
    g_autofree char *plain = printable_line(text);
    printf("%s%s\n", before, plain);
}

static void print_sides(const json_t *result) {
    static const char *const sides[] = {"right", "wrong", "skipped"};
    g_autoptr(GString) line = g_string_new("");
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        const json_t *names = json_object_get(result, sides[side]);
        if (json_array_size(names) > 0) {
            g_string_append_printf(line, "%s%s:", line->len > 0 ? "; " : "", sides[side]);
        }
        for (size_t i = 0; i < json_array_size(names); i++) {
            g_string_append_printf(line, "%s %s", i > 0 ? "," : "", json_element_text(names, i));
        }
    }
    if (line->len > 0) {
        print_line("      ", line->str);
    }
}

static void print_log(const json_t *result) {
    g_auto(GStrv) log = g_strsplit(json_member_text(result, "log"), "\n", -1);
    for (char **line = log; *line != NULL; line++) {
        print_line("      | ", *line);
    }
}

static void print_failure(const json_t *result, bool verbose) {
    print_line(json_member_is_true(result, "known") ? "known " : "FAIL  ", json_member_text(result, "case"));
    if (json_object_get(result, "formula") != NULL) {
        print_line("      judged by ", json_member_text(result, "formula"));
    }
    const json_t *findings = json_object_get(result, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *found = json_array_get(findings, i);
        print_line("      ", json_member_text(found, "key"));
        print_line("        ", json_member_text(found, "message"));
        if (json_member_is_true(found, "known")) {
            print_line("        known: ", json_member_text(found, "known_reason"));
        }
    }
    if (verbose) {
        print_log(result);
    }
}

static void print_result(void *context, const json_t *result) {
    const display *shown = context;
    const char *word = json_member_text(result, "verdict");
    const char *reason = json_member_text(result, "reason");
    if (g_str_equal(word, "error")) {
        fflush(stdout);
        fprintf(stderr, "opfuzz: %s\n", reason);
    } else if (!shown->json && g_str_equal(word, "fail")) {
        print_failure(result, shown->verbose);
        print_sides(result);
    } else if (!shown->json && shown->verbose) {
        g_autofree char *line = g_strdup_printf("%s  %s%s%s", word, json_member_text(result, "case"),
                                                reason[0] != '\0' ? ": " : "", reason);
        print_line("", line);
        print_log(result);
        print_sides(result);
    }
    fflush(stdout);
}

static void print_skips(const json_t *results) {
    g_autoptr(json_t) reasons = json_object();
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *reason = json_member_text(result, "reason");
        if (g_str_equal(json_member_text(result, "verdict"), "skip")) {
            json_member_increment(reasons, reason);
        }
    }
    const char *reason = NULL;
    json_t *count = NULL;
    json_object_foreach(reasons, reason, count) {
        printf("skipped %lld", json_integer_value(count));
        print_line(": ", reason);
    }
}

static void print_remarks(const json_t *document) {
    const json_t *unseen = json_object_get(document, "known_not_seen");
    for (size_t i = 0; i < json_array_size(unseen); i++) {
        print_line("known, but no longer occurs in these cases: ", json_element_text(unseen, i));
    }
    json_t *origins = json_object_get(document, "repeat_with");
    void *origin = json_object_iter(origins);
    for (int i = 0; i < MOST_HINTS && origin != NULL; i++, origin = json_object_iter_next(origins, origin)) {
        json_int_t count = json_integer_value(json_object_iter_value(origin));
        printf("hint: unlike this run, %lld %s found", count, count == 1 ? "case was" : "cases were");
        print_line(" with ", json_object_iter_key(origin));
    }
}

static void print_counts(const json_t *document) {
    static const char *const words[][2] = {
        {"passed", "passed"},   {"failed", "failed"},   {"refused", "refused as invalid"}, {"known", "known"},
        {"skipped", "skipped"}, {"errors", "in error"}, {"left_out", "left out by --op"}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        json_int_t count = json_member_integer(json_object_get(document, "counts"), words[i][0]);
        if (i < 2 || count > 0) {
            printf("%s%lld %s", i > 0 ? ", " : "", count, words[i][1]);
        }
    }
    putchar('\n');
}

/* With no --target, the user may have meant the recorded outputs. Otherwise NULL. */
static char *unjudged_recordings_note(const json_t *document, const arguments *given) {
    json_int_t count = arguments_has(given, "target") ? 0 : json_member_integer(document, "unjudged_recordings");
    return count == 0
               ? NULL
               : g_strdup_printf("this judged the built-in kernels, and not the outputs recorded in %lld case%s; "
                                 "for those, add --target recorded",
                                 count, count == 1 ? "" : "s");
}

static exit_status finish(const replay *done, const arguments *given, GError **error) {
    g_autoptr(json_t) document = replay_document(done);
    g_autofree char *note = unjudged_recordings_note(document, given);
    if (arguments_has(given, "json")) {
        print_json(document);
    } else {
        print_skips(json_object_get(document, "results"));
        print_remarks(document);
        if (note != NULL) {
            print_line("note: ", note);
        }
        print_counts(document);
    }
    g_autoptr(GError) failure = NULL;
    exit_status status = replay_status(done, &failure);
    const char *path = arguments_text(given, "junit");
    g_autofree char *junit = path != NULL ? junit_of_replay(json_object_get(document, "results"), note, failure) : NULL;
    if (path != NULL && !file_write(path, junit, -1, error)) {
        return STATUS_BAD_INPUT;
    }
    return failure != NULL ? print_error(failure) : status;
}

static exit_status run(arguments *given, GError **error) {
    check_settings settings;
    op_set ops;
    if (!read_check_settings(given, &settings, error) || !read_op_set(given, &ops, error)) {
        return STATUS_BAD_INPUT;
    }
    for (const char *const *path = arguments_operands(given); *path != NULL; path++) {
        case_file_define_formulas(*path);
    }
    g_autoptr(known_list) known = read_known_list(given, &settings, error);
    g_autoptr(session) checking = known != NULL ? session_create(&settings, error) : NULL;
    if (checking == NULL) {
        return STATUS_BAD_INPUT;
    }
    display shown = {arguments_has(given, "json"), arguments_has(given, "verbose")};
    g_autoptr(replay) running = replay_create(checking, known, ops, print_result, &shown);
    for (const char *const *path = arguments_operands(given); *path != NULL; path++) {
        replay_path(running, *path);
    }
    return write_known_of_cases(given, checking, known, ops, finish(running, given, error));
}

static const option_spec replay_options[] = {
    {"op", "NAME", "replay only this operator's cases, and judge them by this build of a formula; repeatable"},
    {"known", "FILE", "findings to report as known, which do not fail the run; repeatable"},
    {"write-known", "FILE", "afterwards, measure each new finding and write the entries that cover it"},
    {"verbose", NULL, "list passes and skips too, and what the target printed at a failure or skip"},
    {"json", NULL, "print one JSON document"},
    {"junit", "FILE", "write a JUnit file"},
    {0},
};

const command replay_command = {
    .name = "replay",
    .operands = "PATH...",
    .summary = "judge case files, engine inputs, or folders of them",
    .example = "opfuzz replay corpora/regressions --target my_kernel.c",
    .options = {replay_options, check_options},
    .keeps_what_it_reads = true,
    .run = run,
};
