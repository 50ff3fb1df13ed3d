#include "harness/targets/builtin.h"

#include "harness/targets/native.h"

#include <opfuzz/variants.h>

static bool call(target *self, const target_request *request, target_reply *reply, GError **error) {
    if (!op_set_has(self->ops, request->source->op)) {
        reply->kind = REPLY_SKIPPED; /* a search runs these kernels for their edges, whatever the operator */
        return true;
    }
    opfuzz_select_variant(request->variant);
    return native_target_call(self, request, reply, error);
}

target *builtin_target_create(GError **error) {
    g_autoptr(GMappedFile) program = g_mapped_file_new("/proc/self/exe", FALSE, error);
    if (program == NULL) {
        return NULL;
    }
    native_target *self = native_target_create(program);
#define OPFUZZ_OPERATOR(name) native_target_add(self, op_find(#name, NULL), (op_function)opfuzz_##name);
#include <opfuzz/operators.inc>
#undef OPFUZZ_OPERATOR
    self->last_error = opfuzz_last_error;
    self->base.strict = true;
    self->base.variant_count = opfuzz_variant_count();
    self->base.variant_name = opfuzz_variant_name;
    self->base.call = call;
    return &self->base;
}
