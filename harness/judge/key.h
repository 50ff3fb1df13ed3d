/* Names a finding by its cause. docs/keys.md gives the scheme. */
#ifndef OPFUZZ_JUDGE_KEY_H
#define OPFUZZ_JUDGE_KEY_H

#include "harness/judge/causes/finder.h"

/* Raised whenever the same failure would get another key. */
enum { KEY_VERSION = 1 };

/* It ends the key, before any "@", of a finding that lies outside the scopes of its known entries. */
#define OUTSIDE_SCOPE ".outside-scope"

/* The key without that ending. Free it. */
char *key_of(const check_settings *settings, const op_case *c, const finding *found);

/* Keys a finding from its own fields and its case. A wrong value needs the `detail` that keys_add gives it. */
void key_assign(const check_settings *settings, const op_case *c, finding *found);

/* Keys the findings of one trial and adds them to `result`. It regroups the wrong values by cause, which uses up the
 * plan's mismatches, and it may run the plan's target on other cases. */
bool keys_add(cause_finder *finder, const op_case *c, const trial_plan *plan, const verdict *unkeyed, verdict *result,
              GError **error);

#endif
