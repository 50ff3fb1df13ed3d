#include "harness/cli/campaign/campaign.h"
#include "harness/cli/command.h"
#include "harness/cli/config_file.h"
#include "harness/cli/fuzz_display.h"
#include "harness/cli/known_options.h"
#include "harness/cli/output.h"
#include "harness/cli/run_options.h"
#include "harness/cli/shared_options.h"
#include "harness/report/summaries.h"
#include "harness/run/records/night.h"

#include <stdio.h>

static const char own_regressions[] = "corpora/regressions";

static const option_spec options[] = {
    {"out", "DIR", "the campaign's memory from night to night"},
    {"time", "T", "the night's length, which it keeps to: 30s, 10m or 8h"},
    {"config", "FILE", "more options, as lines of NAME = VALUE; the command line wins"},
    {"jobs", "N", "workers side by side (default: one a core, and one for an NPU)"},
    {"engine", "E", "only libfuzzer or only afl (default: both)"},
    {"name", "NAME", "keep the state under this name (default: the target's, as given)"},
    {"regressions", "PATH", "your regression cases; repeatable (default: corpora/regressions, if it exists)"},
    {"giant", NULL, "run the giant cases, even in a night under 30 minutes"},
    {"no-giant", NULL, "never run the giant cases"},
    {"disk", "SIZE", "the cap on DIR; corpus entries go to keep it (default: 1G)"},
    {0},
};

static bool read_workers(const arguments *given, const check_settings *checks, campaign_settings *settings,
                         GError **error) {
    int64_t jobs = has_target_kind(checks, TARGET_NPU) ? 1 : MIN(g_get_num_processors(), FUZZ_MAX_JOBS);
    engine_kind only = ENGINE_COUNT;
    if (!arguments_integer(given, "jobs", 1, FUZZ_MAX_JOBS, &jobs, error) || !read_engine(given, &only, error)) {
        return false;
    }
    settings->jobs = (int)jobs;
    for (engine_kind engine = 0; engine < ENGINE_COUNT; engine++) {
        settings->engines[engine] = only == ENGINE_COUNT || only == engine;
    }
    return true;
}

static bool check_paths(const char *const *paths, GError **error) {
    for (; *paths != NULL; paths++) {
        if (!g_file_test(*paths, G_FILE_TEST_EXISTS)) {
            return fail(error, STATUS_BAD_INPUT, "--regressions %s: no such file or folder", *paths);
        }
    }
    return true;
}

static bool read_settings(arguments *given, check_settings *checks, campaign_settings *settings, GError **error) {
    if (arguments_has(given, "config") && !config_file_apply(given, arguments_text(given, "config"), error)) {
        return false;
    }
    if (!arguments_has(given, "out") || (!arguments_has(given, "time") && !arguments_has(given, "runs"))) {
        return fail(error, STATUS_BAD_INPUT, "campaign needs --out and --time; for example: %s",
                    campaign_command.example);
    }
    g_autofree char *regressions = arguments_has(given, "config")
                                       ? config_file_path(arguments_text(given, "config"), own_regressions)
                                       : g_strdup(own_regressions);
    if (!arguments_has(given, "regressions") && g_file_test(regressions, G_FILE_TEST_IS_DIR)) {
        arguments_add(given, "regressions", regressions);
    }
    settings->giants = arguments_has(given, "no-giant")       ? GIANTS_NEVER
                       : arguments_has(given, "giant")        ? GIANTS_ALWAYS
                       : arguments_has(given, "max-elements") ? GIANTS_NEVER
                                                              : GIANTS_IF_TIME;
    settings->name = arguments_text(given, "name");
    settings->regression_paths = arguments_all(given, "regressions");
    settings->junit_path = arguments_text(given, "junit");
    return read_check_settings(given, checks, error) && read_run_settings(given, checks, &settings->fuzzing, error) &&
           read_workers(given, checks, settings, error) &&
           arguments_size(given, "disk", &settings->disk_limit, error) &&
           check_paths(settings->regression_paths, error);
}

static exit_status run_night(const arguments *given, session *checking, campaign_folder *folder,
                             campaign_settings *settings, GError **error) {
    g_autoptr(GError) absence = NULL;
    if (settings->engines[ENGINE_AFL] && !engine_available(ENGINE_AFL, &absence)) {
        campaign_note(folder, "only libFuzzer ran: %s", absence->message);
        settings->engines[ENGINE_AFL] = false;
    }
    settings->fuzzing.interrupted = catch_signals();
    fuzz_display display = {.checks = session_settings(checking), .settings = &settings->fuzzing};
    fuzz_observer observer = fuzz_display_begin(&display);
    run_record *night = NULL;
    g_autoptr(history) all = campaign_run(checking, folder, settings, &observer, &night, error);
    if (all == NULL) {
        return STATUS_CANNOT_RUN;
    }
    if (arguments_has(given, "json")) {
        g_autoptr(json_t) document = history_to_json(all);
        print_json(document);
    }
    g_autofree char *summary = summary_format(all);
    fputs(summary, arguments_has(given, "json") ? stderr : stdout);
    /* Only now is the night finished on disk, so that a summary which nobody got is given again. */
    g_autoptr(GError) unsaved = NULL;
    if (fflush(stdout) == 0 && night->finished && !night_save(folder->path, night, &unsaved)) {
        return print_error(unsaved);
    }
    return history_has_news(all) ? STATUS_FINDING : STATUS_CLEAN;
}

static exit_status run(arguments *given, GError **error) {
    campaign_settings settings = {.started = g_get_monotonic_time(), .disk_limit = 1 << 30};
    g_autofree check_settings *checks = g_new(check_settings, 1);
    if (!read_settings(given, checks, &settings, error)) {
        return STATUS_BAD_INPUT;
    }
    g_autoptr(campaign_folder) folder = campaign_folder_open(settings.fuzzing.folder, error);
    if (folder == NULL) {
        return STATUS_BAD_INPUT;
    }
    g_autoptr(known_list) known = read_known_list(given, checks, error);
    g_autoptr(session) checking = known != NULL ? session_create(checks, error) : NULL;
    if (checking == NULL || !fuzz_fit_search(checking, arguments_has(given, "op"), &settings.fuzzing.search, error)) {
        summaries_write_failure(folder->path, (*error)->message, settings.junit_path, NULL);
        return STATUS_BAD_INPUT;
    }
    settings.fuzzing.known = known;
    return write_known_of_run(given, checking, &settings.fuzzing, run_night(given, checking, folder, &settings, error));
}

const command campaign_command = {
    .name = "campaign",
    .operands = "",
    .summary = "a whole night: replay, fuzz, triage, prune and report",
    .example = "opfuzz campaign --target my_kernel.c --out nightly --time 8h",
    .options = {options, run_options, search_options, check_options},
    .run = run,
};
