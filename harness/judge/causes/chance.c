/* Many mistakes give a zero, an infinity or a NaN, or one short 16-bit value. A cause that rests on so little is tried
 * on the same call with other values. */
#include "harness/case/validity.h"
#include "harness/judge/causes/finder.h"

#include <math.h>

enum { DRAWS_A_TIER = 48, WITNESSES = 8, MOST_WORK = 1 << 22 };

bool sample_repeats_a_result(const finding *found, int sample) {
    int earlier = 0;
    while (found->samples[earlier].got != found->samples[sample].got) {
        earlier++;
    }
    return earlier < sample;
}

int count_telling_samples(const op_case *c, const finding *found) {
    int count = 0;
    for (int i = 0; i < found->sample_count; i++) {
        double value = scalar_to_double(c->operands[found->slot].dtype, found->samples[i].got);
        count += !sample_repeats_a_result(found, i) && isfinite(value) && value != 0;
    }
    return count;
}

bool cause_is_refuted(cause_finder *self, const finding *found, mistaken_model *model, const void *context) {
    if (self->live == NULL || count_telling_samples(self->c, found) >= CONVINCING_SAMPLES) {
        return false;
    }
    g_auto(op_case) twin = {0};
    g_auto(op_case) result = {0};
    case_copy_call(&twin, self->c);
    int64_t draws = MIN(DRAWS_A_TIER, MOST_WORK / WITNESS_TIERS / MAX(case_work(&twin), 1));
    witness_search search = {&twin, self->live->domain, draws, .enough = WITNESSES, .most = WITNESSES};
    while (witness_draw(&search)) {
        if (case_broken_rule(&twin) != NULL) {
            continue;
        }
        model(&result, &twin, context);
        if (case_has_recordings(&result) && finder_finds_wrong(self, &result)) {
            outcome answer = self->live->check(self->live->context, &twin);
            search.tried += answer != OUTCOME_SKIP;
            search.missed += answer == OUTCOME_PASS;
        }
    }
    return 2 * search.missed > search.tried;
}
