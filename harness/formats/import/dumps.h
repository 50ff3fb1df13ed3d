/* A case from tensor dumps. */
#ifndef OPFUZZ_FORMATS_IMPORT_DUMPS_H
#define OPFUZZ_FORMATS_IMPORT_DUMPS_H

#include "harness/case/case.h"

/* The lists end with NULL. A tensor is [NAME=]FILE[:DTYPE][:SHAPE], and an attribute NAME=VALUE. */
typedef struct {
    const op_descriptor *op;
    const char *const *inputs;
    const char *const *outputs;
    const char *const *goldens;
    const char *const *attrs;
    int64_t memory_limit;
} dump_request;

/* `golden` is set only if the request has goldens. */
bool dumps_import(const dump_request *request, op_case *c, op_case *golden, GError **error);

#endif
