/* LIBRARY:SYMBOL: a C function of one or two floats, called for each element. */
#ifndef OPFUZZ_TARGETS_SCALAR_H
#define OPFUZZ_TARGETS_SCALAR_H

#include "harness/targets/target.h"

target *scalar_target_create(const target_spec *spec, GError **error);

#endif
