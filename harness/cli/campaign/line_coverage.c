#include "harness/cli/campaign/line_coverage.h"

#include "harness/base/files.h"
#include "harness/base/installation.h"
#include "harness/base/names.h"
#include "harness/formats/case_file/case_file.h"

/* A compile and llvm-cov take about this long. A hang must not take the rest. */
static const double overhead_seconds = 1;
static const double call_seconds = 2;

static char *run_tool(const char **words, GError **error) {
    g_autofree char *program = installation_llvm_tool(words[0]);
    words[0] = program;
    g_autofree char *printed = NULL;
    int status = 0;
    bool ran = g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &printed, NULL, &status,
                            error) &&
               g_spawn_check_wait_status(status, error);
    return ran ? g_steal_pointer(&printed) : NULL;
}

/* The counters are mapped to their file, so a worker that crashes loses none. */
static session *create_counting_session(const check_settings *settings, const target_spec *spec, const char *scratch,
                                        GError **error) {
    g_autofree check_settings *counting = g_memdup2(settings, sizeof *settings);
    g_autofree char *flag = g_strdup_printf("-fprofile-instr-generate=%s/raw/%%m%%c.profraw", scratch);
    g_autofree char *word = shell_word(flag);
    g_snprintf(counting->cflags, sizeof counting->cflags, "%s %s -fcoverage-mapping -mllvm -runtime-counter-relocation",
               settings->cflags, word);
    counting->target_count = 0;
    counting->timeout = call_seconds;
    return settings_add_target(counting, spec->name, error) ? session_create(counting, error) : NULL;
}

static bool replay_corpus(const campaign_state *self, session *counting, cutoff stop, GError **error) {
    g_autoptr(GPtrArray) paths = folder_paths(self->folder->path, "corpus");
    g_auto(op_case) c = {0};
    g_autofree verdict *result = g_new(verdict, 1);
    for (guint i = 0; i < paths->len; i++) {
        if (cutoff_passed(stop)) {
            return fail(error, STATUS_CANNOT_RUN, "the night was too short");
        }
        bool wanted = case_file_read(paths->pdata[i], INT64_MAX, &c, NULL, NULL) &&
                      search_admits(&self->settings->fuzzing.search, &c);
        if (wanted &&
            !session_check(counting, &c, &(check_request){.sampled = true, .choice = 1}, result, NULL, error)) {
            return false;
        }
    }
    session_suspend(counting);
    return true;
}

static bool count_lines(const char *library, const char *scratch, run_record *night, GError **error) {
    g_autofree char *raw = g_build_filename(scratch, "raw", NULL);
    g_autofree char *profile = g_build_filename(scratch, "profile", NULL);
    g_autofree char *merged = run_tool((const char *[]){"llvm-profdata", "merge", raw, "-o", profile, NULL}, error);
    g_autofree char *printed = merged == NULL ? NULL
                                              : run_tool((const char *[]){"llvm-cov", "export", "-summary-only",
                                                                          "-ignore-filename-regex=/include/opfuzz/",
                                                                          "-instr-profile", profile, library, NULL},
                                                         error);
    g_autoptr(json_t) report = printed != NULL ? json_loads(printed, 0, NULL) : NULL;
    return printed != NULL && (json_unpack(report, "{s[{s{s{sI sI}}}]}", "data", "totals", "lines", "covered",
                                           &night->lines_covered, "count", &night->lines_total) == 0 ||
                               fail(error, STATUS_CANNOT_RUN, "llvm-cov gave no totals"));
}

static bool measure(const campaign_state *self, const target_spec *spec, double seconds, GError **error) {
    if (seconds < 2 * overhead_seconds) {
        return fail(error, STATUS_CANNOT_RUN, "the night was too short");
    }
    cutoff stop = cutoff_within((cutoff){.flag = self->settings->fuzzing.interrupted}, seconds - overhead_seconds);
    g_autofree char *inside = g_build_filename(self->folder->path, ".coverage", NULL);
    g_autofree char *scratch = g_canonicalize_filename(inside, NULL);
    folder_remove(scratch);
    g_autoptr(session) counting = create_counting_session(session_settings(self->checking), spec, scratch, error);
    bool measured = counting != NULL && replay_corpus(self, counting, stop, error) &&
                    count_lines(session_settings(counting)->targets[0].path, scratch, self->night, error);
    folder_remove(scratch);
    return measured;
}

void line_coverage_measure(campaign_state *self, double seconds) {
    const check_settings *settings = session_settings(self->checking);
    for (const target_spec *spec = settings->targets; spec < settings->targets + settings->target_count; spec++) {
        if (spec->kind == TARGET_SOURCE) {
            g_autoptr(GError) cause = NULL;
            if (!measure(self, spec, seconds, &cause)) {
                campaign_note(self->folder, "line coverage was not measured: %s", cause->message);
            }
            return;
        }
    }
}
