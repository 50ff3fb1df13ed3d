/* The operators that come with opfuzz. */
#ifndef OPFUZZ_OPS_OPS_H
#define OPFUZZ_OPS_OPS_H

#include "harness/case/registry.h"

#define OPFUZZ_OPERATOR(name) extern op_descriptor name##_descriptor;
#include <opfuzz/operators.inc>
#undef OPFUZZ_OPERATOR

/* Every program calls this first. */
void ops_register(void);

/* A worker calls this instead, to know its parent's other operators too. It exits if it cannot. */
void ops_register_in_worker(void);

#endif
