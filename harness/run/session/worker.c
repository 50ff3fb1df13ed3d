#include "harness/run/session/worker.h"

#include "harness/case/circumstances.h"
#include "harness/case/limits.h"
#include "harness/run/session/crash_finding.h"
#include "harness/run/session/environment.h"

#include <signal.h>
#include <sys/wait.h>

static const double start_seconds = 300; /* importing PyTorch from a network disk can take minutes */
static const double end_seconds = 10;
enum { KEPT_ELEMENT_BYTES = 1 << 20, SCRATCH_BYTES_AN_ELEMENT = 8 };

struct session_worker {
    const check_settings *settings;
    symbolizer *symbols;
    supervised worker; /* the fields below belong to its process */
    shared_block current;
    shared_block elements;
    int64_t answered;
    worker_reply reply;
};

session_worker *session_worker_create(const check_settings *settings) {
    session_worker *self = g_new0(session_worker, 1);
    self->settings = settings;
    self->symbols = symbolizer_create();
    return self;
}

void session_worker_stop(session_worker *self) {
    supervised_stop(&self->worker, end_seconds);
    shared_block_release(&self->current);
    shared_block_release(&self->elements);
    self->answered = 0;
}

void session_worker_destroy(session_worker *self) {
    session_worker_stop(self);
    symbolizer_destroy(self->symbols);
    g_free(self);
}

void session_worker_set_cutoff(session_worker *self, cutoff stop) {
    self->worker.stop = stop;
}

static bool spawn(session_worker *self, GError **error) {
    if (!shared_block_open(&self->current, sizeof(call_status), error) ||
        !shared_block_open(&self->elements, KEPT_ELEMENT_BYTES, error)) {
        return false;
    }
    g_autofree char *program = worker_program(self->settings);
    g_auto(GStrv) environment = worker_environment();
    self->worker.timer = &((const call_status *)self->current.bytes)->timer;
    self->worker.memory_bound = 0;
    process_plan plan = {(const char *const[]){program, "serve", NULL},
                         (const char *const *)environment,
                         2,
                         {self->current.descriptor, self->elements.descriptor}};
    return supervised_start(&self->worker, plan, error);
}

/* Sends a message and waits for the reply, or else leaves the worker dead. Returns false if it was cut off. */
static bool send_and_await(session_worker *self, const void *message, size_t size, double seconds, bool *died,
                           GError **error) {
    channel_send(self->worker.channel, message, size); /* a worker that has gone shows in the wait */
    child_result result = supervised_await(&self->worker, &self->reply, sizeof self->reply, NULL, seconds);
    *died = result == CHILD_DIED;
    return result != CHILD_CUT_OFF || fail(error, STATUS_CANNOT_RUN, "the check was interrupted");
}

static bool check_reply(const worker_reply *reply, GError **error) {
    return reply->status == STATUS_CLEAN || fail(error, reply->status, "%s", reply->error);
}

static char *annotated_log(session_worker *self, GError **error) {
    g_autofree char *log = process_read_log(self->worker.child);
    return symbolizer_annotate(self->symbols, log, error);
}

static bool load_targets(session_worker *self, GError **error) {
    bool died = false;
    if (!send_and_await(self, self->settings, sizeof *self->settings, start_seconds, &died, error)) {
        return false;
    }
    if (!died) {
        process_clear_log(self->worker.child);
        return check_reply(&self->reply, error);
    }
    g_autofree char *how = supervised_describe_end(&self->worker);
    g_autofree char *log = annotated_log(self, error);
    return log != NULL && fail(error, STATUS_CANNOT_RUN, "the worker %s while it loaded the targets%s%s", how,
                               log[0] != '\0' ? ":\n" : "", g_strchomp(log));
}

bool session_worker_start(session_worker *self, target_summary *summaries, GError **error) {
    if (!spawn(self, error) || !load_targets(self, error)) {
        session_worker_stop(self);
        return false;
    }
    if (summaries != NULL) {
        memcpy(summaries, self->reply.targets, sizeof self->reply.targets);
    }
    return true;
}

static int64_t memory_of_largest(const GPtrArray *calls) {
    g_auto(op_case) c = {0};
    int64_t most = 0;
    for (guint i = 0; i < calls_count(calls); i++) {
        calls_get(calls, i, &c);
        most = MAX(most, case_memory(&c));
    }
    return most;
}

