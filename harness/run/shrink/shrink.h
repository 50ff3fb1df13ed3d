/* Makes a failing case as small and plain as it can be while one finding's key stays. */
#ifndef OPFUZZ_RUN_SHRINK_SHRINK_H
#define OPFUZZ_RUN_SHRINK_SHRINK_H

#include "harness/run/session/session.h"

/* Shrinks `c` in place for at most `seconds`. It gives `found` before and after. With the target `recorded`, it cuts
 * out the failing element, line or block together with its recording, and then the key may change. */
bool shrink_case(session *checking, op_case *c, const finding *found, double seconds, GError **error);

#endif
