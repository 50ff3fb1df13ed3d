/* The target that afl-fuzz runs: persistent, with a deferred fork and its input in shared memory. */
#include "harness/ops/ops.h"
#include "harness/run/job/runner.h"
#include "harness/run/job/worker_crash.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <unistd.h>

/* AFL++'s runtime. Its compiler would declare these, but would also instrument this file. */
extern uint8_t *__afl_area_ptr;
extern uint32_t __afl_final_loc;
extern uint8_t *__afl_fuzz_ptr;
extern uint32_t *__afl_fuzz_len;
int __afl_sharedmem_fuzzing = 1;
void __afl_manual_init(void);
int __afl_persistent_loop(unsigned rounds);
void __sanitizer_cov_trace_pc_guard_init(uint32_t *begin, uint32_t *end);

/* afl-fuzz searches the program's file for these. */
const char *const afl_signatures[] = {"##SIG_AFL_PERSISTENT##", "##SIG_AFL_DEFER_FORKSRV##"};

static uint32_t feature_slots[FEATURE_COUNT];

/* The map holds the kernels' edges, then the features, then the plug-ins' edges. It moves as it grows. */
static void locate_counters(edge_counters *live) {
    uint32_t past_features = feature_slots[0] + FEATURE_COUNT;
    live->features = __afl_area_ptr + feature_slots[0];
    edge_counters_add(live, __afl_area_ptr + 1, feature_slots[0] - 1);
    edge_counters_add(live, __afl_area_ptr + past_features, __afl_final_loc + 1 - past_features);
}

/* System V memory would outlive an afl-fuzz that is killed. Marked like this, it goes with its last user. */
static void mark_memory_for_removal(const char *variable) {
    const char *id = g_getenv(variable);
    if (id != NULL) {
        shmctl((int)g_ascii_strtoll(id, NULL, 10), IPC_RMID, NULL);
    }
}

/* afl-fuzz runs each new entry several times over. Such repeats get the first run's counters, and are not counted. */
static bool check_input(const exchange *link, runner *running, const edge_counters *live) {
    job_state *job = link->job;
    size_t size = *__afl_fuzz_len;
    if (size == job->size && memcmp(job->input, __afl_fuzz_ptr, size) == 0 && job->runs_left > 0 &&
        !link->run->orders.stop) {
        edge_counters_restore(live, &job->reached);
        return true;
    }
    if (!runner_accept(running, __afl_fuzz_ptr, size)) {
        return true;
    }
    bool going_on = runner_check(running);
    edge_counters_save(live, &job->reached);
    return going_on;
}

int main(void) {
    static edge_counters live;
    ops_register_in_worker();
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* afl-fuzz put us in a session of our own */
    __sanitizer_cov_trace_pc_guard_init(feature_slots, feature_slots + FEATURE_COUNT);
    if (feature_slots[FEATURE_COUNT - 1] != feature_slots[0] + FEATURE_COUNT - 1) {
        g_printerr("this version of AFL++ does not number its counters in order\n");
        return STATUS_CANNOT_RUN;
    }
    const exchange *link = exchange_attach(NULL);
    runner *running = link != NULL ? runner_create(link, &live) : NULL;
    if (running == NULL) {
        return STATUS_CANNOT_RUN;
    }
    mark_memory_for_removal("__AFL_SHM_ID");
    mark_memory_for_removal("__AFL_SHM_FUZZ_ID");
    __afl_manual_init();

    /* From here on this is a fork, and a new one follows each death. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    locate_counters(&live);
    worker_crash_report(link);
    worker_crash_install_handler(link->job);
    while (__afl_persistent_loop(UINT32_MAX) && check_input(link, running, &live)) {
    }
    while (link->job->finished) {
        pause();
    }
    _exit(0);
}
