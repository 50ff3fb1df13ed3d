#include "harness/targets/npu/npu_target.h"

#include "harness/base/installation.h"
#include "harness/case/allowances.h"
#include "harness/case/limits.h"
#include "harness/case/memory/bytes.h"
#include "harness/targets/external/peer.h"
#include "harness/targets/npu/device_lock.h"

/* A tensor goes to the device whole, so its gaps and its offset must be affordable. */
enum { MEMORY_COPIES = 3, MAX_UNUSED_BYTES = 16 << 20, SHORT_NAME_LENGTH = 24, PADDING = 32 };

static const double start_seconds = 300;
static const double exit_seconds = 10;
/* The single-operator route compiles a kernel for each new shape. */
static const double compile_seconds = 300;

static const char ttk_advice[] = "use `opfuzz export --format ttk` and run the case in TTK";

typedef struct {
    target base;
    const check_settings *settings;
    int device;
    supervised worker;
    mirror copies;
    npu_greeting greeting;
} npu_target;

static bool start(npu_target *self, GError **error) {
    g_autofree char *program = installation_path("libexec/opfuzz-npu-worker");
    g_autofree char *device = g_strdup_printf("%d", self->device);
    const char *argv[] = {program, device, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "ASCEND_LOG_DEVICE_FLUSH_TIMEOUT", "0", FALSE);
    if (!supervised_start(&self->worker,
                          (process_plan){argv, (const char *const *)environment, 1, {self->copies.block.descriptor}},
                          error)) {
        return false;
    }
    child_result result = supervised_await(&self->worker, &self->greeting, sizeof self->greeting, NULL, start_seconds);
    if (result != CHILD_ANSWERED) {
        return peer_fail(&self->worker, "--target npu: the NPU worker", error);
    }
    if (self->greeting.failure[0] != '\0') {
        supervised_stop(&self->worker, exit_seconds);
        return fail(error, STATUS_CANNOT_RUN, "--target npu: %s", self->greeting.failure);
    }
    return true;
}

static const char *tensor_obstacle(const op_case *c, int slot) {
    const operand *tensor = &c->operands[slot];
    bool single_op = c->op->device->plan == NULL;
    if (tensor->absent) {
        return single_op ? "the single-operator route takes no null tensors" : NULL;
    }
    if (operand_count(tensor) == 0) {
        return NULL;
    }
    int64_t unused = tensor->offset + (operand_is_sparse(tensor) ? operand_span(tensor) : 0);
    if (dtype_bytes(tensor->dtype, unused) > MAX_UNUSED_BYTES) {
        return "its strides or offset span too much device memory";
    }
    return single_op && !operand_is_plain(tensor) ? "the single-operator route takes no strides or offsets" : NULL;
}

static const char *find_obstacle(const npu_target *self, const target_request *request) {
    const op_case *c = request->source;
    if (!op_runs_on(c->op, self->greeting.soc)) {
        return "this SoC does not run the operator";
    }
    if (c->op->device->plan == NULL && !request->valid) {
        return "the single-operator route takes valid calls only";
    }
    const char *obstacle = mirror_obstacle(request, self->settings->memory_limit, MEMORY_COPIES);
    bool complete = true;
    for (int slot = 0; obstacle == NULL && slot < c->op->operand_count; slot++) {
        obstacle = tensor_obstacle(c, slot);
        complete = complete && (!c->operands[slot].absent || c->op->operands[slot].optional);
    }
    /* Every aclnn function tests for a null tensor before anything else. */
    return obstacle != NULL || !complete ? obstacle : c->op->device->obstacle(c, request->valid, self->greeting.soc);
}

static npu_tensor describe_tensor(const operand *tensor, const mirror_place *place) {
    bool empty = operand_count(tensor) == 0;
    npu_tensor sent = {.absent = tensor->absent, .dtype = tensor->dtype, .rank = tensor->rank, .place = *place};
    sent.offset = empty ? 0 : tensor->offset;
    sent.plain = empty || operand_is_plain(tensor);
    sent.storage_count = empty ? 0 : tensor->offset + operand_span(tensor);
    memcpy(sent.shape, tensor->shape, sizeof sent.shape);
    memcpy(sent.strides, tensor->strides, sizeof sent.strides);
    return sent;
}

