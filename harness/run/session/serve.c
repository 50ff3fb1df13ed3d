#include "harness/run/session/serve.h"

#include "harness/base/process/channel.h"
#include "harness/run/session/protocol.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    check_settings settings;
    shared_block current;
    shared_block elements;
    checker *checking;
    worker_request asked;
    worker_reply reply;
} server;

void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

static struct {
    pid_t id;
    const call_status *current;
} worker;

/* A process that the target forked takes the call with it when it crashes. Its report is in our log. */
static void end_call_with_child(void) {
    if (getpid() != worker.id && worker.current->timer.deadline != 0) {
        kill(worker.id, SIGKILL);
    }
}

/* If the machine runs out of memory, the worker is the one to lose. */
static void raise_oom_score(void) {
    g_file_set_contents_full("/proc/self/oom_score_adj", "1000", -1, G_FILE_SET_CONTENTS_NONE, 0, NULL);
}

static bool start(server *self, GError **error) {
    if (!shared_block_attach(&self->current, WORKER_CALL_STATUS, error) ||
        !shared_block_attach(&self->elements, WORKER_ELEMENTS, error)) {
        return false;
    }
    worker.id = getpid();
    worker.current = self->current.bytes;
    __sanitizer_set_death_callback(end_call_with_child);
    self->checking = checker_create(&self->settings, self->current.bytes, error);
    if (self->checking != NULL) {
        summarize_targets(self->checking, self->settings.target_count, self->reply.targets);
    }
    return self->checking != NULL;
}

static bool check(server *self, GError **error) {
    worker_request *asked = &self->asked;
    op_case *c = &asked->outline;
    if (!shared_block_reserve(&self->elements, asked->concurrent.end, error)) {
        return false;
    }
    c->op = op_at(asked->op_index);
    for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
        c->operands[slot].elements = shared_tensors_view(&asked->elements, slot, &self->elements);
    }
    g_autoptr(GPtrArray) earlier = shared_calls_unpack(&asked->earlier, &self->elements);
    g_autoptr(GPtrArray) concurrent = shared_calls_unpack(&asked->concurrent, &self->elements);
    c->around.earlier = earlier;
    c->around.concurrent = concurrent;
    self->settings.timeout = asked->timeout;
    g_auto(op_case) record = {0};
    if (!checker_check(self->checking, c, &asked->request, &self->reply.result, asked->record ? &record : NULL,
                       error)) {
        return false;
    }
    return !asked->record || shared_tensors_pack(&self->reply.recordings, &record, c->op->input_count,
                                                 c->op->operand_count, &self->elements, 0, error);
}

static bool answer(server *self, bool (*step)(server *, GError **)) {
    worker_reply *reply = &self->reply;
    g_autoptr(GError) error = NULL;
    verdict_clear(&reply->result);
    reply->status = step(self, &error) ? STATUS_CLEAN : error_status(error);
    g_strlcpy(reply->error, error != NULL ? error->message : "", sizeof reply->error);
    size_t size = offsetof(worker_reply, result.findings) + (size_t)reply->result.finding_count * sizeof(finding);
    return channel_send(WORKER_CHANNEL, reply, size);
}

static bool receive(void *message, size_t size) {
    size_t got = 0;
    return channel_receive(WORKER_CHANNEL, message, size, &got, CHANNEL_FOREVER) == CHANNEL_OK && got == size;
}

int session_serve(void) {
    g_autofree server *self = g_new0(server, 1);
    if (fcntl(WORKER_CHANNEL, F_SETFD, FD_CLOEXEC) != 0 || !receive(&self->settings, sizeof self->settings)) {
        return STATUS_CANNOT_RUN;
    }
    (void)setvbuf(stdout, NULL, _IONBF, 0); /* a target's last words must reach the log */
    raise_oom_score();
    if (!answer(self, start) || self->checking == NULL) {
        return STATUS_CANNOT_RUN;
    }
    while (receive(&self->asked, sizeof self->asked) && answer(self, check)) {
    }
    checker_destroy(self->checking);
    shared_block_release(&self->elements);
    shared_block_release(&self->current);
    return STATUS_CLEAN;
}
