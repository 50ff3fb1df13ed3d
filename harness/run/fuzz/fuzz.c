#include "harness/run/fuzz/fuzz.h"

#include "harness/run/fuzz/confirm.h"
#include "harness/run/fuzz/corpus.h"
#include "harness/run/fuzz/giants.h"
#include "harness/run/fuzz/summary.h"
#include "harness/run/fuzz/worker_pool.h"

/* So that a job stays under 1 GiB. Only giant cases are larger. */
static const int64_t job_memory_limit = INT64_C(512) << 20;
static const double progress_seconds = 0.2;
enum { POLL_MICROSECONDS = 5000 };

/* The session's work takes seconds at a time, so the jobs are watched from a second thread. */
typedef struct {
    run_context *context;
    worker_pool *jobs;
    GError *error;
    atomic_bool jobs_ended;
    atomic_bool run_ended;
} job_thread;

static void poll_jobs(job_thread *self) {
    run_context *context = self->context;
    bool over = context->called_off || context_interrupted(context) || context_seconds_left(context) <= 0 ||
                worker_pool_is_finished(self->jobs);
    bool well = over ? worker_pool_stop(self->jobs, &self->error) : worker_pool_poll(self->jobs, &self->error);
    if (!well) {
        context->called_off = true;
    }
    if (over || !well) {
        g_clear_pointer(&self->jobs, worker_pool_destroy);
        self->jobs_ended = true;
    }
}

static void show_progress(run_context *context) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    summary_refresh(context);
    if (context->observer->progress != NULL) {
        context->observer->progress(context->observer->context, context->summary);
    }
}

static void *watch_jobs(void *data) {
    job_thread *self = data;
    for (double shown = 0; !self->run_ended || self->jobs != NULL;) {
        if (self->jobs != NULL) {
            poll_jobs(self);
        } else {
            g_usleep(POLL_MICROSECONDS);
        }
        if (context_seconds(self->context) > shown + progress_seconds) {
            shown = context_seconds(self->context);
            show_progress(self->context);
        }
    }
    return NULL;
}

static void take_device(const run_context *context) {
    run_state *run = context->link->run;
    if (has_target_kind(&run->orders.checking[0], TARGET_NPU)) {
        run->orders.device_wanted = true;
        while (run->jobs[0].device_held) {
            g_usleep(POLL_MICROSECONDS);
        }
    }
}

static void release_device(const run_context *context) {
    if (context->link->run->orders.device_wanted) {
        session_suspend(context->checking);
        context->link->run->orders.device_wanted = false;
    }
}

/* Slow cases take seconds to examine, so they come last. */
static int compare_urgency(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused) {
    const job_event *first = a;
    const job_event *second = b;
    int slowness = (first->kind == EVENT_SLOW) - (second->kind == EVENT_SLOW);
    return slowness != 0 ? slowness : (first->time > second->time) - (first->time < second->time);
}

static job_event *next_unconfirmed(const finding_list *findings) {
    run_context *context = findings->context;
    bool wanted = !context->settings->stop_on_finding || fuzz_summary_new_findings(context->summary) == 0;
    g_async_queue_sort(context->unconfirmed, compare_urgency, NULL);
    job_event *event = NULL;
    while ((event = g_async_queue_try_pop(context->unconfirmed)) != NULL &&
           !(wanted && confirm_is_needed(findings, event))) {
        event_destroy(event);
    }
    return event;
}

/* To save a finding is more urgent than to shrink one, and that more than a giant case. */
static bool handle_findings(finding_list *findings, const job_thread *watching, GError **error) {
    run_context *context = findings->context;
    g_autoptr(GArray) giants = giants_plan(context->settings);
    bool well = true;
    for (guint giant = 0; well;) {
        bool jobs_ended = watching->jobs_ended;
        g_autoptr(job_event) unconfirmed_event = next_unconfirmed(findings);
        if (unconfirmed_event == NULL && findings->unshrunk.length == 0 && giant == giants->len) {
            if (jobs_ended) {
                break;
            }
            release_device(context);
            g_usleep(POLL_MICROSECONDS);
            continue;
        }
        take_device(context);
        if (unconfirmed_event != NULL) {
            well = confirm_event(findings, unconfirmed_event, error);
        } else if (findings->unshrunk.length > 0) {
            finding_list_shrink_next(findings);
        } else {
            well = giants_run(findings, giants, giant++, error);
        }
    }
    return well;
}

static bool supervise(run_context *context, GError **error) {
    job_thread watching = {.context = context, .jobs = worker_pool_create(context, error)};
    if (watching.jobs == NULL) {
        return false;
    }
    context->summary->started = true;
    if (context->settings->clock_after_builds) {
        context->start = g_get_monotonic_time();
    }
    finding_list findings = {.context = context};
    GThread *thread = g_thread_new("jobs", watch_jobs, &watching);
    bool handled = handle_findings(&findings, &watching, error);
    context->called_off = true;
    watching.run_ended = true;
    g_thread_join(thread);
    finding_list_release(&findings);
    summary_complete(context);
    if (context->settings->prune || corpus_is_crowded(&context->link->run->orders.corpus)) {
        corpus_prune(context);
    }
    bool watched = watching.error == NULL;
    if (!watched) {
        g_propagate_error(handled ? error : NULL, watching.error);
    }
    return handled && watched;
}

static void share_settings(const run_context *context) {
    run_state *run = context->link->run;
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        run->orders.checking[engine] = *session_settings(context->checking);
    }
    run->orders.search = context->settings->search;
    run->orders.search.memory_limit = MIN(run->orders.search.memory_limit, job_memory_limit);
    run->orders.prune = context->settings->prune;
    confirm_set_soft_timeouts(run);
}

static bool check_jobs(const session *checking, const fuzz_settings *settings, GError **error) {
    for (engine_kind engine = 0; engine < ENGINE_COUNT; engine++) {
        if (settings->jobs[engine] > 0 && !engine_available(engine, error)) {
            return false;
        }
    }
    return settings->jobs[ENGINE_LIBFUZZER] + settings->jobs[ENGINE_AFL] <= 1 ||
           !has_target_kind(session_settings(checking), TARGET_NPU) ||
           fail(error, STATUS_BAD_INPUT,
                "an NPU takes one job at a time; for several devices, start one run for each, with --device and "
                "--shard");
}

bool fuzz_run(session *checking, const fuzz_settings *settings, const fuzz_observer *observer, fuzz_summary *summary,
              GError **error) {
    static const fuzz_observer silent = {0};
    g_autoptr(exchange) link =
        check_jobs(checking, settings, error)
            ? exchange_create(settings->jobs[ENGINE_LIBFUZZER] + settings->jobs[ENGINE_AFL], error)
            : NULL;
    if (link == NULL) {
        return false;
    }
    g_autoptr(GAsyncQueue) unconfirmed = g_async_queue_new_full((GDestroyNotify)event_destroy);
    run_context context = {
        .settings = settings,
        .observer = observer != NULL ? observer : &silent,
        .checking = checking,
        .outer = session_cutoff(checking),
        .link = link,
        .start = g_get_monotonic_time(),
        .unconfirmed = unconfirmed,
        .summary = summary,
    };
    g_mutex_init(&context.lock);
    share_settings(&context);
    if (has_target_kind(session_settings(checking), TARGET_NPU)) {
        session_suspend(checking);
    }
    bool ran = corpus_load(&context, error) && supervise(&context, error);
    g_mutex_clear(&context.lock);
    return ran;
}
