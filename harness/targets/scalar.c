#include "harness/targets/scalar.h"

#include "harness/case/memory/view.h"
#include "harness/targets/plugin.h"

#include <dlfcn.h>
#include <link.h>

enum { PIECE = 1024 };

/* The input as if it had the output's shape. */
static opfuzz_tensor broadcast_view(const opfuzz_tensor *input, const opfuzz_tensor *output, int64_t *strides) {
    for (int axis = 0, own = input->rank - output->rank; axis < output->rank; axis++, own++) {
        strides[axis] = own >= 0 && input->shape[own] != 1 ? input->strides[own] : 0;
    }
    return (opfuzz_tensor){input->data, input->dtype, output->rank, output->shape, strides};
}

static opfuzz_status invoke(op_function function, const op_call *call) {
    const opfuzz_tensor *output = call->outputs[0];
    int input_count = call->inputs[1] != NULL ? 2 : 1;
    int64_t strides[2][OPFUZZ_MAX_RANK];
    opfuzz_tensor inputs[2];
    for (int i = 0; i < input_count; i++) {
        inputs[i] = broadcast_view(call->inputs[i], output, strides[i]);
    }
    for (int64_t first = 0, total = view_count(output); first < total; first += PIECE) {
        int64_t count = MIN(PIECE, total - first);
        float values[2][PIECE];
        for (int i = 0; i < input_count; i++) {
            view_read(&inputs[i], first, count, values[i]);
        }
        for (int64_t i = 0; i < count; i++) {
            values[0][i] = input_count == 1 ? ((float (*)(float))function)(values[0][i])
                                            : ((float (*)(float, float))function)(values[0][i], values[1][i]);
        }
        view_write(output, first, count, values[0]);
    }
    return OPFUZZ_OK;
}

static const char *obstacle(const target_request *request) {
    const op_case *c = request->source;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        if (c->operands[slot].dtype != OPFUZZ_FLOAT32) {
            return "a scalar function takes only float32";
        }
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        if (!attr_is_default(&c->op->attrs[i], c->attrs[i])) {
            return "a scalar function takes no attributes";
        }
    }
    return request->valid ? NULL : "a scalar function cannot refuse a call";
}

static bool call(target *self, const target_request *request, target_reply *reply, GError **error) {
    const char *reason = obstacle(request);
    if (reason == NULL) {
        return native_target_call(self, request, reply, error);
    }
    reply->kind = REPLY_SKIPPED;
    g_strlcpy(reply->message, reason, sizeof reply->message);
    return true;
}

/* A bare name such as libm.so.6 is wherever the system's loader finds it. */
static bool locate(target_spec *spec, GError **error) {
    if (g_path_is_absolute(spec->path)) {
        return true;
    }
    struct link_map *loaded = NULL;
    void *library = dlopen(spec->path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL || dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0) {
        return fail(error, STATUS_CANNOT_RUN, "--target %s: %s", spec->name, dlerror());
    }
    g_strlcpy(spec->path, loaded->l_name, sizeof spec->path);
    return true;
}

target *scalar_target_create(const target_spec *spec, GError **error) {
    target_spec located = *spec;
    void *library = NULL;
    native_target *self = locate(&located, error) ? plugin_open(&located, &library, error) : NULL;
    if (self == NULL) {
        return NULL;
    }
    const char *symbol = strrchr(spec->name, ':') + 1;
    void *address = dlsym(library, symbol);
    op_function function = NULL;
    memcpy(&function, &address, sizeof function);
    if (function == NULL) {
        fail(error, STATUS_CANNOT_RUN, "--target %s: %s exports no %s", spec->name, located.path, symbol);
        self->base.destroy(&self->base);
        return NULL;
    }
    for (int number = 0; number < op_count(); number++) {
        const op_descriptor *op = op_at(number);
        if (op->element_wise && op->input_count <= 2 && op->operand_count == op->input_count + 1) {
            native_target_add(self, op, function);
        }
    }
    self->invoke = invoke;
    self->base.call = call;
    return &self->base;
}
