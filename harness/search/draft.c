#include "harness/search/draft.h"

#include "harness/case/circumstances.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

/* Gaps may multiply a large tensor's memory by this much. */
enum { MOST_SPREAD = 4, FREE_SPAN = 4096 };

void draft_set_dtype(draft *d, int slot, opfuzz_dtype dtype) {
    const op_descriptor *op = d->call.op;
    fills_convert(&d->call.operands[slot], dtype);
    for (int follower = 1; slot == 0 && follower < op->input_count; follower++) {
        if (op_search_of(op)->own_dtypes[follower] == 0) {
            fills_convert(&d->call.operands[follower], dtype);
        }
    }
}

static opfuzz_dtype pick_dtype(draft *d, int slot) {
    static const dtype_set common =
        DTYPE_BIT(OPFUZZ_FLOAT32) | DTYPE_BIT(OPFUZZ_FLOAT16) | DTYPE_BIT(OPFUZZ_BFLOAT16) | DTYPE_BIT(OPFUZZ_INT32);
    dtype_set allowed = op_search_dtypes(d->call.op, slot, d->settings);
    opfuzz_dtype first = d->call.operands[0].dtype;
    if (slot > 0 && op_search_is_data(d->call.op, slot) && (allowed & DTYPE_BIT(first)) != 0 &&
        pick_percent(&d->random, 45)) {
        return first;
    }
    bool prefer_common = slot == 0 && (allowed & common) != 0 && pick_percent(&d->random, 25);
    return pick_bit(&d->random, prefer_common ? allowed & common : allowed);
}

void draft_vary_dtypes(draft *d, bool everything) {
    uint32_t slots = 0;
    for (int slot = 0; slot < d->call.op->operand_count; slot++) {
        slots |= op_search_dtypes(d->call.op, slot, d->settings) != 0 ? SLOT_BIT(slot) : 0;
    }
    for (slots = everything ? slots : SLOT_BIT(pick_bit(&d->random, slots)); slots != 0; slots &= slots - 1) {
        draft_set_dtype(d, __builtin_ctz(slots), pick_dtype(d, __builtin_ctz(slots)));
    }
}

static opfuzz_dtype narrowest(dtype_set dtypes) {
    const dtype_info *best = NULL;
    for (const dtype_info *info = dtype_table; info < dtype_table + DTYPE_COUNT; info++) {
        if ((dtypes & DTYPE_BIT(info->dtype)) != 0 && (best == NULL || info->bits < best->bits)) {
            best = info;
        }
    }
    return best != NULL ? best->dtype : OPFUZZ_FLOAT32;
}

void draft_take_narrowest(draft *d, dtype_set preferred) {
    for (int slot = 0; slot < d->call.op->operand_count; slot++) {
        dtype_set allowed = op_search_dtypes(d->call.op, slot, d->settings);
        if (allowed != 0) {
            draft_set_dtype(d, slot, narrowest((allowed & preferred) != 0 ? allowed & preferred : allowed));
        }
    }
}

void draft_start(draft *d, const op_descriptor *op) {
    case_reset(&d->call, op);
    d->frame.rank = 0;
    d->form = 0;
    d->reshaped = true;
    memset(d->broadcasts, 0, sizeof d->broadcasts);
    draft_clear_layouts(d);
    draft_vary_dtypes(d, true);
}

static void lift_broadcast(draft *d, int slot) {
    const operand *tensor = &d->call.operands[slot];
    broadcast_form *covered = &d->broadcasts[slot];
    *covered = (broadcast_form){.missing = MAX(d->frame.rank - tensor->rank, 0)};
    for (int depth = 0; depth < MIN(tensor->rank, d->frame.rank); depth++) {
        bool stretched =
            tensor->shape[tensor->rank - 1 - depth] == 1 && d->frame.extents[d->frame.rank - 1 - depth] != 1;
        covered->ones |= (uint32_t)stretched << depth;
    }
}

static void lift_operand(draft *d, int slot) {
    operand *tensor = &d->call.operands[slot];
    layout_read(&d->layouts[slot], tensor);
    if (slot < d->call.op->input_count) {
        lift_broadcast(d, slot);
        fills_trim(tensor);
    }
    tensor->absent = tensor->absent && d->call.op->operands[slot].optional;
    tensor->null_data = false;
    dtype_set allowed = op_search_dtypes(d->call.op, slot, d->settings);
    if (allowed != 0) {
        draft_set_dtype(d, slot, (allowed & DTYPE_BIT(tensor->dtype)) != 0 ? tensor->dtype : pick_dtype(d, slot));
    }
}

void draft_lift(draft *d) {
    const op_descriptor *op = d->call.op;
    operand *outer = &d->call.operands[0];
    operand broadcast;
    if (op_search_of(op)->broadcasts) {
        operand_set_broadcast_shape(&broadcast, d->call.operands, op->input_count);
        outer = &broadcast;
    }
    frame_read(&d->frame, outer->rank, outer->shape);
    d->form = 0;
    d->reshaped = false;
    case_drop_recordings(&d->call);
    circumstances_clear(&d->call.around);
    for (int slot = 0; slot < op->operand_count; slot++) {
        lift_operand(d, slot);
    }
    if (op_search_of(op)->lift != NULL) {
        op_search_of(op)->lift(d);
    }
}

