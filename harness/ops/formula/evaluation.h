/* A case's inputs, laid out for the plain evaluator of oracles/formula/probe.h. */
#ifndef OPFUZZ_OPS_FORMULA_EVALUATION_H
#define OPFUZZ_OPS_FORMULA_EVALUATION_H

#include "harness/case/descriptor.h"
#include "oracles/formula/probe.h"

/* It starts as all zeros, and must not be moved once it is open. */
typedef struct {
    op_case c; /* each input is a plain list, whose values may be changed before formula_probe_reset */
    formula_probe *probe;
    op_call call;
    opfuzz_tensor views[CALL_MAX_INPUTS];
    int64_t strides[CALL_MAX_INPUTS][CASE_MAX_RANK];
} evaluation;

/* Opens it on the inputs that `self->c` has. False if they make no valid call. */
bool evaluation_open(evaluation *self, const probe_setting *setting);

/* The same on a copy of another case's inputs. */
bool evaluation_open_copy(evaluation *self, const op_case *c, const probe_setting *setting);

void evaluation_close(evaluation *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(evaluation, evaluation_close)

#endif
