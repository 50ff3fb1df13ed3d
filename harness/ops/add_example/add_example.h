/* The slots of AddExample, and the parts of its descriptor. */
#ifndef OPFUZZ_OPS_ADD_EXAMPLE_H
#define OPFUZZ_OPS_ADD_EXAMPLE_H

#include "harness/case/registry.h"
#include "harness/ops/ops.h"

enum { ADD_X1, ADD_X2, ADD_Y };

extern const struct op_search add_example_search;
extern const struct op_triage add_example_triage;
extern const struct op_device add_example_device;

#endif
