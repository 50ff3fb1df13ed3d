#include "harness/search/breaks.h"

#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

int64_t break_integer(rng *random, int64_t lowest, int64_t highest) {
    static const int widths[] = {8, 16, 32, 32, 32, 32};
    static const int64_t extremes[] = {INT64_MIN, INT64_MAX, INT32_MIN, INT32_MAX};
    int64_t distance = pick_percent(random, 65) ? 1 : pick_spread(random, 2, 64);
    switch (random_below(random, 8)) {
    case 0:
    case 1:
        return lowest - distance;
    case 2:
    case 3:
        return highest + distance;
    case 4:
        return PICK(random, extremes);
    default:
        distance = INT64_C(1) << PICK(random, widths);
        distance *= pick_sign(random);
        return pick_between(random, lowest, highest) + distance;
    }
}

static void insert_axis(operand *tensor, int axis, int64_t extent) {
    if (tensor->rank < CASE_MAX_RANK) {
        memmove(&tensor->shape[axis + 1], &tensor->shape[axis], (size_t)(tensor->rank - axis) * sizeof(int64_t));
        tensor->shape[axis] = extent;
        tensor->rank++;
    }
}

/* Tensors that take their shape from the frame. */
static bool follows_frame(const op_case *c, int slot) {
    return !c->operands[slot].absent && (slot >= c->op->input_count || op_search_is_data(c->op, slot));
}

static void raise_rank(draft *d) {
    op_case *c = &d->call;
    int wanted = pick_percent(&d->random, 70) ? OPFUZZ_MAX_RANK + 1 : (int)pick_between(&d->random, 10, CASE_MAX_RANK);
    bool ones = pick_percent(&d->random, 50);
    bool alternate = op_search_of(c->op)->broadcasts && pick_percent(&d->random, 50);
    for (int rank = d->frame.rank; rank < wanted; rank++) {
        for (int slot = 0; slot < c->op->operand_count; slot++) {
            operand *tensor = &c->operands[slot];
            bool input = slot < c->op->input_count;
            /* An input that lacks leading axes stays legal, which leaves the fault with the others alone. */
            if (follows_frame(c, slot) && tensor->rank >= rank) {
                bool stretched = alternate && input && (rank + slot) % 2 != 0;
                insert_axis(tensor, 0, ones || stretched || operand_count(tensor) > 1024 ? 1 : 2);
                operand_set_dense_strides(tensor);
            }
        }
    }
}

/* Every tensor agrees on the negative extent; two of them give a positive count. */
static void negate_extents(draft *d) {
    op_case *c = &d->call;
    for (int times = pick_percent(&d->random, 70) ? 1 : 2; times > 0 && d->frame.rank > 0; times--) {
        int axis = (int)random_below(&d->random, d->frame.rank);
        int64_t extent = pick_percent(&d->random, 40) ? -1 : -MAX(d->frame.extents[axis], 2);
        for (int slot = 0; slot < c->op->operand_count; slot++) {
            operand *tensor = &c->operands[slot];
            int own = axis - MAX(d->frame.rank - tensor->rank, 0);
            if (follows_frame(c, slot) && own >= 0 && (tensor->shape[own] != 1 || d->frame.extents[axis] == 1)) {
                tensor->shape[own] = extent;
            }
        }
    }
}

static void misshape(operand *tensor, rng *random) {
    enum { EXTENT, ADD_AXIS, DROP_AXIS, SWAP, FLATTEN };
    static const uint8_t weights[] = {[EXTENT] = 55, [ADD_AXIS] = 15, [DROP_AXIS] = 10, [SWAP] = 12, [FLATTEN] = 8};
    int change = tensor->rank == 0 ? ADD_AXIS : PICK_WEIGHTED(random, weights);
    int axis = (int)random_below(random, MAX(tensor->rank, 1));
    int64_t extent = tensor->rank == 0 ? 1 : tensor->shape[axis];
    int64_t extents[] = {extent + 1, extent + 1, extent - 1, extent - 1, 1, 0, 2 * extent, extent / 2, 2, -1};
    if (change == EXTENT) {
        tensor->shape[axis] = PICK(random, extents);
    } else if (change == ADD_AXIS) {
        axis = random_one_in(random, 2) ? 0 : tensor->rank;
        insert_axis(tensor, axis, pick_percent(random, 70) ? 1 : 2);
    } else if (change == DROP_AXIS) {
        tensor->rank--;
        memmove(&tensor->shape[axis], &tensor->shape[axis + 1], (size_t)(tensor->rank - axis) * sizeof(int64_t));
    } else if (change == SWAP) {
        tensor->shape[axis] = tensor->shape[tensor->rank - 1];
        tensor->shape[tensor->rank - 1] = extent;
    } else {
        tensor->shape[0] = operand_count(tensor);
        tensor->rank = 1;
    }
    operand_set_dense_strides(tensor);
}

static void retype(operand *tensor, opfuzz_dtype dtype) {
    fills_convert(tensor, dtype);
    if (dtype_is_packed(dtype)) {
        operand_set_dense_strides(tensor);
        tensor->offset = 0;
    }
}

/* One tensor differs from the rest, or all that shared a dtype have one that the operator lacks. */
static void break_dtype(draft *d, int slot) {
    op_case *c = &d->call;
    opfuzz_dtype old = c->operands[slot].dtype;
    opfuzz_dtype dtype = PICK(&d->random, dtype_table).dtype;
    bool all = pick_percent(&d->random, 35);
    dtype = !all && pick_percent(&d->random, 50) ? pick_bit(&d->random, c->op->dtypes) : dtype;
    for (int other = 0; other < c->op->operand_count; other++) {
        if (other == slot || (all && c->operands[other].dtype == old)) {
            retype(&c->operands[other], dtype);
        }
    }
}

void break_one_rule(draft *d) {
    enum { NO_TENSOR, NO_DATA, RANK, NEGATIVE, SHAPE, DTYPE, OWN };
    const op_search *hooks = op_search_of(d->call.op);
    int own_weight = hooks->break_rule == NULL ? 0 : 20 + 10 * d->call.op->attr_count;
    const uint8_t weights[] = {[NO_TENSOR] = 7,
                               [NO_DATA] = 7,
                               [RANK] = 10,
                               [NEGATIVE] = 7,
                               [SHAPE] = 32,
                               [DTYPE] = 22,
                               [OWN] = (uint8_t)own_weight};
    int slot = (int)random_below(&d->random, d->call.op->operand_count);
    slot = d->call.operands[slot].absent ? 0 : slot;
    switch (PICK_WEIGHTED(&d->random, weights)) {
    case NO_TENSOR:
        d->call.operands[slot].absent = true;
        break;
    case NO_DATA:
        d->call.operands[slot].null_data = true;
        break;
    case RANK:
        raise_rank(d);
        break;
    case NEGATIVE:
        negate_extents(d);
        break;
    case SHAPE:
        misshape(&d->call.operands[slot], &d->random);
        if (op_search_is_data(d->call.op, slot) && pick_percent(&d->random, 40)) {
            draft_infer_outputs(d);
        }
        break;
    case DTYPE:
        break_dtype(d, slot);
        break;
    default:
        if (hooks->break_rule != NULL) {
            hooks->break_rule(d);
        }
    }
}
