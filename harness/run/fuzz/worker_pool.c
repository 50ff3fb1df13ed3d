#include "harness/run/fuzz/worker_pool.h"

#include "harness/base/names.h"
#include "harness/base/random.h"
#include "harness/run/fuzz/corpus.h"
#include "harness/run/fuzz/launcher.h"
#include "harness/run/job/worker_crash.h"

#include <signal.h>
#include <sys/wait.h>

/* Cases that run in isolation after a death, beside the corpus, for each death so far: see isolation.h. */
enum { ISOLATED_RUNS = 100000, LOG_LINES_SHOWN = 20 };

static const double seconds_to_finish = 0.3;
static const double seconds_to_free_a_device = 5;

typedef struct {
    process *engine; /* NULL once the job is over */
    watchdog guard;
    int restarts;
    int idle_deaths; /* with no case in progress */
} job_watch;

struct worker_pool {
    run_context *context;
    run_state *run;
    launcher *starting;
    job_event event;
    job_watch watches[];
};

static void assign_job(worker_pool *self, int number) {
    const fuzz_settings *settings = self->context->settings;
    job_state *job = &self->run->jobs[number];
    int count = self->run->orders.job_count;
    job->engine = number < settings->jobs[ENGINE_LIBFUZZER] ? ENGINE_LIBFUZZER : ENGINE_AFL;
    job->seed = random_mix(random_mix(random_mix(settings->seed) + (uint64_t)settings->shard) + (uint64_t)number);
    job->runs_left = settings->runs > 0 ? settings->runs / count + (number < settings->runs % count) : INT64_MAX;
    job->imported = -1;
}

static bool start_engine(worker_pool *self, int number, GError **error) {
    self->watches[number].engine = launcher_start(self->starting, number, error);
    return self->watches[number].engine != NULL;
}

worker_pool *worker_pool_create(run_context *context, GError **error) {
    run_state *run = context->link->run;
    worker_pool *self = g_malloc0(sizeof(worker_pool) + (size_t)run->orders.job_count * sizeof(job_watch));
    self->context = context;
    self->run = run;
    self->starting = launcher_create(context, error);
    bool started = self->starting != NULL;
    for (int number = 0; started && number < run->orders.job_count; number++) {
        assign_job(self, number);
        started = start_engine(self, number, error);
    }
    if (!started) {
        g_clear_pointer(&self, worker_pool_destroy);
    }
    return self;
}

/* Asked to, afl-fuzz ends and reaps its own children. */
static void end_engine(worker_pool *self, int number) {
    process *engine = self->watches[number].engine;
    if (engine != NULL && self->run->jobs[number].engine == ENGINE_AFL) {
        process_signal(engine, SIGTERM);
        process_wait(engine, seconds_to_finish);
    }
    g_clear_pointer(&self->watches[number].engine, process_destroy);
    self->run->jobs[number].device_held = false;
}

void worker_pool_destroy(worker_pool *self) {
    for (int number = 0; number < self->run->orders.job_count; number++) {
        end_engine(self, number);
    }
    g_clear_pointer(&self->starting, launcher_destroy);
    g_free(self);
}

static bool handle_event(worker_pool *self, GError **error) {
    job_event *event = &self->event;
    if (event->kind == EVENT_FAILURE) {
        return fail(error, STATUS_CANNOT_RUN, "%s", event->text);
    }
    if (event->kind == EVENT_NOVEL) {
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->context->lock);
        return corpus_add(self->context, event, error);
    }
    for (int number = 0; number < self->run->orders.job_count; number++) {
        event->cases += number != event->job ? job_cases(&self->run->jobs[number]) : 0;
    }
    g_async_queue_push(self->context->unconfirmed, event_keep(event, self->run));
    return true;
}

/* Those that come within `seconds`, or with 0 all that wait. */
static bool take_events(worker_pool *self, double seconds, GError **error) {
    double end = context_seconds(self->context) + seconds;
    for (double left = seconds; exchange_receive(self->context->link, &self->event, left);) {
        if (!handle_event(self, error)) {
            return false;
        }
        left = MAX(end - context_seconds(self->context), 0);
        if (left == 0 && seconds > 0) {
            break;
        }
    }
    return true;
}

/* Without the colours that afl-fuzz always prints. */
static char *last_lines(char *log) {
    const char *start = g_strchomp(log) + strlen(log);
    for (int lines = 0; start > log && lines < LOG_LINES_SHOWN; start--) {
        lines += start[-1] == '\n';
    }
    return g_strchug(replace_matches(start, "\\e(\\[[0-9;?]*[a-zA-Z]|\\)B)|\\x0f", G_REGEX_RAW, ""));
}

