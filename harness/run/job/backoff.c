#include "harness/run/job/backoff.h"

#include "harness/base/random.h"
#include "harness/run/fuzz/counts.h"

enum { MOST_TRAITS = 9 + LAYOUT_COUNT + CALL_MAX_ATTRS, ASSUMED_SURVIVALS = 4, LANES = 16 };

enum { ELEMENTS_A_SMALL_CASE = 1 << 10, MOST_ELEMENTS = 1 << 24 };

typedef struct {
    int count;
    size_t places[MOST_TRAITS];
} trait_list;

static void add_trait(trait_list *list, const op_case *c, int64_t value) {
    uint64_t family = (uint64_t)c->op->number * MOST_TRAITS + (uint64_t)list->count;
    list->places[list->count++] = random_mix(random_mix(family) + (uint64_t)value) % BACKOFF_TRAITS;
}

static trait_list traits_of(const op_case *c) {
    const operand *first = &c->operands[0];
    int32_t rank = first->absent ? -1 : first->rank;
    unsigned layouts = case_layout_classes(c);
    trait_list list = {0};
    add_trait(&list, c, 0);
    add_trait(&list, c, first->absent ? -1 : (int64_t)first->dtype);
    add_trait(&list, c, rank);
    add_trait(&list, c, g_bit_storage((gulong)case_work(c)));
    for (int i = 0; i < 2; i++) {
        /* Tails: of the whole, and of a row. */
        uint64_t length = (uint64_t)(i == 0 || rank <= 0 ? case_work(c) : first->shape[rank - 1]);
        add_trait(&list, c, (int64_t)(length % LANES));
        add_trait(&list, c, __builtin_ctzll(length | LANES));
    }
    add_trait(&list, c, layouts);
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        add_trait(&list, c, layouts >> layout & 1);
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        if (c->op->attrs[i].type != ATTR_REAL) {
            add_trait(&list, c, CLAMP(c->attrs[i].integer, MODE_LEAST_VALUE, MODE_LEAST_VALUE + MODE_VALUES));
        }
    }
    return list;
}

bool backoff_admits(backoff *self, const op_case *c, int64_t tolerated) {
    trait_list list = traits_of(c);
    bool admitted = true;
    for (int i = 0; i < list.count; i++) {
        admitted = admitted && self->traits[list.places[i]].held_until - self->work <= tolerated;
    }
    for (int i = 0; admitted && i < list.count; i++) {
        self->traits[list.places[i]].tries++;
    }
    self->work += 1 + MIN(case_work(c), MOST_ELEMENTS) / ELEMENTS_A_SMALL_CASE;
    return admitted;
}

void backoff_charge(backoff *self, const op_case *c, death_cost cost) {
    trait_list list = traits_of(c);
    size_t deadliest = list.places[0];
    double highest_rate = 0;
    for (int i = 0; i < list.count; i++) {
        size_t place = list.places[i];
        double rate = (double)++self->traits[place].deaths / (double)(self->traits[place].tries + ASSUMED_SURVIVALS);
        if (rate > highest_rate) {
            highest_rate = rate;
            deadliest = place;
        }
    }
    self->paid_at = MAX(self->paid_at, self->work) + cost;
    self->traits[deadliest].held_until = self->paid_at;
    self->deaths++;
}
