/* Changes to values that a draft has already. Small steps let the search climb toward the worst error. */
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

void fills_spot_special(draft *d, const int64_t *coordinates) {
    const op_search *hooks = op_search_of(d->call.op);
    uint64_t bits[CALL_MAX_INPUTS] = {0};
    int count = 0;
    for (; op_search_is_data(d->call.op, count); count++) {
        bits[count] = palette_special(dtype_describe(d->call.operands[count].dtype), &d->random);
    }
    bool related = hooks->relate != NULL && pick_percent(&d->random, 30);
    if (related) {
        hooks->relate(d, (uint32_t)random_bits(&d->random), bits);
    }
    int64_t only = related || pick_percent(&d->random, 40) ? -1 : random_below(&d->random, count);
    for (int slot = 0; slot < count; slot++) {
        if (only < 0 || only == slot) {
            fills_put(d, slot, coordinates, bits[slot]);
        }
    }
}

void fills_spot(draft *d) {
    if (frame_count(&d->frame) == 0) {
        return;
    }
    const op_search *hooks = op_search_of(d->call.op);
    int64_t coordinates[OPFUZZ_MAX_RANK];
    frame_pick_place(&d->frame, &d->random, coordinates);
    (hooks->spot != NULL ? hooks->spot : fills_spot_special)(d, coordinates);
}

/* Moves some or all of the values by steps of one size. */
static void jitter(operand *tensor, rng *random) {
    const dtype_info *info = dtype_describe(tensor->dtype);
    fill *recipe = &tensor->elements;
    int reach = (int)random_below(random, info->family == DTYPE_FLOAT ? info->mantissa_bits + 2 : 4);
    int percent = pick_percent(random, 50) ? 100 : 15;
    for (int64_t i = 0; i < recipe->count; i++) {
        if (pick_percent(random, percent)) {
            fill_set_value(recipe, i, palette_nudge(info, random, fill_value(recipe, i), reach));
        }
    }
}

/* Repeats a stretch of every input's values, which brings each to other lanes, and may then explore around them. */
static void repeat_stretch(draft *d) {
    int64_t count = d->call.operands[0].elements.count;
    int64_t width = pick_spread(&d->random, 1, count);
    int64_t start = random_below(&d->random, count - width + 1);
    for (int slot = 0; op_search_is_data(d->call.op, slot); slot++) {
        operand *tensor = &d->call.operands[slot];
        fill *recipe = &tensor->elements;
        for (int64_t i = 0; i < recipe->count; i++) {
            fill_set_value(recipe, i, fill_value(recipe, (start + i % width) % recipe->count));
        }
        if (pick_percent(&d->random, 70)) {
            jitter(tensor, &d->random);
        }
    }
}

/* Rotates every input's values alike. */
static void rotate(draft *d) {
    int64_t steps = pick_spread(&d->random, 1, d->call.operands[0].elements.count);
    for (int slot = 0; op_search_is_data(d->call.op, slot); slot++) {
        fill *recipe = &d->call.operands[slot].elements;
        size_t whole = (size_t)(recipe->count * recipe->width);
        size_t head = (size_t)(steps % recipe->count * recipe->width);
        uint8_t saved[FILLS_MOST_BYTES];
        memcpy(saved, recipe->values, head);
        memmove(recipe->values, recipe->values + head, whole - head);
        memcpy(recipe->values + whole - head, saved, head);
    }
}

static void redraw_stretch(operand *tensor, rng *random) {
    fill *recipe = &tensor->elements;
    palette source_palette = palette_choose(random, tensor->dtype);
    int64_t start = position_within(random, recipe->count);
    int64_t end = start + pick_spread(random, 1, recipe->count - start);
    for (int64_t i = start; i < end; i++) {
        fill_set_value(recipe, i, palette_draw(&source_palette, random));
    }
}

/* One pattern is added to or flipped in every value: a change of sign, or for floats a power of two. */
static void shift(operand *tensor, rng *random) {
    const dtype_info *info = dtype_describe(tensor->dtype);
    fill *recipe = &tensor->elements;
    uint64_t sign = palette_sign_bit(info);
    int64_t places = pick_sign(random) * pick_spread(random, 1, 64) * (INT64_C(1) << info->mantissa_bits);
    bool negate = pick_percent(random, 30);
    for (int64_t i = 0; i < recipe->count && info->family != DTYPE_BOOL; i++) {
        uint64_t bits = fill_value(recipe, i);
        uint64_t magnitude = (bits & ~sign) + (uint64_t)places;
        if (negate || magnitude <= MIN(info->largest, sign - 1)) {
            fill_set_value(recipe, i, negate ? bits ^ sign : (bits & sign) | magnitude);
        }
    }
}

void fills_mutate(draft *d) {
    enum { SPOT, JITTER, REPEAT, ROTATE, REDRAW, SHIFT, REPLACE };
    static const uint8_t weights[] = {
        [SPOT] = 30, [JITTER] = 18, [REPEAT] = 14, [ROTATE] = 8, [REDRAW] = 12, [SHIFT] = 10, [REPLACE] = 8};
    int count = 0;
    for (; op_search_is_data(d->call.op, count); count++) {
        fills_trim(&d->call.operands[count]);
    }
    operand *tensor = &d->call.operands[random_below(&d->random, count)];
    palette source_palette;
    switch (PICK_WEIGHTED(&d->random, weights)) {
    case SPOT:
        fills_spot(d);
        break;
    case JITTER:
        jitter(tensor, &d->random);
        break;
    case REPEAT:
        repeat_stretch(d);
        break;
    case ROTATE:
        rotate(d);
        break;
    case REDRAW:
        redraw_stretch(tensor, &d->random);
        break;
    case SHIFT:
        shift(tensor, &d->random);
        break;
    default:
        source_palette = palette_choose(&d->random, tensor->dtype);
        fills_from_palette(tensor, &d->random, &source_palette, 512);
    }
}
