#include "harness/run/job/runner.h"

#include "harness/base/process/process.h"
#include "harness/base/random.h"
#include "harness/case/circumstances.h"
#include "harness/case/limits.h"
#include "harness/run/job/feedback.h"
#include "harness/run/job/worker_crash.h"

#include <opfuzz/variants.h>
#include <xxhash.h>

enum { DEVICE_POLL_MICROSECONDS = 2000, THREADS_ODDS = 16, RESENT_SIGHTINGS = 8 };

/* Beside its soft timeout, a job allows a call this long for each element. */
static const double seconds_an_element = 5e-7;

struct runner {
    const exchange *link;
    check_settings settings; /* the checker's: its time limit changes from case to case */
    bool uses_device;
    check_settings preloaded_settings;
    checker *preloaded;
    checker *checking;
    feedback *showing;
    op_case c;
    GPtrArray *concurrent; /* with --concurrent, the calls to make beside the next one */
    verdict result;
    job_event event;
};

static bool finish(runner *self, const GError *error) {
    if (error != NULL) {
        event_init(&self->event, EVENT_FAILURE, self->link->run, self->link->job_number, NULL);
        g_strlcpy(self->event.text, error->message, sizeof self->event.text);
        exchange_send(self->link, &self->event);
    }
    self->link->job->has_case = false;
    g_clear_pointer(&self->checking, checker_destroy);
    self->link->job->finished = true;
    return false;
}

/* With every target in this process, the checker itself can be made now. */
static bool preload(runner *self, GError **error) {
    if (!has_external_target(&self->settings)) {
        self->checking = checker_create(&self->settings, &self->link->job->current, error);
        return self->checking != NULL;
    }
    check_settings *sources = &self->preloaded_settings;
    *sources = self->settings;
    sources->target_count = 0;
    for (int i = 0; i < self->settings.target_count; i++) {
        if (self->settings.targets[i].kind == TARGET_SOURCE) {
            sources->targets[sources->target_count++] = self->settings.targets[i];
        }
    }
    self->preloaded = checker_create(sources, NULL, error);
    return self->preloaded != NULL;
}

runner *runner_create(const exchange *link, const edge_counters *live) {
    runner *self = g_new0(runner, 1);
    self->link = link;
    self->settings = link->run->orders.checking[link->job->engine];
    self->uses_device = has_target_kind(&self->settings, TARGET_NPU);
    g_autoptr(GError) error = NULL;
    guint threads = process_own_thread_count();
    self->showing = preload(self, &error) ? feedback_create(link, live, &error) : NULL;
    link->job->load_started_threads = process_own_thread_count() > threads;
    if (self->showing == NULL) {
        finish(self, error);
        g_clear_pointer(&self, g_free);
    }
    return self;
}

bool runner_accept(runner *self, const uint8_t *bytes, size_t size) {
    if (size > WIRE_ENGINE_LIMIT || !wire_recognize(bytes, size)) {
        return false;
    }
    memcpy(self->link->job->input, bytes, size);
    self->link->job->size = size;
    return true;
}

/* Lets go of the device for as long as the supervisor wants it. */
static void take_turn_on_device(runner *self) {
    run_state *run = self->link->run;
    for (self->link->job->device_held = true; run->orders.device_wanted && !run->orders.stop;
         self->link->job->device_held = true) {
        g_clear_pointer(&self->checking, checker_destroy);
        self->link->job->device_held = false;
        g_usleep(DEVICE_POLL_MICROSECONDS);
    }
}

/* A search cannot afford to wait out every hang, so it gives up early and leaves the verdict to a session. */
static void set_time_limit(runner *self) {
    const run_state *run = self->link->run;
    const check_settings *given = &run->orders.checking[self->link->job->engine];
    double soft_timeout = run->orders.soft_timeout[self->c.op->number];
    double allowed = soft_timeout + MAX(soft_timeout, 1) * seconds_an_element * (double)case_work(&self->c);
    self->link->job->short_timeout = allowed < settings_call_limit(given, &self->c);
    /* With no timeout set, Python and NPU targets add allowances of their own. */
    self->settings.timeout = self->link->job->short_timeout ? allowed : given->timeout;
}

/* The input alone decides how it is checked. Waking threads costs more than all the rest of a small case, so the
 * built-in variants that do so are drawn more rarely. */
static void set_request(runner *self) {
    job_state *job = self->link->job;
    job->request = (check_request){.sampled = true, .choice = XXH3_64bits(job->input, job->size)};
    rng random = {job->request.choice};
    const char *variant = NULL;
    do {
        variant = opfuzz_variant_name((int)random_below(&random, opfuzz_variant_count()));
    } while (variant_uses_threads(variant) && !random_one_in(&random, THREADS_ODDS));
    g_strlcpy(job->request.variant, variant, sizeof job->request.variant);
}