static bool write_order(npu_target *self, const target_request *request, npu_order *order, GError **error) {
    const op_case *c = request->source;
    order->op = c->op->number;
    order->milliseconds = (int32_t)CLAMP(request->time_limit * 1000, 1, INT32_MAX);
    memcpy(order->attrs, c->attrs, sizeof order->attrs);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        if (!c->operands[slot].absent && !mirror_send(&self->copies, request, slot, MIRROR_WHOLE, error)) {
            return false;
        }
        order->tensors[slot] = describe_tensor(&c->operands[slot], &self->copies.places[slot]);
    }
    order->block_size = self->copies.block.size;
    return true;
}

/* aclrtMalloc pads a buffer, so a write that stays in the padding harms no neighbour. It is wiped from the copy, for
 * the judge to miss, and reported under a key of its own. */
static void check_padding(npu_target *self, const target_request *request, int slot, target_reply *reply) {
    const arena_extent *extent = &request->extents[slot];
    const uint8_t *ours = (const uint8_t *)extent->end;
    uint8_t *theirs = mirror_first(&self->copies, request, slot) + (extent->end - extent->begin);
    int64_t band = (int64_t)(extent->banded_end - extent->end);
    int64_t padding = (int64_t)(-extent->end % PADDING) + (self->greeting.soc == SOC_950 ? 0 : PADDING);
    if (band <= padding || bytes_find_difference(ours, theirs, padding) < 0 ||
        bytes_find_difference(ours + padding, theirs + padding, band - padding) >= 0) {
        return;
    }
    memcpy(theirs, ours, (size_t)padding);
    if ((self->settings->rules.conventions & convention_bit("write-padding")) == 0) {
        reply->has_fault = true;
        finding_init(&reply->fault, KIND_WRITE_OUTSIDE,
                     "memory after %s was written, within the %d bytes that CANN pads it with; --allow write-padding "
                     "accepts it",
                     request->source->op->operands[slot].name, (int)padding);
        g_strlcpy(reply->fault.detail, "padding", sizeof reply->fault.detail);
    }
}

static bool read_outcome(npu_target *self, const target_request *request, npu_outcome *result, target_reply *reply,
                         GError **error) {
    const op_case *c = request->source;
    g_autofree char *code = g_strstrip(g_strdup_printf("%d %s", result->status, acl_status_name(result->status)));
    g_autofree char *words = g_strdup_printf("%s returned %s: %s", result->function, code, g_strstrip(result->message));
    if (npu_outcome_is_fatal(result)) {
        /* A hang has one key, whether the stream's limit or our watchdog ends it. */
        bool hung = result->meaning == ACL_MEANS_TIMEOUT;
        reply_faulted(reply, hung ? KIND_HANG : KIND_DEVICE_FAULT, hung ? "" : code, "%s", words);
        supervised_stop(&self->worker, exit_seconds);
    } else if (result->meaning == ACL_MEANS_BAD_INSTALLATION) {
        return fail(error, STATUS_CANNOT_RUN, "--target npu: the SoC's operator package is not installed: %s", words);
    } else if (result->meaning == ACL_MEANS_NO_MEMORY) {
        reply_skipped(reply, "the device has no room for it (%s)", result->function);
    } else if (result->status != 0 && c->op->device->plan == NULL) {
        reply_skipped(reply, "the single-operator route was refused (%s); %s", code, ttk_advice);
    } else {
        reply->status = result->status;
        g_strlcpy(reply->message, result->status != 0 ? words : "", sizeof reply->message);
        for (int slot = 0; slot < c->op->operand_count; slot++) {
            if (!c->operands[slot].absent) {
                check_padding(self, request, slot, reply);
                mirror_fetch(&self->copies, request, slot, MIRROR_WHOLE);
            }
        }
    }
    return true;
}

