#include "harness/search/unsupported_filter.h"

enum { TAKEN = UINT8_MAX, DOUBT_FROM = 24 };

void unsupported_filter_learn(unsupported_filter *self, const op_case *c, bool declined) {
    uint8_t *counts = self->declined[c->op->number];
    trait_list traits = case_traits(c);
    for (int i = 1; i < traits.count; i++) {
        uint8_t *count = &counts[traits.numbers[i]];
        *count = declined ? (uint8_t)(*count + (*count < DOUBT_FROM)) : TAKEN;
    }
}

bool unsupported_filter_rejects(const unsupported_filter *self, const op_case *c) {
    const uint8_t *counts = self->declined[c->op->number];
    trait_list traits = case_traits(c);
    for (int i = 1; i < traits.count; i++) {
        if (counts[traits.numbers[i]] == DOUBT_FROM) {
            return true;
        }
    }
    return false;
}
