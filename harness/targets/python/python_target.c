#include "harness/targets/python/python_target.h"

#include "harness/base/installation.h"
#include "harness/case/limits.h"
#include "harness/case/memory/view.h"
#include "harness/case/prototype.h"
#include "harness/targets/external/peer.h"
#include "harness/targets/python/question.h"

/* MEMORY_COPIES counts ours, the shared one, and the model's temporaries. */
enum { ANSWER_CAPACITY = 1 << 16, MEMORY_COPIES = 4 };

static const double start_seconds = 300;
static const double exit_seconds = 2;
/* On top of the usual limit, because a sound model may loop over the elements in Python. */
static const double seconds_an_element = 5e-5;
/* What an interpreter may hold beside the tensors, with its frameworks loaded. */
static const int64_t interpreter_bytes = INT64_C(4) << 30;

typedef struct {
    target base;
    const check_settings *settings;
    const target_spec *spec;
    const char *device;
    supervised interpreter;
    mirror copies;
    json_t *greeting; /* the worker's first message: the functions that the model has, and what each takes */
    GString *question;
    char answer[ANSWER_CAPACITY];
} python_target;

static GStrv interpreter_environment(void) {
    static const char *const thread_counts[] = {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"};
    GStrv environment = g_get_environ();
    const char *chosen = g_getenv(thread_counts[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(thread_counts); i++) {
        environment = g_environ_setenv(environment, thread_counts[i], chosen != NULL ? chosen : "1", FALSE);
    }
    return environment;
}

static bool start(python_target *self, GError **error) {
    bool is_forked = g_getenv("OPFUZZ_FORK_SERVER") != NULL; /* of.check holds the function */
    g_autofree char *worker = installation_path(is_forked ? "share/opfuzz/python/opfuzz_hand_over.py"
                                                          : "share/opfuzz/python/opfuzz_worker.py");
    g_autofree char *torch_model = installation_path("share/opfuzz/python/opfuzz_torch.py");
    g_autofree char *operators = parameters_describe();
    const char *model = self->spec->kind == TARGET_TORCH ? torch_model : self->spec->path;
    const char *argv[] = {self->settings->python, "-B", "-u", worker, model, self->device, operators, NULL};
    g_auto(GStrv) environment = interpreter_environment();
    g_autofree char *who = g_strdup_printf("--target %s: %s", self->spec->name, self->settings->python);
    g_autoptr(GError) cause = NULL;
    if (!supervised_start(&self->interpreter,
                          (process_plan){argv, (const char *const *)environment, 1, {self->copies.block.descriptor}},
                          &cause)) {
        return fail(error, STATUS_CANNOT_RUN, "%s cannot be run (%s); --python names another interpreter", who,
                    cause->message);
    }
    size_t size = 0;
    child_result result = supervised_await(&self->interpreter, self->answer, sizeof self->answer, &size, start_seconds);
    if (result != CHILD_ANSWERED) {
        return peer_fail(&self->interpreter, who, error);
    }
    json_decref(self->greeting);
    self->greeting = json_loadb(self->answer, size, 0, NULL);
    if (is_forked) {
        supervised_watch_instead(&self->interpreter, (pid_t)json_member_integer(self->greeting, "process"));
    }
    return self->greeting != NULL || fail(error, STATUS_CANNOT_RUN, "%s did not answer as the worker does", who);
}

static const json_t *find_function(const python_target *self, const op_descriptor *op) {
    return json_object_get(json_object_get(self->greeting, "functions"), op->snake_name);
}

static mirror_mode mode_for(const operand *tensor) {
    return operand_is_sparse(tensor) ? MIRROR_ELEMENTS : MIRROR_WHOLE;
}

static bool send_tensors(python_target *self, const target_request *request, GError **error) {
    const op_case *c = request->source;
    bool sent = true;
    for (int slot = 0; sent && slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (slot >= c->op->input_count) {
            sent = mirror_reserve(&self->copies, slot, operand_count(tensor) * dtype_size(tensor->dtype), error);
        } else if (!tensor->absent) {
            sent = mirror_send(&self->copies, request, slot, mode_for(tensor), error);
        }
    }
    return sent;
}

static void fetch_tensors(const python_target *self, const target_request *request, bool with_outputs) {
    const op_case *c = request->source;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (slot < c->op->input_count && !tensor->absent) {
            mirror_fetch(&self->copies, request, slot, mode_for(tensor));
        } else if (slot >= c->op->input_count && with_outputs && op_output_enabled(c, slot)) {
            const char *patterns = (char *)self->copies.block.bytes + self->copies.places[slot].begin;
            view_write(request_tensor(request, slot), 0, operand_count(tensor), patterns);
        }
    }
}

static void read_answer(python_target *self, const target_request *request, const json_t *answer, target_reply *reply) {
    const char *result = json_member_text(answer, "result");
    const char *detail = json_member_text(answer, "detail");
    const char *message = json_member_text(answer, "message");
    if (g_str_equal(result, "compiled")) {
        fetch_tensors(self, request, request->valid);
        self->base.compile_seconds += json_member_number(answer, "seconds");
    } else if (g_str_equal(result, "refused")) {
        fetch_tensors(self, request, false);
        reply->status = OPFUZZ_INVALID_ARGUMENT;
        g_strlcpy(reply->message, message, sizeof reply->message);
    } else if (g_str_equal(result, "skipped")) {
        reply_skipped(reply, "%s", message);
    } else if (g_str_equal(result, "wrong-shape")) {
        const json_t *output = json_object_get(answer, "output");
        reply_faulted(reply, KIND_WRONG_SHAPE, detail, "%s", message);
        reply->fault.slot = output != NULL ? request->source->op->input_count + (int)json_integer_value(output) : -1;
    } else {
        reply_faulted(reply, g_str_equal(result, "out-of-memory") ? KIND_OUT_OF_MEMORY : KIND_EXCEPTION, detail, "%s",
                      message);
    }
    if (json_member_is_true(answer, "restart")) {
        supervised_stop(&self->interpreter, 0);
    }
}

static void ask(python_target *self, const target_request *request, const json_t *taken, target_reply *reply) {
    question_write(self->question, request, taken, &self->copies);
    double slack = self->settings->timeout > 0 ? 0 : seconds_an_element * (double)case_work(request->source);
    double seconds = request->time_limit + slack;
    size_t size = 0;
    child_result result = peer_ask(&self->interpreter, self->question->str, self->question->len, self->answer,
                                   sizeof self->answer, &size, seconds);
    while (result == CHILD_ANSWERED && size == 1) { /* it is compiling, which is no hang */
        result = supervised_await(&self->interpreter, self->answer, sizeof self->answer, &size, MAX(seconds, 1));
    }
    if (result == CHILD_ANSWERED && size == 0) { /* the function returned */
        fetch_tensors(self, request, request->valid);
    } else if (result == CHILD_ANSWERED) {
        g_autoptr(json_t) answer = json_loadb(self->answer, size, 0, NULL);
        read_answer(self, request, answer, reply);
    } else {
        peer_blame(&self->interpreter, "the Python interpreter", seconds, reply);
    }
}

static bool call(target *base, const target_request *request, target_reply *reply, GError **error) {
    python_target *self = (python_target *)base;
    if (!supervised_is_ready(&self->interpreter) && !start(self, error)) {
        return false;
    }
    const json_t *function = find_function(self, request->source->op);
    const json_t *taken = json_object_get(function, "keywords");
    const char *obstacle = mirror_obstacle(request, self->settings->memory_limit, MEMORY_COPIES);
    if (function == NULL) {
        obstacle = "the model has no function for this operator";
    } else if (!request->valid && json_member_is_true(function, "valid_only")) {
        obstacle = "the function takes valid calls only";
    }
    if (obstacle != NULL) {
        reply_skipped(reply, "%s", obstacle);
        return true;
    }
    if (!parameters_fit(request, taken, reply)) {
        return true;
    }
    bool sent = send_tensors(self, request, error);
    if (sent) {
        ask(self, request, taken, reply);
    }
    mirror_clear(&self->copies);
    return sent;
}

static void destroy(target *base) {
    python_target *self = (python_target *)base;
    supervised_stop(&self->interpreter, exit_seconds);
    mirror_release(&self->copies);
    json_decref(self->greeting);
    g_string_free(self->question, TRUE);
    g_free(self);
}

/* A bare number is for the NPU target of a differential run, if there is one. */
static const char *device_for(const check_settings *settings) {
    return has_target_kind(settings, TARGET_NPU) && g_ascii_isdigit(settings->device[0]) ? "" : settings->device;
}

/* A run that names a device and then stays on the CPU would pass what it did not check. */
static bool check_device_is_used(const python_target *self, GError **error) {
    bool meant_for_another = false;
    for (int i = 0; i < self->settings->target_count; i++) {
        const target_spec *other = &self->settings->targets[i];
        meant_for_another |= other != self->spec && (other->kind == TARGET_PYTHON || other->kind == TARGET_TORCH);
    }
    bool unused = !meant_for_another && self->device[0] != '\0' && !g_str_equal(self->device, "cpu") &&
                  g_str_equal(json_member_text(self->greeting, "tensors"), "numpy");
    return !unused || fail(error, STATUS_BAD_INPUT, "--device %s: %s takes NumPy arrays, which stay on the CPU",
                           self->device, self->spec->name);
}

target *python_target_create(const check_settings *settings, const target_spec *spec, GError **error) {
    python_target *self = g_new0(python_target, 1);
    self->base = (target){.memory = ARENA_BANDED, .own_watchdog = true, .call = call, .destroy = destroy};
    self->settings = settings;
    self->spec = spec;
    self->question = g_string_new("");
    self->device = device_for(settings);
    self->interpreter.memory_bound = interpreter_bytes + settings->memory_limit;
    if (!mirror_open(&self->copies, error) || !start(self, error) || !check_device_is_used(self, error)) {
        destroy(&self->base);
        return NULL;
    }
    for (int i = 0; i < op_count(); i++) {
        if (find_function(self, op_at(i)) != NULL && op_owns_its_name(op_at(i))) {
            op_set_add(&self->base.ops, op_at(i));
        }
    }
    g_strlcpy(self->base.build, json_member_text(self->greeting, "build"), sizeof self->base.build);
    return &self->base;
}
