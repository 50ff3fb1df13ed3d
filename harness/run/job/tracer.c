#include "harness/run/job/tracer.h"

#include "harness/base/process/channel.h"
#include "harness/base/process/process.h"

#include <unistd.h>

enum { MOST_STARTS = 3, POLLS_A_SECOND = 20, BUILD_SECONDS = 120, ANSWER_SECONDS = 5 * TRACE_SECONDS };

struct tracer {
    const run_state *run;
    process *child;
    int channel;
    int starts;
    comparison_log log;
};

tracer *tracer_create(const run_state *run) {
    tracer *self = g_new0(tracer, 1);
    self->run = run;
    return self;
}

static void stop(tracer *self) {
    if (self->child != NULL) {
        g_clear_pointer(&self->child, process_destroy);
        close(self->channel);
    }
}

void tracer_destroy(tracer *self) {
    stop(self);
    g_free(self);
}

static bool ask(tracer *self, const void *question, size_t size, int seconds) {
    channel_result answer = channel_send(self->channel, question, size) ? CHANNEL_TIMEOUT : CHANNEL_CLOSED;
    for (int poll = 0; answer == CHANNEL_TIMEOUT && poll < seconds * POLLS_A_SECOND && !self->run->orders.stop;
         poll++) {
        answer = channel_receive(self->channel, &self->log, sizeof self->log, NULL, 1.0 / POLLS_A_SECOND);
        process_trim_log(self->child);
    }
    if (answer != CHANNEL_OK) {
        stop(self);
    }
    return answer == CHANNEL_OK;
}

/* A build that fails once would fail again. */
static void start(tracer *self) {
    int ends[2];
    self->starts++;
    if (!channel_open(ends, NULL)) {
        return;
    }
    process_plan plan = {
        .argv = (const char *[]){self->run->orders.tracer_path, NULL}, .descriptor_count = 1, .descriptors = {ends[1]}};
    self->child = process_create(&plan, NULL);
    self->channel = ends[0];
    close(ends[1]);
    if (self->child == NULL) {
        close(ends[0]);
    }
    if (self->child == NULL ||
        !ask(self, &self->run->orders.checking[ENGINE_LIBFUZZER], sizeof(check_settings), BUILD_SECONDS)) {
        self->starts = MOST_STARTS;
    }
}

const comparison_log *tracer_trace(void *context, engine_input input) {
    tracer *self = context;
    if (self->child == NULL && self->starts < MOST_STARTS) {
        start(self);
    }
    if (self->child == NULL || !ask(self, input.bytes, input.size, ANSWER_SECONDS)) {
        self->log.made = self->log.count = 0;
        self->log.ending = TRACE_WHOLE;
    }
    self->log.count = CLAMP(self->log.count, 0, MOST_COMPARISONS);
    return &self->log;
}
