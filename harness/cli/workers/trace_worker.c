/* The other end of run/job/tracer.h. It is sent the settings and then engine inputs, and answers each with a log. The
 * calls have not been checked and this build has no sanitizer, so a child makes them, which is cheap to replace. */
#include "harness/base/process/scratch.h"
#include "harness/base/process/supervised.h"
#include "harness/case/wire.h"
#include "harness/cli/workers/trace_hooks.h"
#include "harness/ops/ops.h"
#include "harness/targets/plugin_build.h"
#include "harness/targets/target.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_KIBIBYTES = 1 << 19, TINY_WORK = 128 };

/* A fault that allocates without end must not take the machine's memory. */
static const rlim_t most_data = (rlim_t)2 << 30;

typedef struct {
    target *targets[CHECK_MAX_TARGETS];
    int count;
    arena *memory;
    comparison_log *log; /* its count is negative while no answer is owed */
} traced_targets;

static void load_targets(traced_targets *self, check_settings *settings) {
    g_autoptr(scratch_folder) folder = scratch_folder_create(NULL);
    bool built = folder != NULL && plugin_build_all(settings, BUILD_FOR_TRACING, scratch_folder_path(folder), NULL);
    for (int i = 0; built && i < settings->target_count; i++) {
        self->targets[self->count] =
            settings->targets[i].kind == TARGET_SOURCE ? target_create(settings, i, NULL) : NULL;
        self->count += self->targets[self->count] != NULL;
    }
}

static bool answer(comparison_log *log) {
    log->count = MIN(log->count, MOST_COMPARISONS);
    bool sent =
        log->count >= 0 && channel_send(SUPERVISED_CHANNEL, log,
                                        offsetof(comparison_log, entries) + (size_t)log->count * sizeof(comparison));
    log->count = -1;
    return sent;
}

static void trace_call(target *traced, arena *memory, const op_case *c, bool may_exit) {
    static target_reply reply;
    if (op_set_has(traced->ops, c->op) && arena_place(memory, c, ARENA_BANDED, NULL)) {
        target_request request = {
            .source = c, .call = arena_lend(memory), .extents = arena_extents(memory), .valid = true};
        trace_hooks_start(may_exit);
        traced->call(traced, &request, &reply, NULL);
        trace_hooks_stop();
        arena_reclaim(memory);
        arena_trim(memory, false);
    }
}

/* A plug-in that leaks is judged elsewhere. Here it only needs a new process. */
static bool has_grown(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss > MOST_KIBIBYTES;
}

/* A child that leaves the last answer to its parent is replaced. */
static void serve(const traced_targets *self, bool is_child) {
    static uint8_t input[WIRE_ENGINE_LIMIT];
    static op_case c;
    size_t size = 0;
    while (channel_receive(SUPERVISED_CHANNEL, input, sizeof input, &size, CHANNEL_FOREVER) == CHANNEL_OK &&
           wire_decode(input, size, INT64_MAX, &c, NULL)) {
        self->log->made = self->log->count = 0;
        self->log->ending = TRACE_CRASHED;
        /* A tiny call runs to its end, so that a table which the first call fills does not hide the rest. */
        bool is_long = case_work(&c) > TINY_WORK;
        alarm(is_child ? TRACE_SECONDS : 0);
        for (int i = 0; i < self->count; i++) {
            trace_call(self->targets[i], self->memory, &c, is_child && is_long && i == self->count - 1);
        }
        alarm(0);
        self->log->ending = TRACE_WHOLE;
        if (has_grown() || !answer(self->log)) {
            break;
        }
    }
    _exit(0);
}

int main(void) {
    static check_settings settings;
    ops_register_in_worker();
    traced_targets traced = {.memory = arena_create(), .log = trace_hooks_open()};
    if (traced.log != NULL &&
        channel_receive(SUPERVISED_CHANNEL, &settings, sizeof settings, NULL, CHANNEL_FOREVER) == CHANNEL_OK) {
        load_targets(&traced, &settings);
    }
    setrlimit(RLIMIT_DATA, &(struct rlimit){most_data, most_data});
    /* A child would lack the threads that a plug-in has started as it loaded. */
    bool forks = process_own_thread_count() == 1;
    while (traced.count > 0 && answer(traced.log)) {
        int status = 0;
        pid_t child = forks ? fork() : 0;
        if (child == 0) {
            serve(&traced, forks);
        }
        if (child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
            traced.log->ending = TRACE_TIMED_OUT;
        }
    }
    _exit(0);
}