static bool explain_death(worker_pool *self, int number, GError **error) {
    job_watch *dead = &self->watches[number];
    job_state *job = &self->run->jobs[number];
    int status = process_status(dead->engine);
    g_autofree char *log = process_read_log(dead->engine);
    if (job->has_case) {
        bool examine = worker_crash_record(self->run, number, &self->event);
        size_t length = strlen(log);
        g_strlcpy(self->event.text, log + length - MIN(length, EVENT_TEXT_SIZE - 1), EVENT_TEXT_SIZE);
        return !examine || handle_event(self, error);
    }
    /* An alarm may arrive just after the call that it was meant for. */
    bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && job->site == 0;
    bool excused = job_alarm_raised(self->run, number) != ALARM_NONE || (killed && ++dead->idle_deaths < SILENT_DEATHS);
    g_autofree char *how = job->site != 0 ? g_strdup("crashed") : process_describe_status(status);
    job->site = 0;
    g_autofree char *said = last_lines(log);
    return excused || fail(error, STATUS_CANNOT_RUN, "the %s engine %s outside any target's call:\n%s",
                           engine_name(job->engine), how, said);
}

/* Its last events come first, so that the next engine starts from the same corpus in every run. */
static bool replace_engine(worker_pool *self, int number, GError **error) {
    job_state *job = &self->run->jobs[number];
    if (!take_events(self, 0, error) || !explain_death(self, number, error)) {
        return false;
    }
    end_engine(self, number);
    job->pid = 0;
    job->seed = random_mix(job->seed);
    job->isolated_runs = self->run->orders.corpus.count + (int64_t)ISOLATED_RUNS * ++self->watches[number].restarts;
    return self->run->orders.stop || start_engine(self, number, error);
}

static void raise_alarm(worker_pool *self, int number, pid_t pid, watchdog_alarm kind) {
    self->run->orders.alarms[number].kind = kind;
    self->run->orders.alarms[number].pid = pid;
}

static void watch_call(worker_pool *self, int number) {
    const job_state *job = &self->run->jobs[number];
    pid_t pid = job->pid;
    if (pid > 0) {
        self->run->orders.alarms[number].pending = true;
        raise_alarm(self, number, pid,
                    watchdog_check(&self->watches[number].guard, pid, &job->current.timer,
                                   worker_memory_bound(job->case_bytes)));
        self->run->orders.alarms[number].pending = false;
    }
}

static bool check_job(worker_pool *self, int number, GError **error) {
    process *engine = self->watches[number].engine;
    bool ended = process_wait(engine, 0);
    if (self->run->jobs[number].finished) {
        process_wait(engine, self->run->jobs[number].engine == ENGINE_AFL ? 0 : seconds_to_finish);
        end_engine(self, number);
        return take_events(self, 0, error);
    }
    if (ended) {
        return replace_engine(self, number, error);
    }
    watch_call(self, number);
    process_trim_log(engine);
    return true;
}

bool worker_pool_poll(worker_pool *self, GError **error) {
    bool well = take_events(self, STOPWATCH_TICK, error);
    for (int number = 0; well && number < self->run->orders.job_count; number++) {
        well = self->watches[number].engine == NULL || check_job(self, number, error);
    }
    return well;
}

bool worker_pool_is_finished(const worker_pool *self) {
    bool finished = true;
    for (int number = 0; number < self->run->orders.job_count; number++) {
        finished = finished && self->watches[number].engine == NULL;
    }
    return finished;
}

/* A run that spent most of its time in one call must not pass on the little that came before. */
static bool end_job(worker_pool *self, int number, GError **error) {
    const watchdog *guard = &self->watches[number].guard;
    job_state *job = &self->run->jobs[number];
    bool stuck = job->has_case && watchdog_is_timing(guard, &job->current.timer) &&
                 context_seconds_left(self->context) <= 0 &&
                 guard->watch.counted > self->context->settings->seconds / 2;
    end_engine(self, number);
    if (!stuck || !job->has_case) {
        return true;
    }
    raise_alarm(self, number, job->pid, ALARM_HANG);
    job->short_timeout = true;
    return !worker_crash_record(self->run, number, &self->event) || handle_event(self, error);
}

bool worker_pool_stop(worker_pool *self, GError **error) {
    bool on_device = has_target_kind(&self->run->orders.checking[0], TARGET_NPU);
    double end = context_seconds(self->context) + (on_device ? seconds_to_free_a_device : seconds_to_finish);
    self->run->orders.stop = true;
    while (!worker_pool_is_finished(self) && context_seconds(self->context) < end) {
        if (!worker_pool_poll(self, error)) {
            return false;
        }
    }
    for (int number = 0; number < self->run->orders.job_count; number++) {
        if (!end_job(self, number, error)) {
            return false;
        }
    }
    return take_events(self, 0, error);
}
