#include "harness/search/values/ranges.h"

#include "harness/case/scalar.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"

typedef struct {
    opfuzz_dtype dtype;
    double low;
    double high;
    int64_t first; /* the ordinals of the least and greatest finite values inside */
    int64_t last;
} value_range;

static bool holds(const value_range *range, uint64_t bits) {
    double value = scalar_to_double(range->dtype, bits);
    return value >= range->low && value <= range->high;
}

static int64_t end_ordinal(const value_range *range, double end, int inward) {
    uint64_t bits = scalar_step(range->dtype, scalar_from_double(range->dtype, end), 0);
    return scalar_ordinal(range->dtype, holds(range, bits) ? bits : scalar_step(range->dtype, bits, inward));
}

/* An end of the range, a place that is even by value, or one that is even by binade. */
static uint64_t replace(const value_range *range, uint64_t bits) {
    if (holds(range, bits)) {
        return bits;
    }
    rng random = {random_mix(bits)};
    double low = scalar_to_double(range->dtype, scalar_from_ordinal(range->dtype, range->first));
    double high = scalar_to_double(range->dtype, scalar_from_ordinal(range->dtype, range->last));
    double part = random_fraction(&random);
    double span = (double)range->last - (double)range->first;
    int64_t even = scalar_ordinal(range->dtype, scalar_from_double(range->dtype, low * (1 - part) + high * part));
    /* Most values outside are ordinary ones of the wrong sign. */
    uint64_t mirrored = scalar_from_double(range->dtype, -scalar_to_double(range->dtype, bits));
    int64_t ordinals[] = {range->first, range->last,
                          even,         even,
                          even,         (int64_t)CLAMP((double)range->first + part * span, -0x1p62, 0x1p62)};
    int64_t ordinal = PICK(&random, ordinals);
    return holds(range, mirrored) && pick_percent(&random, 75)
               ? mirrored
               : scalar_from_ordinal(range->dtype, CLAMP(ordinal, range->first, range->last));
}

void ranges_confine(operand *tensor, double low, double high) {
    fill *recipe = &tensor->elements;
    value_range range = {tensor->dtype, low, high, 0, 0};
    range.first = end_ordinal(&range, low, 1);
    range.last = end_ordinal(&range, high, -1);
    if (!holds(&range, scalar_from_ordinal(tensor->dtype, range.first))) {
        return;
    }
    for (int64_t i = 0; i < recipe->count; i++) {
        fill_set_value(recipe, i, replace(&range, fill_value(recipe, i)));
    }
    for (int i = 0; i < recipe->patch_count; i++) {
        recipe->patches[i].bits = replace(&range, recipe->patches[i].bits);
    }
    if (recipe->kind == FILL_RAMP && !operand_is_within(tensor, low, high)) {
        /* From one end of the range, as slowly as it must to stop short of the other. */
        int64_t half = range.last / 2 - range.first / 2;
        recipe->step = recipe->step < 0 ? -1 : 1;
        recipe->run = operand_stored_count(tensor) / MAX(half, 1) + 1;
        fill_set_value(recipe, 0, scalar_from_ordinal(tensor->dtype, recipe->step < 0 ? range.last : range.first));
    }
}

void ranges_apply(draft *d) {
    if (op_search_of(d->call.op)->confine != NULL) {
        op_search_of(d->call.op)->confine(d);
    }
    for (int slot = 0; slot < d->call.op->input_count; slot++) {
        double low = 0;
        double high = 0;
        if (op_search_is_data(d->call.op, slot) &&
            domain_input_range(&d->settings->domain, d->call.op, slot, &low, &high)) {
            ranges_confine(&d->call.operands[slot], low, high);
        }
    }
}
