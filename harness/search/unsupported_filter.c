#include "harness/search/unsupported_filter.h"

#include "harness/search/op_search.h"
#include "harness/search/pick.h"

enum {
    TAKEN = UINT8_MAX,
    DOUBT_FROM = 24,
    MOST_TRAITS = 6 * CASE_MAX_OPERANDS + CALL_MAX_ATTRS + 2,
    SMALL_ATTR = 64,
    ANSWERS = SMALL_ATTR + 1
};

typedef struct {
    int count;
    uint32_t numbers[MOST_TRAITS];
} trait_list;

/* A trait's place in the list says which question it answers. */
static void add(trait_list *traits, int64_t answer) {
    traits->numbers[traits->count] = (uint32_t)(traits->count * (int64_t)ANSWERS + answer) % UNSUPPORTED_TRAITS;
    traits->count++;
}

static void list_traits(const op_case *c, trait_list *traits) {
    const operand *first = &c->operands[0];
    traits->count = 0;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        bool absent = tensor->absent;
        add(traits, absent ? SMALL_ATTR : tensor->dtype);
        add(traits, absent || tensor->dtype == first->dtype);
        add(traits, absent || operand_is_dense(tensor));
        add(traits, absent || tensor->offset == 0);
        add(traits, absent || operand_same_shape(tensor, first));
        add(traits, absent ? 0 : tensor->rank);
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        const attr_spec *spec = &c->op->attrs[i];
        int64_t value = c->attrs[i].integer;
        /* An axis is named from the end, whichever way the call spells it. */
        value = spec->is_axis && value >= 0 ? value - first->rank : value;
        add(traits, spec->type == ATTR_REAL ? c->attrs[i].real == spec->initial.real
                                            : CLAMP(value + OPFUZZ_MAX_RANK + 1, 0, SMALL_ATTR));
    }
    int64_t row = first->rank > 0 ? first->shape[first->rank - 1] : 1;
    add(traits, __builtin_ctzll((uint64_t)row | 128));
    add(traits, floor_log2(MAX(case_work(c), 1)));
}

void unsupported_filter_learn(unsupported_filter *self, const op_case *c, bool declined) {
    uint8_t *counts = self->declined[c->op->number];
    trait_list traits;
    list_traits(c, &traits);
    for (int i = 0; i < traits.count; i++) {
        uint8_t *count = &counts[traits.numbers[i]];
        *count = declined ? (uint8_t)(*count + (*count < DOUBT_FROM)) : TAKEN;
    }
}

bool unsupported_filter_rejects(const unsupported_filter *self, const op_case *c) {
    const uint8_t *counts = self->declined[c->op->number];
    trait_list traits;
    list_traits(c, &traits);
    for (int i = 0; i < traits.count; i++) {
        if (counts[traits.numbers[i]] == DOUBT_FROM) {
            return true;
        }
    }
    return false;
}
