/* Asks the oracle whether a case is a valid call. */
#ifndef OPFUZZ_CASE_VALIDITY_H
#define OPFUZZ_CASE_VALIDITY_H

#include "harness/case/case.h"

/* `broken_rule` gets NULL for a valid call, and otherwise a static sentence. */
bool case_find_broken_rule(const op_case *c, const char **broken_rule, GError **error);

#endif
