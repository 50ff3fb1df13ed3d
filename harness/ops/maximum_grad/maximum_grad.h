/* The slots of MaximumGrad, and the parts of its descriptor. */
#ifndef OPFUZZ_OPS_MAXIMUM_GRAD_H
#define OPFUZZ_OPS_MAXIMUM_GRAD_H

#include "harness/case/registry.h"
#include "harness/ops/ops.h"

enum { MAXGRAD_GRADS, MAXGRAD_X1, MAXGRAD_X2, MAXGRAD_Y1, MAXGRAD_Y2 };
enum { MAXGRAD_GRAD_X, MAXGRAD_GRAD_Y };

extern const struct op_search maximum_grad_search;
extern const struct op_triage maximum_grad_triage;
extern const struct op_device maximum_grad_device;

#endif
