#include "harness/run/job/tracer.h"

#include "harness/base/process/supervised.h"

enum { MOST_STARTS = 3, BUILD_SECONDS = 120, ANSWER_SECONDS = 5 * TRACE_SECONDS };

struct tracer {
    const run_state *run;
    supervised worker;
    int starts;
    comparison_log log;
};

tracer *tracer_create(const run_state *run) {
    tracer *self = g_new0(tracer, 1);
    self->run = run;
    self->worker.stop.flag = &run->orders.stop;
    return self;
}

void tracer_destroy(tracer *self) {
    supervised_stop(&self->worker, 0);
    g_free(self);
}

static bool ask(tracer *self, const void *question, size_t size, int seconds) {
    channel_send(self->worker.channel, question, size); /* a worker that has gone shows in the wait */
    if (supervised_await(&self->worker, &self->log, sizeof self->log, NULL, seconds) != CHILD_ANSWERED) {
        supervised_stop(&self->worker, 0);
        return false;
    }
    process_trim_log(self->worker.child);
    return true;
}

/* A build that fails once would fail again. */
static void start(tracer *self) {
    process_plan plan = {.argv = (const char *[]){self->run->orders.tracer_path, NULL}};
    bool started = supervised_start(&self->worker, plan, NULL) &&
                   ask(self, &self->run->orders.checking[ENGINE_LIBFUZZER], sizeof(check_settings), BUILD_SECONDS);
    self->starts = started ? self->starts + 1 : MOST_STARTS;
}

const comparison_log *tracer_trace(void *context, engine_input input) {
    tracer *self = context;
    if (self->worker.child == NULL && self->starts < MOST_STARTS) {
        start(self);
    }
    if (self->worker.child == NULL || !ask(self, input.bytes, input.size, ANSWER_SECONDS)) {
        self->log.made = self->log.count = 0;
        self->log.ending = TRACE_WHOLE;
    }
    self->log.count = CLAMP(self->log.count, 0, MOST_COMPARISONS);
    return &self->log;
}
