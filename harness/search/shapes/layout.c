#include "harness/search/shapes/layout.h"

#include "harness/search/pick.h"

enum {
    LARGEST_GAP = 1024,
    LARGEST_OFFSET = 256,
    /* Each step along a far axis touches a page of its own. */
    FAR_EXTENT_USUAL = 9,
    FAR_EXTENT_MOST = 130,
    /* Keeps far rows aligned for vector code, and a wrapped offset off the row's first element. */
    FAR_SKEW = 64,
};

void layout_clear(layout *plan) {
    *plan = (layout){.order = {0, 1, 2, 3, 4, 5, 6, 7}};
}

static int axis_at(const operand *tensor, int depth) {
    return tensor->rank - 1 - depth;
}

static bool takes_room(const operand *tensor, int depth) {
    int axis = axis_at(tensor, depth);
    return axis >= 0 && tensor->shape[axis] > 1 && tensor->strides[axis] > 0;
}

static void swap_order(layout *plan, int first, int second) {
    uint8_t depth = plan->order[first];
    plan->order[first] = plan->order[second];
    plan->order[second] = depth;
}

static void read_order(layout *plan, const operand *tensor) {
    for (int i = 0; i < OPFUZZ_MAX_RANK; i++) {
        for (int j = i + 1; j < OPFUZZ_MAX_RANK && takes_room(tensor, plan->order[i]); j++) {
            if (takes_room(tensor, plan->order[j]) &&
                tensor->strides[axis_at(tensor, plan->order[j])] < tensor->strides[axis_at(tensor, plan->order[i])]) {
                swap_order(plan, i, j);
            }
        }
    }
}

void layout_read(layout *plan, const operand *tensor) {
    layout_clear(plan);
    if (operand_count(tensor) == 0) {
        return;
    }
    plan->offset = tensor->offset % LARGEST_OFFSET;
    read_order(plan, tensor);
    int64_t packed = 1;
    for (int i = 0; i < MIN(tensor->rank, OPFUZZ_MAX_RANK); i++) {
        int depth = plan->order[i];
        int axis = axis_at(tensor, depth);
        int64_t stride = tensor->strides[axis];
        if (takes_room(tensor, depth)) {
            plan->gaps[depth] = ABS(stride - packed) <= LARGEST_GAP ? stride - packed : 0;
            packed = stride * tensor->shape[axis];
        } else if (tensor->shape[axis] > 1) {
            plan->repeated |= UINT32_C(1) << depth;
        } else if (stride != packed) {
            plan->odd_units = true;
            plan->unit_stride = stride % LARGEST_GAP;
        }
    }
}

int64_t layout_pick_offset(rng *random) {
    static const int64_t offsets[] = {1, 1, 2, 3, 4, 8, 16};
    return pick_percent(random, 70) ? PICK(random, offsets) : pick_between(random, 1, 70);
}

static void permute(layout *plan, rng *random, int32_t rank) {
    int style = (int)random_below(random, 4);
    for (int i = 0; i < rank - 1; i++) {
        if (style == 0 && i == 0) { /* a transposed matrix */
            swap_order(plan, 0, 1);
        } else if (style == 1 && i < rank / 2) { /* column-major */
            swap_order(plan, i, rank - 1 - i);
        } else if (style == 2 || (style == 3 && i > 0)) { /* any order, or any that keeps the rows whole */
            swap_order(plan, i, (int)pick_between(random, i, rank - 1));
        }
    }
}

