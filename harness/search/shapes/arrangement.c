/* Which inputs of a draft broadcast, and which of its tensors are strided. Plain arrangements stay common at every
 * size, because fast paths need them. */
#include "harness/search/op_search.h"
#include "harness/search/pick.h"

static broadcast_form pick_broadcast(rng *random, int32_t rank) {
    enum { SCALAR, ROW, COLUMN, ONE_AXIS, ALL_BUT_ONE, ALTERNATING, ANY };
    static const uint8_t weights[] = {
        [SCALAR] = 14, [ROW] = 16, [COLUMN] = 14, [ONE_AXIS] = 14, [ALL_BUT_ONE] = 8, [ALTERNATING] = 14, [ANY] = 20};
    uint32_t one = UINT32_C(1) << random_below(random, MAX(rank, 1));
    uint32_t inner = (UINT32_C(2) << random_below(random, MAX(rank - 1, 1))) - 1;
    uint32_t patterns[] = {[SCALAR] = UINT8_MAX,
                           [ROW] = ~inner,
                           [COLUMN] = inner,
                           [ONE_AXIS] = one,
                           [ALL_BUT_ONE] = ~one,
                           [ALTERNATING] = UINT32_C(0x55) << random_below(random, 2),
                           [ANY] = 0};
    int pattern = PICK_WEIGHTED(random, weights);
    broadcast_form covered = {.ones = pattern == ANY ? (uint32_t)random_bits(random) : patterns[pattern]};
    if (pick_percent(random, 50)) {
        while (covered.missing < rank && (covered.ones >> (rank - 1 - covered.missing) & 1) != 0 &&
               pick_percent(random, 85)) {
            covered.missing++;
        }
    }
    return covered;
}

void draft_vary_broadcast(draft *d, bool everything) {
    rng *random = &d->random;
    int input_count = d->call.op->input_count;
    if (!op_search_of(d->call.op)->broadcasts) {
        return;
    }
    broadcast_form *chosen = &d->broadcasts[random_below(random, input_count)];
    if (everything) {
        memset(d->broadcasts, 0, sizeof d->broadcasts);
        int wanted = pick_percent(random, 35) ? 0 : (int)pick_between(random, 1, 2 * input_count - 1);
        if (wanted > 1 && pick_percent(random, 20)) {
            /* An outer product: each axis comes from just one of two neighbours. */
            broadcast_form *pair = &d->broadcasts[random_below(random, input_count - 1)];
            pair[0] = pick_broadcast(random, d->frame.rank);
            pair[1].ones = ~pair[0].ones;
            return;
        }
        for (int i = 0; i < wanted; i++) {
            d->broadcasts[random_below(random, input_count)] = pick_broadcast(random, d->frame.rank);
        }
    } else if (pick_percent(random, 40)) {
        chosen->ones ^= UINT32_C(1) << random_below(random, MAX(d->frame.rank, 1));
    } else {
        *chosen = pick_percent(random, 30) ? (broadcast_form){0} : pick_broadcast(random, d->frame.rank);
    }
}

void draft_clear_layouts(draft *d) {
    for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
        layout_clear(&d->layouts[slot]);
    }
}

static void disturb(draft *d, int slot) {
    do {
        layout_disturb(&d->layouts[slot], &d->random, d->frame.rank);
    } while (pick_percent(&d->random, 30));
}

static void choose_layouts(draft *d, int chosen) {
    enum { DENSE, ONE_SHIFTED, SOME_SHIFTED, ALL_SHIFTED, ONE_ODD, ALL_ALIKE, SOME_ODD };
    static const uint8_t weights[] = {[DENSE] = 40,   [ONE_SHIFTED] = 5, [SOME_SHIFTED] = 3, [ALL_SHIFTED] = 2,
                                      [ONE_ODD] = 28, [ALL_ALIKE] = 8,   [SOME_ODD] = 14};
    /* Peeled heads and streaming stores, which depend on alignment, are kept for large dense tensors. */
    static const uint8_t large_weights[] = {[DENSE] = 40,   [ONE_SHIFTED] = 8, [SOME_SHIFTED] = 8, [ALL_SHIFTED] = 8,
                                            [ONE_ODD] = 20, [ALL_ALIKE] = 6,   [SOME_ODD] = 10};
    bool large = frame_count(&d->frame) > 1 << 15;
    int style = large ? PICK_WEIGHTED(&d->random, large_weights) : PICK_WEIGHTED(&d->random, weights);
    draft_clear_layouts(d);
    if (style == ONE_SHIFTED || style == ALL_SHIFTED) {
        d->layouts[chosen].offset = layout_pick_offset(&d->random);
    } else if (style == ONE_ODD || style == ALL_ALIKE) {
        disturb(d, chosen);
    }
    for (int slot = 0; slot < d->call.op->operand_count; slot++) {
        if (style == ALL_SHIFTED || style == ALL_ALIKE) {
            d->layouts[slot] = d->layouts[chosen];
        } else if (style == SOME_SHIFTED && pick_percent(&d->random, 70)) {
            d->layouts[slot].offset = layout_pick_offset(&d->random);
        } else if (style == SOME_ODD && pick_percent(&d->random, 70)) {
            disturb(d, slot);
        }
    }
}

void draft_vary_layouts(draft *d, bool everything) {
    uint32_t slots = SLOT_BIT(d->call.op->operand_count) - 1;
    uint32_t free_slots = slots & ~op_search_of(d->call.op)->dense_outputs;
    int slot = pick_bit(&d->random, pick_percent(&d->random, 60) ? free_slots : slots);
    if (everything) {
        choose_layouts(d, slot);
    } else if (pick_percent(&d->random, 25)) {
        layout_clear(&d->layouts[slot]);
    } else {
        disturb(d, slot);
    }
}
