#include "harness/run/job/worker_crash.h"

#include "harness/base/random.h"

#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* A hang uses up more of --runs than one case, or a target that always hangs would run for hours. */
enum { STACK_DEPTH = 24, PAGE_BYTES = 4096, RUNS_FOR_A_HANG = 200, WATCHDOG_WAIT_MICROSECONDS = 100 };

void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

static job_state *own_job;

/* Places within their pages are the same wherever the modules were loaded. */
static void note_site(void) {
    void *frames[STACK_DEPTH];
    int depth = backtrace(frames, STACK_DEPTH);
    uint64_t site = 1;
    for (int i = 0; i < depth; i++) {
        site = random_mix(site + (uintptr_t)frames[i] % PAGE_BYTES);
    }
    own_job->site = site | 1;
}

/* A process that the target forked takes the call with it when it crashes, but is free to exit. */
static void die(void) {
    pid_t worker = own_job->pid;
    if (worker == getpid() || (worker > 0 && own_job->current.timer.deadline != 0)) {
        note_site();
        kill(worker, SIGKILL);
    }
}

static void die_at_exit(void) {
    if (own_job->pid == getpid()) {
        die();
    }
}

void worker_crash_install_handler(job_state *job) {
    void *frame = NULL;
    backtrace(&frame, 1); /* loads the unwinder, which a dying process might fail to do */
    own_job = job;
    job->pid = getpid();
    call_history_clear(&job->history);
    __sanitizer_set_death_callback(die);
    atexit(die_at_exit);
}

void worker_crash_record_slow(run_state *run, int job_number, const op_case *c, job_event *event) {
    job_state *job = &run->jobs[job_number];
    backoff_charge(&job->crashes, c, COST_HANG);
    job->runs_left -= RUNS_FOR_A_HANG;
    event_init(event, EVENT_SLOW, run, job_number, c);
    event->sighting = count_sighting(run, random_mix((uint64_t)event->op + 1));
}

static bool count_death(run_state *run, int job_number, const op_case *c, job_event *event) {
    job_state *job = &run->jobs[job_number];
    watchdog_alarm alarm = job_alarm_raised(run, job_number);
    op_counts *totals = &job->totals[c->op->number];
    if (alarm == ALARM_HANG && job->short_timeout) {
        counts_add_skip(totals, "given up as too slow");
        worker_crash_record_slow(run, job_number, c, event);
        return true;
    }
    totals->cases++;
    totals->failed++;
    bool hung = alarm == ALARM_HANG;
    job->runs_left -= hung ? RUNS_FOR_A_HANG : 0;
    backoff_charge(&job->crashes, c, alarm == ALARM_NONE ? COST_CRASH : COST_HANG);
    event_init(event, EVENT_DEATH, run, job_number, c);
    event->alarm = alarm;
    event->silent = job->site == 0;
    memcpy(&event->current, &job->current, sizeof event->current);
    /* An alarm stops a process at no particular place. */
    uint64_t place = alarm == ALARM_NONE ? job->site : (uint64_t)alarm;
    uint64_t call = ((uint64_t)event->op * CHECK_MAX_TARGETS + (uint64_t)job->current.target) * 2 + job->current.valid;
    event->sighting = count_sighting(run, random_mix(random_mix(place) + call));
    return sighting_is_examined(event->sighting) || (event->silent && event->sighting <= SILENT_DEATHS);
}

bool worker_crash_record(run_state *run, int job_number, job_event *event) {
    job_state *job = &run->jobs[job_number];
    g_auto(op_case) c = {0};
    bool examine = wire_decode(job->input, job->size, INT64_MAX, &c, NULL) && count_death(run, job_number, &c, event);
    job->pid = 0;
    job->current.timer.deadline = 0;
    job->site = 0;
    job->has_case = false;
    job->device_held = false;
    return examine;
}

void worker_crash_report(const exchange *link) {
    if (!link->job->has_case) {
        return;
    }
    while (link->run->orders.alarms[link->job_number].pending) {
        g_usleep(WATCHDOG_WAIT_MICROSECONDS);
    }
    g_autofree job_event *event = g_new(job_event, 1);
    if (worker_crash_record(link->run, link->job_number, event)) {
        /* Standard error is the log, a file in memory. */
        off_t length = lseek(STDERR_FILENO, 0, SEEK_END);
        (void)!pread(STDERR_FILENO, event->text, EVENT_TEXT_SIZE - 1, MAX(length - (EVENT_TEXT_SIZE - 1), 0));
        exchange_send(link, event);
    }
    (void)!ftruncate(STDERR_FILENO, 0);
}
