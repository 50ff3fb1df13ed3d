#include "harness/search/values/fills.h"

#include "harness/case/scalar.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/values/ranges.h"

enum {
    LISTED_ALWAYS = 64,
    MANY_ELEMENTS = 1 << 10,
    /* Oracles remember verdicts, so a long case is cheap when its values are few. */
    FEW_VALUES_FROM = 1 << 17,
    FEW_VALUES = 61,
};

void fills_convert(operand *tensor, opfuzz_dtype dtype) {
    fill *recipe = &tensor->elements;
    opfuzz_dtype old = tensor->dtype;
    int old_width = recipe->width;
    tensor->dtype = dtype;
    if (old == dtype) {
        return;
    }
    recipe->width = dtype_size(dtype);
    fill_resize(recipe, MIN(recipe->count, FILLS_MOST_BYTES / recipe->width));
    for (int64_t done = 0; done < recipe->count; done++) {
        /* Values widen in place from the end, and narrow from the start. */
        int64_t i = recipe->width > old_width ? recipe->count - 1 - done : done;
        fill_set_value(recipe, i,
                       scalar_from_double(dtype, scalar_to_double(old, bits_load(recipe->values, old_width, i))));
    }
    for (int i = 0; i < recipe->patch_count; i++) {
        recipe->patches[i].bits = scalar_from_double(dtype, scalar_to_double(old, recipe->patches[i].bits));
    }
}

void fills_trim(operand *tensor) {
    fill *recipe = &tensor->elements;
    int64_t stored = operand_stored_count(tensor);
    int64_t used = recipe->kind == FILL_CYCLE ? MAX(stored, 1) : recipe->count;
    recipe->count = MIN(MIN(recipe->count, used), FILLS_MOST_BYTES / dtype_size(tensor->dtype));
    int kept = 0;
    for (int i = 0; i < recipe->patch_count; i++) {
        if (recipe->patches[i].index >= 0 && recipe->patches[i].index < stored) {
            recipe->patches[kept++] = recipe->patches[i];
        }
    }
    recipe->patch_count = kept;
}

void fills_finish(draft *d) {
    for (int slot = 0; op_search_is_data(d->call.op, slot); slot++) {
        fills_trim(&d->call.operands[slot]);
    }
    ranges_apply(d);
}

bool fills_present(const draft *d) {
    for (int slot = 0; slot < d->call.op->input_count; slot++) {
        const fill *recipe = &d->call.operands[slot].elements;
        if (op_search_is_data(d->call.op, slot) && (recipe->kind == FILL_NONE || recipe->count == 0)) {
            return false;
        }
    }
    return true;
}

void fills_constant(operand *tensor, uint64_t bits) {
    fill_set_constant(&tensor->elements, tensor->dtype, bits);
}

void fills_ramp(operand *tensor, rng *random, int direction) {
    const dtype_info *info = dtype_describe(tensor->dtype);
    int64_t count = MAX(operand_stored_count(tensor), 1);
    int64_t half = (int64_t)MIN(info->largest, UINT64_C(1) << 60);
    int64_t lowest = info->family == DTYPE_FLOAT || info->family == DTYPE_SIGNED ? -1 - half : 0;
    int64_t levels = half - lowest + 1;
    int64_t run = (count - 1) / levels + 1;
    run *= pick_percent(random, 25) ? pick_spread(random, 1, 64) : 1;
    int64_t turns = (count - 1) / run + 1;
    int64_t step = pick_percent(random, 50) ? 1 : pick_spread(random, 1, levels / turns);
    int64_t length = (turns - 1) * step;
    int64_t bottom = pick_between(random, lowest, half - length);
    fills_constant(tensor, scalar_from_ordinal(tensor->dtype, direction > 0 ? bottom : bottom + length));
    tensor->elements.kind = FILL_RAMP;
    tensor->elements.run = run;
    tensor->elements.step = direction * step;
}

/* How `count` places get their values: the recipe's fields, without the values. */
typedef struct {
    fill_kind kind;
    int64_t count;
    int64_t run;
    uint64_t seed;
} arrangement;

static arrangement arrange(rng *random, int64_t count, int64_t most) {
    arrangement plan = {.kind = FILL_CYCLE, .count = MAX(count, 1), .run = 1};
    most = count >= FEW_VALUES_FROM ? MIN(most, FEW_VALUES) : most;
    if (count <= most && pick_percent(random, count <= LISTED_ALWAYS ? 85 : 50)) {
        return plan;
    }
    most = MIN(most, plan.count);
    plan.count = pick_spread(random, pick_percent(random, 75) ? MIN(most, 16) : 1, most);
    /* An odd period never lines up with a vector or a tile. */
    plan.count |= plan.count < most;
    plan.kind = pick_percent(random, count >= FEW_VALUES_FROM ? 40 : 75) ? FILL_SCATTER : FILL_CYCLE;
    plan.seed = plan.kind == FILL_SCATTER ? random_bits(random) : 0;
    /* Runs fill whole vectors with one value, as "all lanes" tests need. */
    plan.run = pick_percent(random, 15) ? extent_near(random, pick_spread(random, 1, MAX(count / 2, 1))) : 1;
    return plan;
}

