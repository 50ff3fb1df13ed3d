/* Asks whether a target makes a mistake consistently. A probe is a tiny case with the dtypes and attributes of a
 * failing one, and values that are drawn the same way in every run, so each answer is worked out once. */
#ifndef OPFUZZ_JUDGE_KEYS_PROBE_H
#define OPFUZZ_JUDGE_KEYS_PROBE_H

#include "harness/judge/keys/rerunner.h"

typedef struct {
    rerunner *rerun;
    op_case probe;
    uint64_t setup; /* a hash of the probe without its values, the target and the variant */
} prober;

void prober_init(prober *self, rerunner *rerun, const op_case *like);
void prober_release(prober *self);

enum { UNTRIED_SCORE = 1 };

/* One wrong element matches a mistake by chance. This is 0 unless the target also makes it on most values where it
 * would show, or that cannot be tried. One mistake may imply a narrower one, so the wider scores higher. */
uint32_t prober_score(prober *self, int mistake_number);

/* Whether the score is known to be 0. */
bool prober_has_refuted(const prober *self, int mistake_number);

/* If the target is wrong on nearly all plain values, the oracle's rules that it then breaks, as bits. Otherwise 0. */
uint32_t prober_gross_rules(prober *self);

#endif