static bool ask(session_worker *self, const op_case *c, const check_request *request, bool record, bool *died,
                GError **error) {
    worker_request asked = {.op_index = c->op->number,
                            .outline = *c,
                            .request = *request,
                            .timeout = self->settings->timeout,
                            .record = record};
    int slots = has_target_kind(self->settings, TARGET_RECORDED) ? c->op->operand_count : c->op->input_count;
    if ((self->worker.child == NULL && !session_worker_start(self, NULL, error)) ||
        !shared_tensors_pack(&asked.elements, c, 0, slots, &self->elements, 0, error) ||
        !shared_calls_pack(&asked.earlier, c->around.earlier, &self->elements, asked.elements.end, error) ||
        !shared_calls_pack(&asked.concurrent, c->around.concurrent, &self->elements, asked.earlier.end, error)) {
        return false;
    }
    int64_t needed = case_memory(c) + memory_of_largest(c->around.earlier) + memory_of_largest(c->around.concurrent) +
                     SCRATCH_BYTES_AN_ELEMENT * MIN(case_work(c), CASE_MAX_ELEMENTS);
    self->worker.memory_bound = worker_memory_bound(needed);
    if (!send_and_await(self, &asked, sizeof asked, INFINITY, died, error)) {
        session_worker_stop(self);
        return false;
    }
    return true;
}

/* Whether the death may not be this case's doing: earlier cases used up the memory, someone else killed the worker,
 * or an alarm came just as the call returned. */
static bool deserves_second_try(const session_worker *self) {
    const call_status *current = self->current.bytes;
    int status = process_status(self->worker.child);
    if (self->worker.guard.alarm != ALARM_NONE) {
        return !watchdog_is_timing(&self->worker.guard, &current->timer) ||
               (self->worker.guard.alarm == ALARM_MEMORY && self->answered > 0);
    }
    return WIFSIGNALED(status) && WTERMSIG(status) != SIGABRT;
}

static bool take_death(session_worker *self, const op_case *c, verdict *result, GString *log, GError **error) {
    g_autofree char *words = annotated_log(self, error);
    death event = {process_status(self->worker.child), self->worker.guard.alarm, words, self->current.bytes};
    finding found;
    int position = event.current->earlier_call;
    g_auto(op_case) earlier = {0};
    if (position > 0) {
        calls_get(c->around.earlier, (guint)position - 1, &earlier);
    }
    bool blamed = words != NULL && crash_explain(&event, self->settings, position > 0 ? &earlier : c, &found, error);
    if (blamed && position > 0) {
        g_autofree char *message = g_strdup_printf("in earlier call %d: %s", position, found.message);
        g_strlcpy(found.message, message, sizeof found.message);
        found.slot = -1; /* it was a slot of that call */
    }
    if (blamed) {
        g_string_append(log, words);
        verdict_clear(result);
        result->valid = event.current->valid;
        result->fatal_earlier_call = position;
        result->fatal_targets = UINT32_C(1) << found.target;
        verdict_add(result, &found);
    }
    session_worker_stop(self);
    return blamed;
}

static bool take_recordings(session_worker *self, const op_case *c, op_case *record, GError **error) {
    if (!shared_block_reserve(&self->elements, self->reply.recordings.end, error)) {
        return false;
    }
    op_case view = *c;
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        view.operands[slot].elements = shared_tensors_view(&self->reply.recordings, slot, &self->elements);
    }
    case_copy(record, &view);
    return true;
}

static bool take_reply(session_worker *self, const op_case *c, verdict *result, op_case *record, GString *log,
                       GError **error) {
    g_autofree char *printed = process_read_log(self->worker.child);
    g_string_append(log, printed);
    process_clear_log(self->worker.child);
    bool taken = check_reply(&self->reply, error) && (record == NULL || take_recordings(self, c, record, error));
    *result = self->reply.result;
    self->answered++;
    shared_block_discard(&self->elements, KEPT_ELEMENT_BYTES);
    /* What leaks little by little must not add up to a finding of another kind. */
    if (!taken || watchdog_memory_held(self->worker.watched) > worker_memory_bound(0) / 2) {
        session_worker_stop(self);
    }
    return taken;
}

bool session_worker_check(session_worker *self, const op_case *c, const check_request *request, verdict *result,
                          op_case *record, GString *log, bool *died, GError **error) {
    if (!ask(self, c, request, record != NULL, died, error)) {
        return false;
    }
    /* What the target does on a case of our own making must not hide what it did on this one. */
    check_request again = *request;
    again.no_experiments = *died && ((const call_status *)self->current.bytes)->experimenting;
    if (*died && (again.no_experiments || deserves_second_try(self))) {
        session_worker_stop(self);
        if (!ask(self, c, &again, record != NULL, died, error)) {
            return false;
        }
    }
    return *died ? take_death(self, c, result, log, error) : take_reply(self, c, result, record, log, error);
}
