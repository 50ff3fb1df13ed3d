#include "harness/targets/native.h"

#include <inttypes.h>
#include <xxhash.h>

/* Only a program with AddressSanitizer has it. */
extern size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

/* A cache stops growing when one call is repeated, and a leak does not. */
enum { FEWEST_REPEATS = 3, MOST_REPEATS = 256, REPEATED_WORK = 1 << 20, ENOUGH_LEAKED_BYTES = 1 << 28 };

static int64_t allocated_bytes(void) {
    return __sanitizer_get_current_allocated_bytes != NULL ? (int64_t)__sanitizer_get_current_allocated_bytes() : 0;
}

/* Returns by how many bytes the heap grew. */
static int64_t invoke(native_target *self, const target_request *request, target_reply *reply) {
    const op_descriptor *op = request->source->op;
    int64_t before = allocated_bytes();
    fenv_t ours;
    fegetenv(&ours);
    fesetenv(&self->floating_point);
    reply->status = op->invoke(self->operators[op->number].function, request->call);
    const char *why = reply->status != OPFUZZ_OK && self->last_error != NULL ? self->last_error() : NULL;
    fegetenv(&self->floating_point);
    fesetenv(&ours);
    g_strlcpy(reply->message, why != NULL ? why : "", sizeof reply->message);
    return allocated_bytes() - before;
}

/* Repeats stay well within the call's time. */
static bool has_time_to_repeat(const target_request *request, gint64 start) {
    return (double)(g_get_monotonic_time() - start) < request->time_limit / 4 * G_USEC_PER_SEC;
}

/* The bytes that every repeat of the call leaves allocated, or 0. */
static int64_t measure_leak(native_target *self, const target_request *request, int64_t repeats, target_reply *reply) {
    gint64 start = g_get_monotonic_time();
    int64_t done = 0;
    int64_t total = 0;
    while (done < repeats && (done < FEWEST_REPEATS || total < ENOUGH_LEAKED_BYTES) &&
           has_time_to_repeat(request, start)) {
        int64_t growth = invoke(self, request, reply);
        if (growth <= 0) {
            return 0;
        }
        total += growth;
        done++;
    }
    return done >= FEWEST_REPEATS ? total / done : 0;
}

static bool look_for_leak(target *base, const target_request *request, target_reply *reply,
                          G_GNUC_UNUSED GError **error) {
    native_target *self = (native_target *)base;
    native_operator *op = &self->operators[request->source->op->number];
    int64_t affordable = REPEATED_WORK / MAX(case_work(request->source), 1);
    int64_t repeats = op->leaks ? FEWEST_REPEATS : CLAMP(affordable, FEWEST_REPEATS, MOST_REPEATS);
    int64_t leaked = measure_leak(self, request, repeats, reply);
    if (leaked > 0) {
        op->leaks = true;
        reply->has_fault = true;
        finding_init(&reply->fault, KIND_LEAK, "every call leaves %" PRId64 " more bytes allocated", leaked);
        g_strlcpy(reply->fault.detail, reply->status == OPFUZZ_OK ? "" : "on refusal", sizeof reply->fault.detail);
    }
    return true;
}

bool native_target_call(target *base, const target_request *request, target_reply *reply,
                        G_GNUC_UNUSED GError **error) {
    gint64 start = g_get_monotonic_time();
    reply->may_leak = invoke((native_target *)base, request, reply) > 0 && has_time_to_repeat(request, start);
    return true;
}

/* A plug-in stays loaded, for its threads may outlive the target. */
static void destroy(target *self) {
    g_free(self);
}

native_target *native_target_create(GMappedFile *code) {
    native_target *self = g_new0(native_target, 1);
    self->base = (target){
        .memory = ARENA_BANDED, .call = native_target_call, .look_for_leak = look_for_leak, .destroy = destroy};
    uint64_t hash = XXH3_64bits(g_mapped_file_get_contents(code), g_mapped_file_get_length(code));
    g_snprintf(self->base.build, sizeof self->base.build, "%016" PRIx64, hash);
    fegetenv(&self->floating_point);
    return self;
}

void native_target_add(native_target *self, const op_descriptor *op, op_function function) {
    self->operators[op->number].function = function;
    op_set_add(&self->base.ops, op);
}
