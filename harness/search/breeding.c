#include "harness/search/breeding.h"

#include "harness/case/limits.h"
#include "harness/search/admission.h"
#include "harness/search/breaks.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/shapes/real_sizes.h"
#include "harness/search/values/fills.h"

enum { MOST_HALVINGS = 8, MOST_SMALL_ATTEMPTS = 2000, LONG_BORDER = 1 << 20 };

static void vary_attributes(draft *d, bool everything) {
    if (op_search_of(d->call.op)->vary != NULL) {
        op_search_of(d->call.op)->vary(d, everything);
    }
}

static void lengthen(draft *d, bool any_axis) {
    if (op_search_of(d->call.op)->lengthen != NULL && d->frame.rank > 0) {
        op_search_of(d->call.op)
            ->lengthen(d, any_axis ? (int)random_below(&d->random, d->frame.rank) : frame_longest_axis(&d->frame));
    }
}

/* Few turns come, so the dtypes that most kernels serve come first and most often. */
static void take_dtype_in_turn(draft *d, uint64_t turn) {
    static const opfuzz_dtype turns[] = {OPFUZZ_FLOAT32, OPFUZZ_FLOAT16, OPFUZZ_FLOAT32, OPFUZZ_INT32, OPFUZZ_BFLOAT16};
    uint64_t place = turn % (G_N_ELEMENTS(turns) + 2);
    if (place < G_N_ELEMENTS(turns) && pick_percent(&d->random, 90) &&
        (op_search_dtypes(d->call.op, 0, d->settings) & DTYPE_BIT(turns[place])) != 0) {
        draft_set_dtype(d, 0, turns[place]);
    }
}

/* The longest cases are so few that chance would miss their roles. Each turn takes the next: one long line, rows, and
 * so on, mostly dense. */
static void rebuild_in_turn(draft *d, uint64_t turn) {
    take_dtype_in_turn(d, turn);
    if (pick_percent(&d->random, 75)) {
        draft_clear_layouts(d);
    }
    if (turn % 4 < 2) {
        memset(d->broadcasts, 0, sizeof d->broadcasts);
    }
    vary_attributes(d, true);
    if (turn % 4 != 1) {
        lengthen(d, false);
    }
}

static void rebuild_at_random(draft *d, const work_order *order, bool keep_attributes) {
    bool large = order->kind >= SHARE_TILED;
    bool plain = large && pick_percent(&d->random, 25);
    if (large && pick_percent(&d->random, 50)) {
        take_dtype_in_turn(d, random_bits(&d->random));
    }
    if (plain || (large && pick_percent(&d->random, 25))) {
        draft_clear_layouts(d);
    }
    if (plain) {
        memset(d->broadcasts, 0, sizeof d->broadcasts);
    }
    if (!keep_attributes) {
        vary_attributes(d, true);
    }
    if (!plain && order->kind >= SHARE_MEDIUM && pick_percent(&d->random, 50)) {
        lengthen(d, pick_percent(&d->random, 50));
    }
}

/* A new shape and arrangement. */
static void rebuild(draft *d, const work_order *order, bool keep_attributes) {
    frame_generate(&d->frame, &d->random, order->low, order->high);
    d->reshaped = true;
    draft_vary_broadcast(d, true);
    draft_vary_layouts(d, true);
    if (order->kind == SHARE_LONGEST) {
        frame_generate_past(&d->frame, &d->random, order->high, order->turn);
        rebuild_in_turn(d, order->turn);
    } else if (order->kind == SHARE_LONG && order->turn % 2 == 0) {
        frame_generate_past(&d->frame, &d->random, MIN(order->high, LONG_BORDER), order->turn / 2 + 1);
        rebuild_in_turn(d, order->turn / 2 + 1);
    } else if (order->kind == SHARE_MODEL) {
        frame_generate_model(&d->frame, &d->random, order->turn);
        rebuild_in_turn(d, random_bits(&d->random));
    } else if (order->kind == SHARE_WIDE) {
        frame_generate_wide(&d->frame, &d->random, order->turn);
        rebuild_in_turn(d, order->turn);
        if (pick_percent(&d->random, 75)) {
            draft_take_narrowest(d, DTYPE_BIT(random_one_in(&d->random, 2) ? OPFUZZ_FLOAT16 : OPFUZZ_BFLOAT16));
        }
    } else {
        rebuild_at_random(d, order, keep_attributes);
    }
}

