#include "harness/run/job/backoff.h"

#include "harness/base/random.h"
#include "harness/case/descriptor.h"
#include "harness/search/traits.h"

enum { ASSUMED_SURVIVALS = 4, ELEMENTS_A_SMALL_CASE = 1 << 10, MOST_ELEMENTS = 1 << 24 };

/* As places in the table, which all operators share. */
static trait_list traits_of(const op_case *c) {
    trait_list list = case_traits(c);
    for (int i = 0; i < list.count; i++) {
        list.numbers[i] = (int)(random_mix((uint64_t)c->op->number << 32 | (uint64_t)list.numbers[i]) % BACKOFF_TRAITS);
    }
    return list;
}

bool backoff_admits(backoff *self, const op_case *c, int64_t tolerated) {
    trait_list list = traits_of(c);
    bool admitted = true;
    for (int i = 0; i < list.count; i++) {
        admitted = admitted && self->traits[list.numbers[i]].held_until - self->work <= tolerated;
    }
    for (int i = 0; admitted && i < list.count; i++) {
        self->traits[list.numbers[i]].tries++;
    }
    self->work += 1 + MIN(case_work(c), MOST_ELEMENTS) / ELEMENTS_A_SMALL_CASE;
    return admitted;
}

void backoff_charge(backoff *self, const op_case *c, death_cost cost) {
    trait_list list = traits_of(c);
    int worst = list.numbers[0];
    double highest_rate = 0;
    for (int i = 0; i < list.count; i++) {
        int place = list.numbers[i];
        double rate = (double)++self->traits[place].deaths / (double)(self->traits[place].tries + ASSUMED_SURVIVALS);
        if (rate > highest_rate) {
            highest_rate = rate;
            worst = place;
        }
    }
    self->paid_at = MAX(self->paid_at, self->work) + cost;
    self->traits[worst].held_until = self->paid_at;
    self->deaths++;
}