void layout_disturb(layout *plan, rng *random, int32_t rank) {
    enum { PAD, PITCH, STEP, HALVE, PERMUTE, REPEAT, ODD_UNITS, OFFSET };
    static const uint8_t weights[] = {[PAD] = 18,     [PITCH] = 8,   [STEP] = 16,     [HALVE] = 6,
                                      [PERMUTE] = 22, [REPEAT] = 14, [ODD_UNITS] = 6, [OFFSET] = 10};
    static const int64_t gaps[] = {1, 1, 2, 3, 4, 7, 8, 16, 32};
    static const int64_t unit_strides[] = {0, 0, 1, 2, 7, 1000, (INT64_C(1) << 32) + 1};
    int depth = (int)random_below(random, MAX(rank, 1));
    switch (PICK_WEIGHTED(random, weights)) {
    case PAD:
        plan->gaps[plan->order[MAX(depth, rank > 1)]] = PICK(random, gaps);
        break;
    case PITCH:
        plan->pitch = INT64_C(4) << random_below(random, 4);
        break;
    case STEP:
        plan->gaps[plan->order[0]] = pick_spread(random, 1, 4);
        /* Every second column of an odd number leaves rows closer than their extent times their step. */
        plan->gaps[plan->order[1]] -= pick_percent(random, 25);
        break;
    case HALVE:
        plan->halved ^= UINT32_C(1) << depth;
        break;
    case PERMUTE:
        permute(plan, random, rank);
        break;
    case REPEAT:
        plan->repeated = pick_percent(random, 20) ? UINT8_MAX : plan->repeated ^ (UINT32_C(1) << depth);
        break;
    case ODD_UNITS:
        plan->odd_units = true;
        plan->unit_stride = PICK(random, unit_strides);
        break;
    default:
        plan->offset = layout_pick_offset(random);
    }
}

void layout_apply(const layout *plan, operand *tensor) {
    int64_t packed = 1;
    int64_t span = 1;
    for (int i = 0; i < OPFUZZ_MAX_RANK; i++) {
        int depth = plan->order[i];
        int axis = axis_at(tensor, depth);
        if (axis < 0) {
            continue;
        }
        if (tensor->shape[axis] <= 1) {
            tensor->strides[axis] = plan->odd_units ? plan->unit_stride : packed;
        } else if ((plan->repeated >> depth & 1) != 0) {
            tensor->strides[axis] = 0;
        } else {
            int64_t stride = MAX((packed << (plan->halved >> depth & 1)) + plan->gaps[depth], span);
            stride += plan->pitch > 0 && span > 1 ? (plan->pitch - stride % plan->pitch) % plan->pitch : 0;
            tensor->strides[axis] = stride;
            span += (tensor->shape[axis] - 1) * stride;
            packed = stride * tensor->shape[axis];
        }
    }
    tensor->offset = dtype_is_packed(tensor->dtype) ? plan->offset / 2 * 2 : plan->offset;
}

static uint32_t axes_up_to(const operand *tensor, int64_t extent) {
    uint32_t axes = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        axes |= (uint32_t)(takes_room(tensor, axis_at(tensor, axis)) && tensor->shape[axis] <= extent) << axis;
    }
    return axes;
}

/* A stride from a small fixed set, so that pages are reused, at which the axis covers once to twice `distance`. */
static int64_t far_stride(int64_t distance, int64_t extent) {
    return (distance >> floor_log2(extent - 1)) + FAR_SKEW;
}

bool layout_spread_far(operand *tensor, rng *random) {
    uint32_t axes = axes_up_to(tensor, FAR_EXTENT_USUAL);
    axes = axes == 0 || pick_percent(random, 15) ? axes_up_to(tensor, FAR_EXTENT_MOST) : axes;
    if (axes == 0 || operand_count(tensor) == 0) {
        return false;
    }
    /* Passing the largest border passes the others too; the smaller ones find code that is right on one side only. */
    int64_t border = INT64_C(1) << (pick_percent(random, 60) ? 32 : 31);
    border /= pick_percent(random, 30) ? dtype_size(tensor->dtype) : 1;
    int outer = pick_bit(random, axes);
    uint32_t inner_axes = axes_up_to(tensor, FAR_EXTENT_USUAL) & ~(UINT32_C(1) << outer);
    /* Descriptors of block copies hold a stride in 16 or 24 bits. */
    static const int short_fields[] = {15, 16, 16, 24};
    int64_t field_limit = INT64_C(1) << PICK(random, short_fields);
    if (operand_span(tensor) <= field_limit && pick_percent(random, 15)) {
        tensor->strides[outer] = field_limit + FAR_SKEW;
    } else if (tensor->shape[outer] == 2 && inner_axes != 0 && pick_percent(random, 50)) {
        /* Neither axis reaches the border alone. */
        int inner = pick_bit(random, inner_axes);
        tensor->strides[inner] = far_stride(border / 4, tensor->shape[inner]);
        tensor->strides[outer] = border / 8 * 7;
    } else {
        tensor->strides[outer] = far_stride(border, tensor->shape[outer]);
    }
    return true;
}