static bool covers(const draft *d, int slot, int depth) {
    return depth < d->frame.rank - d->broadcasts[slot].missing && (d->broadcasts[slot].ones >> depth & 1) == 0;
}

/* Some input must have each axis of the frame. */
static void complete_broadcast(draft *d) {
    int input_count = d->call.op->input_count;
    for (int depth = 0; depth < d->frame.rank; depth++) {
        bool covered = false;
        for (int slot = 0; slot < input_count; slot++) {
            covered = covered || covers(d, slot, depth);
        }
        if (!covered) {
            broadcast_form *chosen = &d->broadcasts[random_below(&d->random, input_count)];
            chosen->ones &= ~(UINT32_C(1) << depth);
            chosen->missing = MIN(chosen->missing, d->frame.rank - 1 - depth);
        }
    }
}

void draft_infer_outputs(draft *d) {
    const op_descriptor *op = d->call.op;
    opfuzz_dtype chosen[CASE_MAX_OPERANDS];
    for (int slot = op->input_count; slot < op->operand_count; slot++) {
        chosen[slot] = d->call.operands[slot].dtype;
    }
    case_infer_outputs(&d->call);
    for (int slot = op->input_count; slot < op->operand_count; slot++) {
        if (op_search_of(op)->own_dtypes[slot] != 0) {
            fills_convert(&d->call.operands[slot], chosen[slot]);
        }
    }
}

void draft_shape_operands(draft *d) {
    if (!op_search_of(d->call.op)->broadcasts || d->settings->no_broadcast) {
        memset(d->broadcasts, 0, sizeof d->broadcasts);
    }
    complete_broadcast(d);
    for (int slot = 0; slot < d->call.op->input_count; slot++) {
        if (!op_search_is_data(d->call.op, slot)) {
            continue;
        }
        operand *tensor = &d->call.operands[slot];
        tensor->rank = MAX(d->frame.rank - d->broadcasts[slot].missing, 0);
        for (int depth = 0; depth < tensor->rank; depth++) {
            tensor->shape[tensor->rank - 1 - depth] =
                covers(d, slot, depth) ? d->frame.extents[d->frame.rank - 1 - depth] : 1;
        }
    }
    draft_infer_outputs(d);
}

static bool must_be_dense(const draft *d, int slot) {
    return d->settings->contiguous_only || (op_search_of(d->call.op)->dense_outputs & SLOT_BIT(slot)) != 0;
}

static void lay_out(draft *d, int slot) {
    operand *tensor = &d->call.operands[slot];
    layout *plan = &d->layouts[slot];
    if (slot >= d->call.op->input_count || d->settings->no_broadcast) {
        plan->repeated = 0;
    }
    layout_apply(plan, tensor);
    if (must_be_dense(d, slot) || operand_span(tensor) > MOST_SPREAD * operand_count(tensor) + FREE_SPAN) {
        operand_set_dense_strides(tensor);
    }
}

/* Gives each attribute a value that the settings allow, and returns whether any changed. */
static bool narrow_attributes(draft *d) {
    const call_domain *domain = &d->settings->domain;
    bool changed = false;
    for (int i = 0; i < d->call.op->attr_count; i++) {
        const attr_spec *spec = &d->call.op->attrs[i];
        attr_value *value = &d->call.attrs[i];
        if (!domain_has_attr_value(domain, spec, *value) ||
            (d->settings->no_later_values && domain_omits_later_value(domain, spec, *value))) {
            attr_value values[DOMAIN_MAX_VALUES];
            int count = domain_attr_values(domain, spec, values);
            *value = count > 0 ? values[random_below(&d->random, count)] : spec->initial;
            changed = true;
        }
    }
    return changed;
}

void draft_settle(draft *d) {
    const op_search *hooks = op_search_of(d->call.op);
    void (*settle)(draft *) = hooks->settle != NULL ? hooks->settle : draft_shape_operands;
    narrow_attributes(d);
    settle(d);
    /* A hook may derive attributes from `form`, which must then follow them. */
    if (narrow_attributes(d)) {
        frame kept = d->frame;
        if (hooks->lift != NULL) {
            d->form = 0;
            hooks->lift(d);
        }
        d->frame = kept;
        settle(d);
    }
    for (int slot = 0; slot < d->call.op->operand_count; slot++) {
        if (!d->call.operands[slot].absent) {
            lay_out(d, slot);
        }
    }
}

bool draft_spread_far(draft *d) {
    bool everywhere = pick_percent(&d->random, 20);
    bool spread = false;
    for (uint32_t left = SLOT_BIT(d->call.op->operand_count) - 1; left != 0 && (everywhere || !spread);) {
        int slot = pick_bit(&d->random, left);
        left &= ~SLOT_BIT(slot);
        if (!d->call.operands[slot].absent && !must_be_dense(d, slot)) {
            spread = layout_spread_far(&d->call.operands[slot], &d->random) || spread;
        }
    }
    return spread;
}