static void start_recipe(operand *tensor, const arrangement *plan) {
    fill_reset(&tensor->elements, plan->kind, tensor->dtype, plan->count);
    tensor->elements.run = plan->run;
    tensor->elements.seed = plan->seed;
}

void fills_from_palette(operand *tensor, rng *random, const palette *source_palette, int64_t count) {
    arrangement plan =
        arrange(random, operand_stored_count(tensor), MIN(count, FILLS_MOST_BYTES / dtype_size(tensor->dtype)));
    start_recipe(tensor, &plan);
    for (int64_t i = 0; i < plan.count; i++) {
        fill_set_value(&tensor->elements, i, palette_draw(source_palette, random));
    }
}

/* Inputs of one shape share an arrangement, so the values of a tuple meet at the same places. */
static void draw_tuples(draft *d, const palette *palettes, int input_count) {
    static const int related_percents[] = {0, 0, 10, 30, 60, 100};
    const op_search *hooks = op_search_of(d->call.op);
    int64_t stored = 1;
    for (int slot = 0; slot < input_count; slot++) {
        stored = MAX(stored, operand_stored_count(&d->call.operands[slot]));
    }
    arrangement plan = arrange(&d->random, stored, FILLS_MOST_BYTES / sizeof(uint64_t));
    for (int slot = 0; slot < input_count; slot++) {
        start_recipe(&d->call.operands[slot], &plan);
    }
    int related_percent = hooks->relate != NULL ? PICK(&d->random, related_percents) : 0;
    bool one_relation = pick_percent(&d->random, 50);
    uint32_t relation = (uint32_t)random_bits(&d->random);
    for (int64_t i = 0; i < plan.count; i++) {
        uint64_t bits[CALL_MAX_INPUTS] = {0};
        for (int slot = 0; slot < input_count; slot++) {
            bits[slot] = palette_draw(&palettes[slot], &d->random);
        }
        if (related_percent > 0 && pick_percent(&d->random, related_percent)) {
            hooks->relate(d, one_relation ? relation : (uint32_t)random_bits(&d->random), bits);
        }
        for (int slot = 0; slot < input_count; slot++) {
            fill_set_value(&d->call.operands[slot].elements, i, bits[slot]);
        }
    }
}

void fills_draw(draft *d) {
    rng *random = &d->random;
    palette palettes[CALL_MAX_INPUTS];
    int count = 0;
    for (; op_search_is_data(d->call.op, count); count++) {
        opfuzz_dtype dtype = d->call.operands[count].dtype;
        bool shared = count > 0 && dtype == d->call.operands[count - 1].dtype && pick_percent(random, 45);
        palettes[count] = shared ? palettes[count - 1] : palette_choose(random, dtype);
        /* Large cases are few, so each should hold every kind of value. */
        if (frame_count(&d->frame) >= MANY_ELEMENTS && pick_percent(random, 55)) {
            palettes[count].theme = pick_percent(random, 60) ? THEME_MIXED : palettes[count].theme;
            palettes[count].special_percent = 12;
        }
    }
    draw_tuples(d, palettes, count);
    operand *chosen = &d->call.operands[random_below(random, count)];
    if (pick_percent(random, 8)) {
        const dtype_info *info = dtype_describe(chosen->dtype);
        fills_constant(chosen,
                       pick_percent(random, 60) ? palette_special(info, random) : fill_value(&chosen->elements, 0));
    } else if (frame_count(&d->frame) < FEW_VALUES_FROM && pick_percent(random, 8)) {
        fills_ramp(chosen, random, pick_sign(random));
    }
}

void fills_generate(draft *d) {
    const op_search *hooks = op_search_of(d->call.op);
    (hooks->fill != NULL ? hooks->fill : fills_draw)(d);
    /* Where one element spoils no other's result, a large case has room for many. */
    bool takes_many = !hooks->counts_elements && frame_count(&d->frame) >= MANY_ELEMENTS;
    while (pick_percent(&d->random, takes_many ? 85 : 40)) {
        fills_spot(d);
    }
}

/* Sets one stored element: in the list if there is one, and otherwise by a patch. */
static void fills_put_stored(operand *tensor, int64_t index, uint64_t bits) {
    fill *recipe = &tensor->elements;
    if (fill_is_list(recipe, operand_stored_count(tensor))) {
        fill_set_value(recipe, index, bits);
    } else if (!fill_add_patch(recipe, index, bits)) {
        recipe->patches[FILL_MAX_PATCHES - 1] = (fill_patch){index, bits};
    }
}

void fills_put_own(operand *tensor, const int64_t *own, uint64_t bits) {
    int64_t index = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->strides[axis] != 0 && tensor->shape[axis] > 1) {
            index = index * tensor->shape[axis] + own[axis];
        }
    }
    fills_put_stored(tensor, index, bits);
}

void fills_put(draft *d, int slot, const int64_t *coordinates, uint64_t bits) {
    operand *tensor = &d->call.operands[slot];
    fills_put_own(tensor, coordinates + d->frame.rank - tensor->rank, bits);
}
