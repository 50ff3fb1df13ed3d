/* What the built-in kernels and plug-ins share: the functions of ops.h, called in this process. */
#ifndef OPFUZZ_TARGETS_NATIVE_H
#define OPFUZZ_TARGETS_NATIVE_H

#include "harness/targets/leak.h"
#include "harness/targets/target.h"

#include <fenv.h>

typedef struct {
    op_function function; /* NULL if the target lacks it */
    leak_history leaks;
} native_operator;

typedef struct {
    target base;
    native_operator operators[OP_LIMIT];
    const char *(*last_error)(void);                                    /* may be NULL */
    opfuzz_status (*invoke)(op_function function, const op_call *call); /* NULL for the operator's own */
    fenv_t floating_point;                                              /* in force during its calls alone */
} native_target;

/* A target with no operators yet, whose `build` is a hash of `code`, its file. */
native_target *native_target_create(GMappedFile *code);

void native_target_add(native_target *self, const op_descriptor *op, op_function function);

/* The `call` that it starts with. */
bool native_target_call(target *base, const target_request *request, target_reply *reply, GError **error);

#endif
