/* The slots of Cummin, and the parts of its descriptor. */
#ifndef OPFUZZ_OPS_CUMMIN_H
#define OPFUZZ_OPS_CUMMIN_H

#include "harness/case/registry.h"
#include "harness/ops/ops.h"

enum { CUMMIN_SELF, CUMMIN_VALUES, CUMMIN_INDICES };
enum { CUMMIN_DIM };

extern const struct op_search cummin_search;
extern const struct op_triage cummin_triage;
extern const struct op_device cummin_device;

#endif
