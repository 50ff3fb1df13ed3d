/* Parts of a formula's call. Their frame is the batch axes, and then the named extents for which it has room. */
#ifndef OPFUZZ_OPS_FORMULA_WINDOWS_H
#define OPFUZZ_OPS_FORMULA_WINDOWS_H

#include "harness/judge/slice.h"
#include "harness/ops/formula/sizes.h"

/* How many names the frame has. */
int windows_name_count(const op_case *c, const formula_sizes *sizes);

/* The part of an input that a window of the frame holds. */
window windows_of_input(const op_case *c, const formula_sizes *sizes, int slot, const window *kept);

#endif
