/* Asks the oracle whether a case is a valid call. */
#ifndef OPFUZZ_CASE_VALIDITY_H
#define OPFUZZ_CASE_VALIDITY_H

#include "harness/case/case.h"

/* The rule that the call breaks, as a static sentence, or NULL. It needs no memory for the tensors. */
const char *case_broken_rule(const op_case *c);

#endif
