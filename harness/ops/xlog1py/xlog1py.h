/* The slots of Xlog1py, and the parts of its descriptor. */
#ifndef OPFUZZ_OPS_XLOG1PY_H
#define OPFUZZ_OPS_XLOG1PY_H

#include "harness/case/registry.h"
#include "harness/ops/ops.h"

enum { XLOG1PY_X, XLOG1PY_Y, XLOG1PY_Z };

extern const struct op_search xlog1py_search;
extern const struct op_triage xlog1py_triage;
extern const struct op_device xlog1py_device;

#endif
