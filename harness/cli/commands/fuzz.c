#include "harness/base/files.h"
#include "harness/cli/command.h"
#include "harness/cli/fuzz_display.h"
#include "harness/cli/known_options.h"
#include "harness/cli/output.h"
#include "harness/cli/run_options.h"
#include "harness/cli/shared_options.h"
#include "harness/report/explain/profile.h"
#include "harness/report/junit.h"
#include "harness/run/fuzz/run_file.h"
#include "harness/run/records/folder.h"

static const double default_seconds = 60;
static const double least_profiled_seconds = 2;

static const option_spec options[] = {
    {"engine", "E", "libfuzzer (default) or afl"},
    {"time", "T", "the budget for the whole run: 30, 30s, 10m or 8h (default: a minute, unless --runs is given)"},
    {"jobs", "N", "workers side by side (default: 1)"},
    {"out", "DIR", "gets findings/, corpus/ and run.json (default: opfuzz-out)"},
    {"giant", NULL, "also send cases past 2^31 elements, within --memory"},
    {"stop-on-finding", NULL, "end at the first new finding, once it is shrunk and saved"},
    {"no-shrink", NULL, "save findings as they were found"},
    {"prune", NULL, "search nothing: run the corpus once, and delete the entries that reach nothing new"},
    {0},
};

static bool read_settings(const arguments *given, const check_settings *checks, fuzz_settings *settings,
                          GError **error) {
    *settings = (fuzz_settings){
        .folder = "opfuzz-out",
        .seconds = arguments_has(given, "runs") || arguments_has(given, "prune") ? 0 : default_seconds,
        .stop_on_finding = arguments_has(given, "stop-on-finding"),
        .no_shrink = arguments_has(given, "no-shrink"),
        .giant = arguments_has(given, "giant"),
        .clock_after_builds = true,
        .finish_giants = !arguments_has(given, "time"),
        .prune = arguments_has(given, "prune"),
    };
    engine_kind engine = ENGINE_LIBFUZZER;
    int64_t jobs = 1;
    bool read = read_run_settings(given, checks, settings, error) &&
                arguments_integer(given, "jobs", 1, FUZZ_MAX_JOBS, &jobs, error) && read_engine(given, &engine, error);
    settings->jobs[engine] = (int)jobs;
    return read;
}

/* The members of run.json that --json prints. */
static void print_outcome(const json_t *document) {
    static const char *const names[] = {"seconds", "interrupted",    "findings", "known_unseen",
                                        "giants",  "dtypes_checked", "cases",    "elements",
                                        "skipped", "seed",           "unchecked"};
    g_autoptr(json_t) printed = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        json_object_set(printed, names[i], json_object_get(document, names[i]));
    }
    print_json(printed);
}

/* Whatever became of the run, what it did is shown and recorded. */
static bool report_run(const arguments *given, session *checking, fuzz_display *display, const fuzz_summary *summary,
                       json_t *document, GError **error) {
    const fuzz_settings *settings = display->settings;
    run_record *record = record_of_plain_run(document, "");
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func(record_destroy);
    g_ptr_array_add(records, record);
    g_autoptr(history) own = history_create(settings->folder, records, NULL, record);
    fuzz_display_end(display, summary, history_own_target(own));
    size_t i = 0;
    json_t *found = NULL;
    json_array_foreach(json_object_get(document, "findings"), i, found) {
        finding_add_harm(found, target_finding(history_own_target(own), json_member_text(found, "key")));
    }
    if (arguments_has(given, "json")) {
        print_outcome(document);
    }
    if (record->finished && !settings->prune && summary->seconds >= least_profiled_seconds) {
        profile_corpus(checking, settings->folder, &settings->search, MIN(summary->seconds / 30, 1),
                       json_object_get(document, "ops"));
    }
    g_autofree char *path = g_build_filename(settings->folder, "run.json", NULL);
    g_autofree char *junit = junit_of_history(own);
    return (settings->prune || json_write(path, document, error)) &&
           (!arguments_has(given, "junit") || file_write(arguments_text(given, "junit"), junit, -1, error));
}

static exit_status run_and_report(const arguments *given, session *checking, const fuzz_settings *settings,
                                  GError **error) {
    g_autoptr(fuzz_summary) summary = fuzz_summary_create();
    fuzz_display display = {.checks = session_settings(checking), .settings = settings};
    g_autoptr(GError) failure = NULL;
    fuzz_observer observer = fuzz_display_begin(&display);
    bool ran = fuzz_run(checking, settings, &observer, summary, &failure);
    bool found = fuzz_summary_new_findings(summary) > 0;
    g_autoptr(json_t) document = run_to_json(checking, settings, summary);
    if (ran && !found) {
        fuzz_checked_everything(checking, settings, summary, document, &failure);
    }
    json_object_set_new(document, "error", failure != NULL ? json_text(failure->message) : json_null());
    if (summary->started) {
        report_run(given, checking, &display, summary, document, error);
    }
    return failure != NULL ? print_error(failure) : found ? STATUS_FINDING : STATUS_CLEAN;
}

static exit_status run(arguments *given, GError **error) {
    g_autofree check_settings *checks = g_new(check_settings, 1);
    fuzz_settings settings;
    if (!read_check_settings(given, checks, error) || !read_settings(given, checks, &settings, error)) {
        return STATUS_BAD_INPUT;
    }
    g_autoptr(known_list) known = read_known_list(given, checks, error);
    g_autoptr(campaign_folder) folder = known != NULL ? campaign_folder_visit(settings.folder, error) : NULL;
    g_autoptr(session) checking = folder != NULL ? session_create(checks, error) : NULL;
    if (checking == NULL || !fuzz_fit_search(checking, arguments_has(given, "op"), &settings.search, error)) {
        return STATUS_BAD_INPUT;
    }
    settings.known = known;
    settings.interrupted = catch_signals();
    return write_known_of_run(given, checking, &settings, run_and_report(given, checking, &settings, error));
}

const command fuzz_command = {
    .name = "fuzz",
    .operands = "",
    .summary = "fuzz a target, and keep going past each finding",
    .example = "opfuzz fuzz --target examples/xlog1py.c --time 10s",
    .options = {options, run_options, search_options, check_options},
    .run = run,
};
