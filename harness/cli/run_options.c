#include "harness/cli/run_options.h"

#include "harness/base/names.h"
#include "harness/cli/shared_options.h"

#include <signal.h>

const option_spec run_options[] = {
    {"runs", "N", "the budget as a count of cases, over all jobs"},
    {"seed", "N", "with one job, the same seed and --runs repeat a libFuzzer run (default: a new one)"},
    {"shard", "I/N", "this run's part of a larger one; each part draws other cases from the same seed"},
    {"seeds", "PATH", "your own case files, or a folder of them, to start from; repeatable"},
    {"max-elements", "N", "send no tensor with more elements than this, as for a slow simulator"},
    {"known", "FILE", "findings to report as known, which do not fail the run; repeatable"},
    {"write-known", "FILE", "afterwards, measure each new finding and write the entries that cover it"},
    {"require", NULL, "exit with 3 if some size, layout or dtype was never checked"},
    {"json", NULL, "print one JSON document on standard output"},
    {"junit", "FILE", "write a JUnit file"},
    {0},
};

/* Parts may be numbered from 0 or from 1, as schedulers differ. */
bool read_shard(const arguments *given, int64_t *shard, int64_t *count, GError **error) {
    const char *text = arguments_text(given, "shard");
    g_auto(GStrv) parts = g_strsplit(text != NULL ? text : "", "/", -1);
    return text == NULL ||
           (g_strv_length(parts) == 2 && g_ascii_string_to_signed(parts[1], 10, 1, INT32_MAX, count, NULL) &&
            g_ascii_string_to_signed(parts[0], 10, 0, *count, shard, NULL)) ||
           fail(error, STATUS_BAD_INPUT, "--shard %s: expected I/N with I no more than N, such as 2/8", text);
}

bool read_run_settings(const arguments *given, const check_settings *checks, fuzz_settings *settings, GError **error) {
    int64_t seed = g_random_int_range(1, INT32_MAX);
    settings->folder = arguments_has(given, "out") ? arguments_text(given, "out") : settings->folder;
    settings->require = arguments_has(given, "require");
    settings->seed_paths = arguments_all(given, "seeds");
    bool read = read_search_settings(given, checks, &settings->search, error) &&
                arguments_integer(given, "max-elements", 1, INT64_MAX, &settings->search.max_elements, error) &&
                arguments_duration(given, "time", &settings->seconds, error) &&
                arguments_integer(given, "runs", 1, INT64_MAX, &settings->runs, error) &&
                arguments_integer(given, "seed", 0, INT64_MAX, &seed, error) &&
                read_shard(given, &settings->shard, &settings->shard_count, error);
    settings->seed = (uint64_t)seed;
    return read;
}

bool read_engine(const arguments *given, engine_kind *engine, GError **error) {
    const char *const names[] = {engine_name(ENGINE_LIBFUZZER), engine_name(ENGINE_AFL), NULL};
    const char *name = arguments_text(given, "engine");
    if (name == NULL) {
        return true;
    }
    *engine = names_match(name, "afl") || names_match(name, "afl++") ? ENGINE_AFL : ENGINE_LIBFUZZER;
    if (*engine == ENGINE_LIBFUZZER && !names_match(name, names[*engine])) {
        return fail_suggesting(error, name, names, "--engine %s: unknown", name);
    }
    return engine_available(*engine, error);
}

static atomic_bool interrupted;

static void interrupt(G_GNUC_UNUSED int signal_number) {
    interrupted = true;
}

/* A reader that goes away, as `head` does, must not cost the findings. */
const atomic_bool *catch_signals(void) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    return &interrupted;
}
