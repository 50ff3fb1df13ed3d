/* Names a finding by its cause. docs/keys.md gives the scheme. */
#ifndef OPFUZZ_JUDGE_KEYS_KEY_H
#define OPFUZZ_JUDGE_KEYS_KEY_H

#include "harness/judge/trial.h"

/* Raised whenever the same failure would get another key. */
enum { KEY_VERSION = 1 };

/* Keys a finding from its own fields and its case. A wrong value needs the `detail` that key_maker_add gives it. */
void key_assign(const check_settings *settings, const op_case *c, finding *found);

/* Scratch for the experiments that tell wrong values apart. */
typedef struct key_maker key_maker;
key_maker *key_maker_create(const check_settings *settings, flight_record *flight);
void key_maker_destroy(key_maker *self);

/* Keys the findings of one trial and adds them to `result`. It regroups the wrong values by cause, which uses up the
 * plan's mismatches, and it may run the plan's target on other cases. */
bool key_maker_add(key_maker *self, const op_case *c, const trial_plan *plan, const verdict *unkeyed, verdict *result,
                   GError **error);

#endif