static void mutate_structure(draft *d) {
    enum { SHAPE, BROADCAST, LAYOUT, DTYPE, ATTRIBUTE };
    const op_search *hooks = op_search_of(d->call.op);
    const uint8_t weights[] = {[SHAPE] = 35,
                               [BROADCAST] = hooks->broadcasts ? 15 : 0,
                               [LAYOUT] = 20,
                               [DTYPE] = 15,
                               [ATTRIBUTE] = hooks->vary != NULL ? (uint8_t)(15 + 2 * d->call.op->attr_count) : 0};
    switch (PICK_WEIGHTED(&d->random, weights)) {
    case SHAPE:
        frame_mutate(&d->frame, &d->random);
        d->reshaped = true;
        break;
    case BROADCAST:
        draft_vary_broadcast(d, false);
        break;
    case LAYOUT:
        draft_vary_layouts(d, pick_percent(&d->random, 25));
        break;
    case DTYPE:
        draft_vary_dtypes(d, false);
        break;
    default:
        vary_attributes(d, false);
    }
}

static void take_values(draft *d, const draft *second_parent) {
    for (int slot = 0; op_search_is_data(d->call.op, slot); slot++) {
        operand *tensor = &d->call.operands[slot];
        opfuzz_dtype dtype = tensor->dtype;
        tensor->dtype = second_parent->call.operands[slot].dtype;
        fill_copy(&tensor->elements, &second_parent->call.operands[slot].elements);
        fills_convert(tensor, dtype);
    }
}

/* Takes the second_parent's shape, layouts, attributes or values. */
static void cross(draft *d, const draft *second_parent) {
    switch (random_below(&d->random, 4)) {
    case 0:
        d->frame = second_parent->frame;
        memcpy(d->broadcasts, second_parent->broadcasts, sizeof d->broadcasts);
        d->reshaped = true;
        break;
    case 1:
        memcpy(d->layouts, second_parent->layouts, sizeof d->layouts);
        break;
    case 2:
        memcpy(d->call.attrs, second_parent->call.attrs, sizeof d->call.attrs);
        d->form = second_parent->form;
        break;
    default:
        take_values(d, second_parent);
    }
}

/* Mostly a parent of the order's own size; otherwise any, which is then grown or cut down. */
static bool draw_parent(draft *d, const reservoir *parents, const work_order *order) {
    parent_size own = order->kind < SHARE_MEDIUM    ? PARENT_SMALL
                      : order->kind == SHARE_MEDIUM ? PARENT_MEDIUM
                                                    : PARENT_LARGE;
    parent_size size = pick_percent(&d->random, 70) ? own : (parent_size)random_below(&d->random, PARENT_SIZES);
    if (!reservoir_draw(parents, order->op, size, &d->random, &d->call) &&
        !reservoir_draw(parents, order->op, PARENT_SMALL, &d->random, &d->call)) {
        return false;
    }
    draft_lift(d);
    return true;
}

/* Returns whether the values are left to be mutated. */
static bool mutate_parent(draft *d, draft *second_parent, const reservoir *parents, const work_order *order) {
    bool values_only = order->kind <= SHARE_MEDIUM && pick_percent(&d->random, 30);
    second_parent->random.state = random_bits(&d->random);
    if (!values_only && pick_percent(&d->random, 20) && draw_parent(second_parent, parents, order)) {
        cross(d, second_parent);
    } else if (!values_only) {
        do {
            mutate_structure(d);
        } while (pick_percent(&d->random, 45));
    }
    /* A parent that is a little too large keeps its shape, which may be just what made it worth keeping. */
    int64_t high = order->kind == SHARE_SMALL ? 4 * order->high : order->high;
    d->reshaped = frame_fit(&d->frame, &d->random, order->low, high) || d->reshaped;
    return values_only || pick_percent(&d->random, 30);
}

static bool is_too_large(const draft *d) {
    return case_memory(&d->call) > admission_memory(d->settings) ||
           case_work(&d->call) > admission_elements(d->settings);
}

