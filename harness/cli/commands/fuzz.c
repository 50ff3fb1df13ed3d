#include "harness/cli/command.h"
#include "harness/cli/fuzz_display.h"
#include "harness/cli/output.h"
#include "harness/cli/run_options.h"
#include "harness/cli/shared_options.h"
#include "harness/report/explain/profile.h"
#include "harness/run/findings/unchecked.h"
#include "harness/run/fuzz/run_file.h"
#include "harness/run/fuzz/run_junit.h"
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

/* Whatever became of the run, what it did is recorded. `failure` is why it could not finish, or NULL. */
static bool write_records(const arguments *given, session *checking, const fuzz_settings *settings,
                          const fuzz_summary *summary, json_t *document, const GError *failure, GError **error) {
    if (arguments_has(given, "json")) {
        g_autoptr(json_t) printed = run_outcome_to_json(settings, summary);
        json_object_set(printed, "unchecked", json_object_get(document, "unchecked"));
        print_json(printed);
    }
    json_object_set_new(document, "error", failure != NULL ? json_text(failure->message) : json_null());
    if (failure == NULL && !settings->prune && !*settings->interrupted && summary->seconds >= least_profiled_seconds) {
        profile_corpus(checking, settings->folder, &settings->search, MIN(summary->seconds / 30, 1),
                       json_object_get(document, "ops"));
    }
    g_autofree char *path = g_build_filename(settings->folder, "run.json", NULL);
    const char *junit = arguments_text(given, "junit");
    return (settings->prune || json_write(path, document, error)) &&
           (junit == NULL || run_write_junit(junit, &settings->search, summary, document, failure, error));
}

static exit_status run_and_report(const arguments *given, session *checking, const fuzz_settings *settings,
                                  GError **error) {
    g_autoptr(fuzz_summary) summary = fuzz_summary_create();
    g_autoptr(fuzz_display) display = fuzz_display_create(session_settings(checking), settings);
    g_autoptr(GError) failure = NULL;
    fuzz_observer observer = fuzz_display_begin(display);
    bool ran = fuzz_run(checking, settings, &observer, summary, &failure);
    g_autoptr(json_t) document = run_to_json(checking, settings, summary);
    if (ran && fuzz_summary_new_findings(summary) == 0 &&
        fuzz_checked_everything(checking, &settings->search, summary, &failure) && settings->require) {
        unchecked_require_none(document, &failure);
    }
    if (summary->started) {
        fuzz_display_end(display, summary, document);
        write_records(given, checking, settings, summary, document, failure, error);
    }
    if (failure != NULL) {
        return print_error(failure);
    }
    return fuzz_summary_new_findings(summary) > 0 ? STATUS_FINDING : STATUS_CLEAN;
}

static exit_status run(arguments *given, GError **error) {
    g_autofree check_settings *checks = g_new(check_settings, 1);
    fuzz_settings settings;
    if (!read_check_settings(given, checks, error) || !read_settings(given, checks, &settings, error)) {
        return STATUS_BAD_INPUT;
    }
    g_autoptr(known_list) known = known_list_create(arguments_all(given, "known"), checks, error);
    g_autoptr(campaign_folder) folder = known != NULL ? campaign_folder_visit(settings.folder, error) : NULL;
    g_autoptr(session) checking = folder != NULL ? session_create(checks, error) : NULL;
    if (checking == NULL || !fuzz_fit_search(checking, arguments_has(given, "op"), &settings.search, error)) {
        return STATUS_BAD_INPUT;
    }
    settings.known = known;
    settings.interrupted = catch_signals();
    return run_and_report(given, checking, &settings, error);
}

const command fuzz_command = {
    .name = "fuzz",
    .operands = "",
    .summary = "fuzz a target, and keep going past each finding",
    .example = "opfuzz fuzz --target examples/xlog1py.c --time 10s",
    .options = {options, run_options, search_options, check_options},
    .run = run,
};
