#include "harness/targets/native.h"

#include "harness/base/cutoff.h"

#include <inttypes.h>
#include <xxhash.h>

typedef struct {
    native_target *self;
    const target_request *request;
    target_reply *reply;
} invocation;

static void invoke(void *context) {
    native_target *self = ((invocation *)context)->self;
    const target_request *request = ((invocation *)context)->request;
    target_reply *reply = ((invocation *)context)->reply;
    const op_descriptor *op = request->source->op;
    fenv_t ours;
    fegetenv(&ours);
    fesetenv(&self->floating_point);
    reply->status =
        (self->invoke != NULL ? self->invoke : op->invoke)(self->operators[op->number].function, request->call);
    const char *why = reply->status != OPFUZZ_OK && self->last_error != NULL ? self->last_error() : NULL;
    fegetenv(&self->floating_point);
    fesetenv(&ours);
    g_strlcpy(reply->message, why != NULL ? why : "", sizeof reply->message);
}

static bool look_for_leak(target *base, const target_request *request, target_reply *reply,
                          G_GNUC_UNUSED GError **error) {
    native_target *self = (native_target *)base;
    int64_t leaked = leak_measure(&self->operators[request->source->op->number].leaks, case_work(request->source),
                                  invoke, &(invocation){self, request, reply});
    if (leaked > 0) {
        reply->has_fault = true;
        finding_init(&reply->fault, KIND_LEAK, "every call leaves %" PRId64 " more bytes allocated", leaked);
        g_strlcpy(reply->fault.detail, reply->status == OPFUZZ_OK ? "" : "on refusal", sizeof reply->fault.detail);
    }
    return true;
}

bool native_target_call(target *base, const target_request *request, target_reply *reply,
                        G_GNUC_UNUSED GError **error) {
    gint64 start = g_get_monotonic_time();
    int64_t heap_size = leak_heap_size();
    invoke(&(invocation){(native_target *)base, request, reply});
    /* Only a call that is well within its time can be repeated. */
    reply->may_leak = leak_heap_size() > heap_size && seconds_since(start) < request->time_limit / 4;
    return true;
}

/* A plug-in stays loaded, for its threads may outlive the target. */
static void destroy(target *self) {
    g_free(self);
}

native_target *native_target_create(GMappedFile *code) {
    native_target *self = g_new0(native_target, 1);
    self->base = (target){.memory = ARENA_BANDED,
                          .is_native = true,
                          .call = native_target_call,
                          .look_for_leak = look_for_leak,
                          .destroy = destroy};
    uint64_t hash = XXH3_64bits(g_mapped_file_get_contents(code), g_mapped_file_get_length(code));
    g_snprintf(self->base.build, sizeof self->base.build, "%016" PRIx64, hash);
    fegetenv(&self->floating_point);
    return self;
}

void native_target_add(native_target *self, const op_descriptor *op, op_function function) {
    self->operators[op->number].function = function;
    op_set_add(&self->base.ops, op);
}
