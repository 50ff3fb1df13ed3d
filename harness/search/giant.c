#include "harness/search/giant.h"

#include "harness/case/limits.h"
#include "harness/case/scalar.h"
#include "harness/search/admission.h"
#include "harness/search/op_search.h"
#include "harness/search/schedule.h"
#include "harness/search/values/fills.h"
#include "harness/search/values/ranges.h"

enum {
    /* Elements past the border: several tiles, and an odd tail. */
    OVERSHOOT = (1 << 16) + 37,
    LOWEST_MARKED_BORDER = 28,
};

#define WIDE DTYPE_BIT(OPFUZZ_FLOAT32)

static const giant_plan element_wise_plans[] = {
    {"2^31 bytes in one axis", 29, WIDE, .frame = {1, {GIANT_AXIS}}},
    {"2^32 bytes in rows", 30, WIDE, .frame = {2, {GIANT_AXIS, 1000}}},
    {"2^31 elements in one axis", 31, .frame = {1, {GIANT_AXIS}}},
    {"2^31 elements in rows", 31, WIDE, .frame = {3, {GIANT_AXIS, 3, 1000}}},
    {"2^31 elements from a broadcast column and row", 31, .frame = {2, {GIANT_AXIS, 40009}},
     .broadcasts = {{.ones = 1}, {.ones = 2}}},
    {"2^32 elements in one axis", 32, .frame = {1, {GIANT_AXIS}}},
    {"2^32 elements beside a broadcast row", 32, .frame = {2, {GIANT_AXIS, 1000}}, .broadcasts = {{0}, {.missing = 1}}},
    {0},
};

static const giant_plan common_plans[] = {
    {"more rows than 65,535 tiles of 1,024", 27, .frame = {2, {GIANT_AXIS, 2}}},
    {0},
};

static void choose_frame(draft *d, const giant_plan *plan) {
    d->frame = plan->frame;
    for (int axis = 0; axis < d->frame.rank; axis++) {
        if (d->frame.extents[axis] == GIANT_AXIS) {
            d->frame.extents[axis] = 1;
            d->frame.extents[axis] = ((INT64_C(1) << plan->border) + OVERSHOOT) / frame_count(&d->frame) + 2;
        }
    }
}

static void mark_at(draft *d, int64_t index, int number) {
    int64_t coordinates[OPFUZZ_MAX_RANK];
    for (int axis = d->frame.rank - 1; axis >= 0; axis--) {
        coordinates[axis] = index % d->frame.extents[axis];
        index /= d->frame.extents[axis];
    }
    if (op_search_of(d->call.op)->mark != NULL) {
        op_search_of(d->call.op)->mark(d, coordinates, number);
        return;
    }
    for (int slot = 0; op_search_is_data(d->call.op, slot); slot++) {
        /* Each input is the larger one at some mark. */
        int value = number + (number + slot) % 3;
        fills_put(d, slot, coordinates, scalar_from_double(d->call.operands[slot].dtype, value));
    }
}

/* An offset that wraps reads a zero where a mark is, or leaves its output unwritten. */
static void mark_borders(draft *d) {
    int64_t count = frame_count(&d->frame);
    int number = 1;
    mark_at(d, 5, number++);
    for (int64_t border = INT64_C(1) << LOWEST_MARKED_BORDER; border + 3 < count; border *= 2) {
        mark_at(d, border - 1, number++);
        mark_at(d, border, number++);
        mark_at(d, border + 3, number++);
    }
    mark_at(d, MAX(count - OVERSHOOT / 2, count / 2), number++);
    mark_at(d, count - 2, number++);
    mark_at(d, count - 1, number);
}

/* False if the settings rule the plan out. */
static bool build(draft *d, const op_descriptor *op, const giant_plan *plan) {
    static const broadcast_form whole[CALL_MAX_INPUTS] = {{0}};
    bool broadcast = memcmp(plan->broadcasts, whole, sizeof whole) != 0;
    if (broadcast && (!op_search_of(op)->broadcasts || d->settings->no_broadcast)) {
        return false;
    }
    d->random.state = 0;
    draft_start(d, op);
    draft_take_narrowest(d, plan->preferred);
    choose_frame(d, plan);
    memcpy(d->broadcasts, plan->broadcasts, sizeof d->broadcasts);
    d->form = plan->form;
    if (plan->prepare != NULL) {
        plan->prepare(d);
    }
    draft_settle(d);
    for (int slot = 0; op_search_is_data(op, slot); slot++) {
        fills_constant(&d->call.operands[slot], 0);
    }
    mark_borders(d);
    ranges_apply(d);
    bool invalid = case_broken_rule(&d->call) != NULL;
    return invalid == plan->invalid && (!invalid || d->settings->invalid) &&
           admission_keeps_form(d->settings, &d->call);
}

static void list_plans(draft *d, const op_descriptor *op, const giant_plan *plan, GArray *giants) {
    for (; op_set_has(d->settings->ops, op) && plan->purpose != NULL; plan++) {
        /* A formula with several extents may share the length out among them, and then crosses nothing. */
        if (build(d, op, plan) && giant_borders(&d->call) != 0) {
            const op_case *c = &d->call;
            /* About half of the time goes to the terms, and half to writing and judging the results. */
            double cost = schedule_cost(d->settings, c) * (1 + (double)case_output_count(c) / (double)case_work(c)) / 2;
            giant_entry entry = {op, plan, case_memory(c), cost, giant_borders(c)};
            g_array_append_val(giants, entry);
        }
    }
}

GArray *giant_list(const search_settings *settings) {
    GArray *giants = g_array_new(FALSE, FALSE, sizeof(giant_entry));
    draft d = {.settings = settings};
    for (int number = 0; number < op_count(); number++) {
        const op_descriptor *op = op_at(number);
        list_plans(&d, op, op_search_of(op)->giants != NULL ? op_search_of(op)->giants : element_wise_plans, giants);
        list_plans(&d, op, common_plans, giants);
    }
    case_release(&d.call);
    giant_order(giants, settings->memory_limit);
    return giants;
}

void giant_make(const search_settings *settings, const giant_entry *entry, op_case *c) {
    draft d = {.settings = settings};
    build(&d, entry->op, entry->plan);
    case_copy(c, &d.call);
    case_release(&d.call);
}
