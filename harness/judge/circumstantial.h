/* Keys wrong values that come only in a case's circumstances. The usual experiments would change those, and so give one
 * fault many keys; the circumstance itself is the key instead. */
#ifndef OPFUZZ_JUDGE_CIRCUMSTANTIAL_H
#define OPFUZZ_JUDGE_CIRCUMSTANTIAL_H

#include "harness/case/settings.h"

/* Whether a second run of the case, alone and out of place, shows that the first one's wrong values need nothing else.
 */
bool circumstances_are_needless(const op_case *c, const verdict *first, const verdict *plain);

/* Keys the findings of one trial and adds them to `result`, with one for all wrong values. */
void circumstantial_add(const check_settings *settings, const op_case *c, const verdict *unkeyed, verdict *result);

#endif
