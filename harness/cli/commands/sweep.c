#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/cli/run_options.h"
#include "harness/cli/shared_options.h"
#include "harness/cli/sweep_result.h"

#include <unistd.h>

enum { BAR_WIDTH = 30 };
static const double seconds_between_log_lines = 10;

static void show_notice(const char *sentence) {
    fprintf(stderr, "%s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", sentence);
}

/* A bar on a terminal, and a line now and then in a log. */
static void show_progress(int64_t done, int64_t earlier, int64_t total, double seconds) {
    static double last_shown;
    bool live = isatty(STDERR_FILENO);
    if (done == earlier || seconds - last_shown < (live ? 0.2 : seconds_between_log_lines)) {
        return;
    }
    last_shown = seconds;
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++) {
        bar[i] = i * total < done * BAR_WIDTH ? '#' : '-';
    }
    int left = (int)(seconds / (double)(done - earlier) * (double)(total - done));
    fprintf(stderr, "%s[%s] %4.1f%%, %d:%02d:%02d left%s", live ? "\r" : "", bar, 100.0 * (double)done / (double)total,
            left / 3600, left / 60 % 60, left % 60, live ? "\033[K" : "\n");
}

static bool read_sweep_settings(const arguments *given, const check_settings *checks, sweep_settings *settings,
                                GError **error) {
    int64_t jobs = 1;
    *settings = (sweep_settings){.folder = arguments_has(given, "out") ? arguments_text(given, "out") : "opfuzz-sweep",
                                 .shard_count = 1,
                                 .progress = show_progress,
                                 .notice = show_notice};
    if (checks->target_count > 1 || has_target_kind(checks, TARGET_RECORDED)) {
        return fail(error, STATUS_BAD_INPUT, "sweep takes one --target, which cannot be a recording");
    }
    if (!arguments_integer(given, "jobs", 1, has_target_kind(checks, TARGET_NPU) ? 1 : FUZZ_MAX_JOBS, &jobs, error) ||
        !arguments_duration(given, "time", &settings->seconds, error) ||
        !read_shard(given, &settings->shard, &settings->shard_count, error)) {
        return false;
    }
    settings->jobs = (int)jobs;
    settings->shard %= settings->shard_count;
    return sweep_check_folder(settings->folder, error);
}

static bool plan(const arguments *given, const check_settings *checks, sweep_space *space, op_case *call,
                 GError **error) {
    const op_descriptor *op = read_one_op(given, error);
    opfuzz_dtype dtype = OPFUZZ_FLOAT32;
    int64_t most_elements = INT64_MAX;
    return op != NULL &&
           (!arguments_has(given, "dtype") || dtype_parse(arguments_text(given, "dtype"), &dtype, error)) &&
           arguments_integer(given, "max-elements", 1, INT64_MAX, &most_elements, error) &&
           domain_check_names(&checks->domain, op_set_of(op), error) &&
           space_plan(space, call, op, dtype, &checks->domain, most_elements, error);
}

static exit_status run(arguments *given, GError **error) {
    g_autofree check_settings *checks = g_new(check_settings, 1);
    g_auto(op_case) call = {0};
    sweep_settings settings;
    sweep_space space;
    if (!read_check_settings(given, checks, error) || !read_sweep_settings(given, checks, &settings, error) ||
        !plan(given, checks, &space, &call, error)) {
        return STATUS_BAD_INPUT;
    }
    checks->rules.measures_errors = true;
    g_autoptr(session) checking = session_create(checks, error);
    if (checking == NULL || (!op_set_has(session_target_ops(checking, 0), call.op) &&
                             !fail(error, STATUS_CANNOT_RUN, "%s has no %s", checks->targets[0].name, call.op->name))) {
        return STATUS_CANNOT_RUN;
    }
    g_autoptr(json_t) subject = sweep_subject(checking, &call, &space);
    g_autoptr(sweep_journal) journal = journal_open(settings.folder, subject, print_warning, error);
    settings.call = &call;
    settings.interrupted = catch_signals();
    if (journal == NULL) {
        return STATUS_CANNOT_RUN;
    }
    sweep_remove_result(settings.folder);
    if (!sweep_run(checking, journal, &settings, error)) {
        return STATUS_CANNOT_RUN;
    }
    fputs(isatty(STDERR_FILENO) ? "\r\033[K" : "", stderr);
    return sweep_conclude(given, journal, settings.folder,
                          settings.shard_count > 1 && sweep_is_finished(journal, &settings), error);
}

static const option_spec options[] = {
    {"op", "NAME", "the element-wise operator: a name that `opfuzz ops` lists, or FILE.py:NAME"},
    {"dtype", "D", "the inputs' dtype (default: float32)"},
    {"jobs", "N", "workers side by side (default: 1)"},
    {"out", "DIR", "gets findings/, sweep.json, report.html and what a sweep needs to resume (default: opfuzz-sweep)"},
    {"shard", "I/N", "take one part in N; `opfuzz merge` joins the parts' folders"},
    {"time", "T", "stop after this long; the same command goes on from there"},
    {"max-elements", "N", "send at most this many elements in one call (default: 131072)"},
    {"json", NULL, "print one JSON document on standard output"},
    {0},
};

const command sweep_command = {
    .name = "sweep",
    .operands = "",
    .summary = "check every input of an element-wise operator, and give the worst error",
    .example = "opfuzz sweep --op tanh --target libm.so.6:tanhf --dtype float32",
    .options = {options, check_options},
    .run = run,
};
