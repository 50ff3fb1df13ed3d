#include "harness/run/fuzz/launcher.h"

#include "harness/base/files.h"
#include "harness/base/installation.h"
#include "harness/run/session/environment.h"
#include "harness/targets/plugin_build.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static const char scratch_prefix[] = ".afl-";
static const char *const worker_files[ENGINE_COUNT] = {"libexec/opfuzz-worker", "libexec/opfuzz-afl-worker"};

struct launcher {
    const run_context *context;
    char *scratch; /* AFL++'s own files */
    int scratch_lock;
};

const char *engine_name(engine_kind engine) {
    return engine == ENGINE_AFL ? "afl" : "libfuzzer";
}

bool engine_available(engine_kind engine, GError **error) {
    g_autofree char *worker = installation_path(worker_files[engine]);
    bool built = g_file_test(worker, G_FILE_TEST_IS_EXECUTABLE);
    if (engine == ENGINE_LIBFUZZER) {
        return built || fail(error, STATUS_CANNOT_RUN, "%s is missing; run scripts/build", worker);
    }
    g_autofree char *program = g_find_program_in_path("afl-fuzz");
    if (!built) {
        return fail(error, STATUS_CANNOT_RUN,
                    "this opfuzz was built without AFL++. Install the package afl++ (sudo apt-get install afl++), and "
                    "then run scripts/build again");
    }
    return program != NULL || fail(error, STATUS_CANNOT_RUN,
                                   "afl-fuzz is not in PATH. Install the package afl++ (sudo apt-get install afl++)");
}

/* -1 if a run that is still going holds the folder. */
static int lock_folder(const char *path) {
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(lock);
        return -1;
    }
    return lock;
}

/* A run that was killed leaves its scratch behind. */
static void remove_stale_scratch(const char *folder) {
    g_autoptr(GPtrArray) names = folder_list(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        int lock = g_str_has_prefix(names->pdata[i], scratch_prefix) ? lock_folder(path) : -1;
        if (lock >= 0) {
            folder_remove(path);
            close(lock);
        }
    }
}

static bool prepare_afl(launcher *self, const char *folder, GError **error) {
    if (session_settings(self->context->checking)->thread_sanitizer) {
        return fail(error, STATUS_BAD_INPUT, "--thread-sanitizer works with --engine libfuzzer alone");
    }
    g_autofree char *scratch = g_strdup_printf("%s/%sXXXXXX", folder, scratch_prefix);
    if (g_mkdtemp(scratch) == NULL) {
        return fail(error, STATUS_CANNOT_RUN, "cannot make a folder in %s: %s", folder, g_strerror(errno));
    }
    self->scratch = g_steal_pointer(&scratch);
    self->scratch_lock = lock_folder(self->scratch);
    /* afl-fuzz wants one input to start from. The real ones come through the mutator. */
    g_autofree char *first_input = g_build_filename(self->scratch, "start", "no-case", NULL);
    return file_write(first_input, "no case", -1, error) &&
           plugin_build_all(&self->context->link->run->orders.checking[ENGINE_AFL], BUILD_FOR_AFL, self->scratch,
                            error);
}

launcher *launcher_create(run_context *context, GError **error) {
    launcher *self = g_new(launcher, 1);
    *self = (launcher){.context = context, .scratch_lock = -1};
    g_autofree char *folder = g_canonicalize_filename(context->settings->folder, NULL);
    g_autofree char *tracer = installation_path("libexec/opfuzz-trace-worker");
    g_strlcpy(context->link->run->orders.tracer_path, tracer, SETTING_TEXT_SIZE);
    remove_stale_scratch(folder);
    if (context->settings->jobs[ENGINE_AFL] > 0 && !prepare_afl(self, folder, error)) {
        g_clear_pointer(&self, launcher_destroy);
    }
    return self;
}

void launcher_destroy(launcher *self) {
    if (self->scratch != NULL) {
        folder_remove(self->scratch);
        close(self->scratch_lock);
    }
    g_free(self->scratch);
    g_free(self);
}