/* Gives up gaps, and then length, until the case keeps to the limits. */
static void settle_within_limits(draft *d) {
    draft_settle(d);
    for (int attempt = 0; attempt < MOST_HALVINGS && is_too_large(d); attempt++) {
        if (attempt == 0 && case_memory(&d->call) > admission_memory(d->settings)) {
            draft_clear_layouts(d);
        } else {
            frame_fit(&d->frame, &d->random, 1, MAX(frame_count(&d->frame) / 2, 1));
            d->least_work = 0;
            d->reshaped = true;
        }
        draft_settle(d);
    }
}

/* An empty tensor may have no memory. */
static void drop_empty_data(draft *d) {
    bool drop = pick_percent(&d->random, 40);
    for (int slot = 0; slot < d->call.op->operand_count; slot++) {
        operand *tensor = &d->call.operands[slot];
        tensor->null_data = drop && !tensor->absent && operand_count(tensor) == 0;
    }
}

void breed_values(draft *d) {
    draft_lift(d);
    fills_generate(d);
    while (pick_percent(&d->random, 35)) {
        fills_mutate(d);
    }
    fills_finish(d);
}

void breed_variant(draft *d) {
    draft_lift(d);
    bool values_only = pick_percent(&d->random, 20);
    if (!values_only) {
        mutate_structure(d);
    }
    draft_settle(d);
    if (values_only || !fills_present(d) || pick_percent(&d->random, 50)) {
        fills_generate(d);
    }
}

static bool finish(draft *d, const work_order *order) {
    fills_finish(d);
    drop_empty_data(d);
    if (order->kind == SHARE_INVALID) {
        break_one_rule(d);
        return case_broken_rule(&d->call) != NULL && case_check_size(&d->call, INT64_MAX, NULL) &&
               case_check_overlap(&d->call, NULL);
    }
    return order->kind != SHARE_FAR || draft_spread_far(d);
}

bool breed(draft *d, draft *second_parent, const reservoir *parents, const work_order *order) {
    bool inherits = pick_percent(&d->random, order->kind <= SHARE_MEDIUM ? 55 : 35) && draw_parent(d, parents, order);
    bool rebuilt =
        !inherits || order->kind >= SHARE_LONG || pick_percent(&d->random, order->kind >= SHARE_TILED ? 25 : 15);
    bool mutate_values = false;
    d->least_work = order->low;
    d->most_work = order->kind == SHARE_SMALL && !rebuilt ? 4 * order->high : order->high;
    if (!inherits) {
        draft_start(d, order->op);
    }
    if (rebuilt) {
        rebuild(d, order, inherits);
    } else {
        mutate_values = mutate_parent(d, second_parent, parents, order);
    }
    /* Checks must come before the shortcut for empty tensors. */
    if (order->kind == SHARE_INVALID && d->frame.rank > 0 && pick_percent(&d->random, 20)) {
        d->frame.extents[random_below(&d->random, d->frame.rank)] = 0;
    }
    for (int slot = 0; op_search_is_data(order->op, slot); slot++) {
        fill *recipe = &d->call.operands[slot].elements;
        /* Zeros are counted as taking no memory, and these may not stay. */
        recipe->kind = order->kind >= SHARE_TILED ? FILL_NONE : recipe->kind;
    }
    settle_within_limits(d);
    if (!fills_present(d) || pick_percent(&d->random, d->reshaped ? 60 : 20)) {
        fills_generate(d);
    } else if (mutate_values) {
        do {
            fills_mutate(d);
        } while (pick_percent(&d->random, 35));
    }
    return finish(d, order);
}

bool breed_small(draft *d, const op_descriptor *op) {
    for (int attempt = 0; attempt < MOST_SMALL_ATTEMPTS; attempt++) {
        draft_start(d, op);
        d->least_work = 0;
        d->most_work = 1 + attempt % 512;
        if (attempt > 0) {
            rebuild(d, &(work_order){op, SHARE_SMALL, 1, 1 + attempt % 512, 0}, false);
        }
        draft_settle(d);
        fills_generate(d);
        fills_finish(d);
        if (case_work(&d->call) > 0 && search_admits(d->settings, &d->call) && case_broken_rule(&d->call) == NULL) {
            return true;
        }
    }
    return false;
}