static bool run(npu_target *self, const target_request *request, target_reply *reply, GError **error) {
    npu_order order = {0};
    if (!write_order(self, request, &order, error)) {
        return false;
    }
    /* Longer than the limit on the stream, so that the vendor's word on a hang comes first if it comes at all. */
    bool compiles = request->source->op->device->plan == NULL && self->settings->timeout == 0;
    double seconds = 2 * request->time_limit + (compiles ? compile_seconds : 0);
    npu_outcome result;
    child_result answered = peer_ask(&self->worker, &order, sizeof order, &result, sizeof result, NULL, seconds);
    if (answered != CHILD_ANSWERED) {
        peer_blame(&self->worker, "the NPU worker", seconds, reply);
        return true;
    }
    return read_outcome(self, request, &result, reply, error);
}

static bool call(target *base, const target_request *request, target_reply *reply, GError **error) {
    npu_target *self = (npu_target *)base;
    const op_descriptor *op = request->source->op;
    const char *obstacle = find_obstacle(self, request);
    if (obstacle != NULL) {
        reply_skipped(reply, "%s", obstacle);
        return true;
    }
    if (!supervised_is_ready(&self->worker) && !start(self, error)) {
        return false;
    }
    if (self->greeting.libraries[op->number][0] == '\0') {
        bool single_op = op->device->plan == NULL;
        reply_skipped(reply, "the toolkit lacks the %s; %s", single_op ? "single-operator route" : "entry point",
                      ttk_advice);
        return true;
    }
    bool ran = run(self, request, reply, error);
    mirror_clear(&self->copies);
    return ran;
}

static void destroy(target *base) {
    npu_target *self = (npu_target *)base;
    supervised_stop(&self->worker, exit_seconds);
    mirror_release(&self->copies);
    g_free(self);
}

/* A custom package's name, or a built-in library's. */
static char *short_name(const char *library) {
    g_autofree char *package = g_build_filename(library, "..", "..", "..", NULL);
    g_autofree char *folder = g_canonicalize_filename(package, NULL);
    return g_path_get_basename(g_str_has_suffix(library, "/libcust_opapi.so") ? folder : library);
}

/* An operator without an aclnn entry point stays even if its route is missing, so that its skips point to TTK. */
static void list_operators(npu_target *self) {
    const npu_greeting *found = &self->greeting;
    g_autoptr(GString) build = g_string_new("");
    g_string_printf(build, "%s, CANN %s, driver %s", found->soc_name, found->version, found->driver);
    for (int i = 0; i < op_set_size(op_set_native()); i++) {
        bool has_library = found->libraries[i][0] != '\0';
        if (op_runs_on(op_at(i), found->soc) && (has_library || op_at(i)->device->plan == NULL)) {
            g_autofree char *name = has_library ? short_name(found->libraries[i]) : g_strdup("none");
            g_string_append_printf(build, "%s %s %.*s", op_set_size(self->base.ops) == 0 ? ";" : ",", op_at(i)->name,
                                   SHORT_NAME_LENGTH, name);
            op_set_add(&self->base.ops, op_at(i));
        }
    }
    g_strlcpy(self->base.build, build->str, sizeof self->base.build);
}

target *npu_target_create(const check_settings *settings, GError **error) {
    npu_target *self = g_new0(npu_target, 1);
    self->base = (target){.memory = ARENA_BANDED, .own_watchdog = true, .call = call, .destroy = destroy};
    self->settings = settings;
    if (npu_device_number(settings, &self->device, error) && mirror_open(&self->copies, error) && start(self, error)) {
        list_operators(self);
        if (op_set_size(self->base.ops) > 0) {
            return &self->base;
        }
        fail(error, STATUS_CANNOT_RUN,
             "--target npu: the toolkit has none of the operators for %s; install its operator package",
             self->greeting.soc_name);
    }
    destroy(&self->base);
    return NULL;
}

const npu_greeting *npu_target_greeting(const target *npu) {
    return &((const npu_target *)npu)->greeting;
}