/* We see to signals, time, memory and leaks ourselves, and nothing that is left depends on the clock. The entropic
 * schedule reaches no more here, and costs up to a third of the time. */
static void compose_libfuzzer(GStrvBuilder *words, const char *worker, const char *seed) {
    g_autofree char *seed_flag = g_strconcat("-seed=", seed, NULL);
    g_autofree char *length_flag = g_strdup_printf("-max_len=%d", WIRE_ENGINE_LIMIT);
    g_strv_builder_add_many(words, worker, "fuzz", seed_flag, length_flag, "-len_control=0", "-reload=0", "-use_cmp=0",
                            "-use_memmem=0", "-entropic=0", "-timeout=0", "-rss_limit_mb=0", "-detect_leaks=0",
                            "-purge_allocator_interval=-1", "-report_slow_units=1000000", "-verbosity=0",
                            "-print_funcs=0", "-handle_segv=0", "-handle_bus=0", "-handle_abrt=0", "-handle_ill=0",
                            "-handle_fpe=0", "-handle_int=0", "-handle_term=0", "-handle_xfsz=0", "-handle_usr1=0",
                            "-handle_usr2=0", NULL);
}

/* The time limit is a day: our watchdog knows each case's own. */
static void compose_afl(const launcher *self, GStrvBuilder *words, const char *worker, const char *seed, int job) {
    g_autofree char *inputs = g_build_filename(self->scratch, "start", NULL);
    g_autofree char *outputs = g_strdup_printf("%s/job-%d", self->scratch, job);
    folder_remove(outputs);
    g_strv_builder_add_many(words, "afl-fuzz", "-i", inputs, "-o", outputs, "-s", seed, "-t", "86400000", "-m", "none",
                            "--", worker, NULL);
}

static GStrv afl_environment(GStrv environment) {
    static const char *const switches[] = {"AFL_CUSTOM_MUTATOR_ONLY",
                                           "AFL_DISABLE_TRIM",
                                           "AFL_FAST_CAL",
                                           "AFL_DEBUG_CHILD",
                                           "AFL_NO_AFFINITY",
                                           "AFL_NO_UI",
                                           "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES",
                                           "AFL_SKIP_CPUFREQ"};
    /* Settings that the user keeps for other work would change what a run means. */
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name != NULL; name++) {
        environment = g_str_has_prefix(*name, "AFL_") ? g_environ_unsetenv(environment, *name) : environment;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        environment = g_environ_setenv(environment, switches[i], "1", TRUE);
    }
    /* Left unset, it would get a value from afl-fuzz that makes every allocation unwind the stack slowly. */
    environment = g_environ_setenv(environment, "LSAN_OPTIONS", "symbolize=0", TRUE);
    g_autofree char *mutator_file = installation_path("libexec/opfuzz-afl-mutator.so");
    return g_environ_setenv(environment, "AFL_CUSTOM_MUTATOR_LIBRARY", mutator_file, TRUE);
}

process *launcher_start(const launcher *self, int job_number, GError **error) {
    const exchange *link = self->context->link;
    const job_state *job = &link->run->jobs[job_number];
    g_autofree char *worker = job->engine == ENGINE_AFL ? installation_path(worker_files[ENGINE_AFL])
                                                        : worker_program(&link->run->orders.checking[ENGINE_LIBFUZZER]);
    g_autofree char *number = g_strdup_printf("%d", job_number);
    g_autofree char *seed = g_strdup_printf("%d", (int)(job->seed % INT32_MAX) + 1); /* to libFuzzer, 0 means any */
    g_auto(GStrv) environment = g_environ_setenv(worker_environment(), JOB_VARIABLE, number, TRUE);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (job->engine == ENGINE_AFL) {
        compose_afl(self, words, worker, seed, job_number);
        environment = afl_environment(environment);
    } else {
        compose_libfuzzer(words, worker, seed);
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    process_plan plan = {
        .argv = (const char *const *)command,
        .environment = (const char *const *)environment,
        .descriptor_count = 2,
        .descriptors = {link->block.descriptor, link->outbox},
    };
    return process_create(&plan, error);
}