/* Met here, these ended an external target's process, which must be started anew. */
static bool ended_external_process(const finding *found) {
    return found->kind == KIND_HANG || found->kind == KIND_CRASH || found->kind == KIND_DEVICE_FAULT ||
           found->kind == KIND_OUT_OF_MEMORY;
}

static void report_finding(runner *self, const finding *found) {
    const exchange *link = self->link;
    if (found->kind == KIND_HANG && link->job->short_timeout) {
        worker_crash_record_slow(link->run, link->job_number, &self->c, &self->event);
        exchange_send(link, &self->event);
        return;
    }
    if (ended_external_process(found)) {
        backoff_charge(&link->job->crashes, &self->c, found->kind == KIND_HANG ? COST_HANG : COST_RESTART);
    }
    /* Later sightings are further chances for a finding whose first case did not repeat. */
    int sighting = count_sighting(link->run, XXH3_64bits(found->key, strlen(found->key)));
    if (sighting <= RESENT_SIGHTINGS && (sighting & (sighting - 1)) == 0) {
        event_init(&self->event, EVENT_FINDING, link->run, link->job_number, &self->c);
        self->event.sighting = sighting;
        self->event.found = *found;
        exchange_send(link, &self->event);
    }
}

static void report(runner *self) {
    const exchange *link = self->link;
    job_state *job = link->job;
    int op = self->c.op->number;
    counts_add_case(&job->totals[op], &job->modes[op], &self->c, &self->result);
    for (int i = 0; i < self->result.finding_count; i++) {
        report_finding(self, &self->result.findings[i]);
    }
    job->has_last_outcome =
        self->result.valid && !checker_target(self->checking, 0)->strict; /* which declines nothing */
    job->last_outcome = self->result.outcome;
    bool novel = feedback_show(self->showing, &self->c, &self->result);
    if (job->imported >= 0) {
        if (novel) {
            link->run->progress.entry_useful[job->imported] = true;
        }
        link->run->progress.entry_ran[job->imported] = true;
    } else if (novel && !case_is_in_place(&self->c)) { /* the corpus also serves runs without --in-place */
        event_init(&self->event, EVENT_NOVEL, link->run, link->job_number, &self->c);
        exchange_send(link, &self->event);
    }
}

static double compile_seconds(const runner *self) {
    double total = 0;
    for (int i = 0; i < self->settings.target_count; i++) {
        total += checker_target(self->checking, i)->compile_seconds;
    }
    return total;
}

static void remember(runner *self, int64_t calls) {
    job_state *job = self->link->job;
    int targets = self->settings.target_count;
    call_history_add(&job->history, (engine_input){job->input, job->size}, (calls + targets - 1) / targets);
    for (int i = 0; i < self->result.finding_count; i++) {
        if (ended_external_process(&self->result.findings[i])) {
            call_history_clear(&job->history);
        }
    }
}

bool runner_check(runner *self) {
    run_state *run = self->link->run;
    job_state *job = self->link->job;
    g_autoptr(GError) error = NULL;
    if (self->uses_device) {
        take_turn_on_device(self);
    }
    if (run->orders.stop || job->runs_left <= 0) {
        return finish(self, NULL);
    }
    if (self->checking == NULL) {
        self->checking = checker_create(&self->settings, &job->current, &error);
    }
    if (self->checking == NULL ||
        !wire_decode(job->input, job->size, run->orders.search.memory_limit, &self->c, &error)) {
        return finish(self, error);
    }
    set_time_limit(self);
    set_request(self);
    job->case_bytes = case_memory(&self->c);
    job->runs_left--;
    job->has_case = true;
    /* One of the threads makes the very same call, so that whatever it sets up on first use is raced for too. */
    if (run->orders.search.concurrent) {
        calls_keep_for_concurrency(&self->concurrent, &self->c);
    }
    self->c.around.concurrent = self->concurrent != NULL ? g_ptr_array_ref(self->concurrent) : NULL;
    int64_t calls_before = job->current.timer.calls;
    double compiled_before = compile_seconds(self);
    gint64 started = g_get_monotonic_time();
    if (!checker_check(self->checking, &self->c, &job->request, &self->result, NULL, &error)) {
        return finish(self, error);
    }
    shape_pool_note(&job->shapes, &self->c, self->result.tally.judged > 0, seconds_since(started),
                    compile_seconds(self) - compiled_before);
    report(self);
    remember(self, job->current.timer.calls - calls_before);
    job->has_case = false;
    return true;
}
