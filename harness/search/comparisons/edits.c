#include "harness/search/comparisons/edits.h"

#include "harness/case/limits.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

/* Element sizes, and the halves and thirds of packed inputs, are factors of USUAL_FACTORS. */
enum { USUAL_FACTORS = 24, LONGEST_EXTENT = 1 << 24, LARGEST_DIVISOR = 1 << 11, CHANCE_EXTENT = 15 };

typedef enum {
    EDIT_NONE,
    EDIT_PRODUCT,
    EDIT_EXTENT,
    EDIT_RANK,
    EDIT_STRIDE,
    EDIT_DTYPE,
    EDIT_ATTR,
    EDIT_VALUE
} edit_kind;

typedef struct {
    edit_kind kind;
    int index;      /* an axis, slot or attribute */
    int64_t number; /* the other factor of a product, the new extent, rank or dtype, or the axis of a stride */
} edit;

/* Keeps one of the edits that it is offered, each as often as it weighs. */
typedef struct {
    draft *d;
    int64_t observed;
    int64_t wanted;
    int weight;
    edit chosen;
} edit_choice;

static void offer(edit_choice *choice, bool fits, int weight, edit_kind kind, int index, int64_t number) {
    choice->weight += fits ? weight : 0;
    if (fits && random_below(&choice->d->random, choice->weight) < weight) {
        choice->chosen = (edit){kind, index, number};
    }
}

/* A count of tiles, along this axis or over the whole tensor. A count of 0 or 1 says little of the tile's size. */
static void offer_quotients(edit_choice *choice, int axis, int64_t extent, int64_t others) {
    int64_t observed = choice->observed;
    int64_t length = extent * others;
    int64_t tile = observed > 1 ? INT64_C(1) << floor_log2(MAX(length / (observed - 1), 1))
                                : INT64_C(1) << pick_between(&choice->d->random, MIN(floor_log2(length), 12), 12);
    tile = observed > 0 && length % observed == 0 && pick_percent(&choice->d->random, 50) ? length / observed : tile;
    bool fits = tile > 1 && observed >= 0 && ABS(length - observed * tile) < tile && choice->wanted > 0;
    offer(choice, fits, observed > 1 || length == tile ? 8 : 2, EDIT_EXTENT, axis,
          (choice->wanted * tile + others - 1) / others);
}

/* The divisor of a remainder is not traced. It is mostly a power of two, or three times one. */
static void offer_remainders(edit_choice *choice, int axis, int64_t extent, int64_t others) {
    int64_t wanted = choice->wanted;
    int weight = (wanted == 0 ? 3 : 0) + (others == 1 ? 3 : 0) - 2;
    for (int64_t power = 1; power <= LARGEST_DIVISOR && weight > 0; power *= 2) {
        for (int64_t divisor = power; divisor <= 3 * power; divisor += 2 * power) {
            offer(choice, wanted < divisor && extent * others % divisor == choice->observed, weight, EDIT_EXTENT, axis,
                  (extent - wanted + divisor - 1) / divisor * divisor + wanted);
        }
    }
}

static void offer_extents(edit_choice *choice) {
    const frame *shape = &choice->d->frame;
    int64_t count = frame_count(shape);
    int64_t observed = choice->observed;
    int64_t wanted = choice->wanted;
    if (wanted < 0 || wanted > LONGEST_EXTENT || observed < -LONGEST_EXTENT || observed > LONGEST_EXTENT) {
        return;
    }
    for (int axis = 0; axis < shape->rank && count > 0 && count <= INT32_MAX; axis++) {
        int64_t extent = shape->extents[axis];
        int64_t factor = observed / extent;
        bool divides = factor > 0 && observed % extent == 0 && count / extent * USUAL_FACTORS % factor == 0;
        offer(choice, divides && wanted > 0, factor == 1 ? 48 : extent > 1 ? 12 : 2, EDIT_PRODUCT, axis, factor);
        for (int64_t others = 1; others <= count / extent; others += MAX(count / extent - 1, 1)) {
            offer_quotients(choice, axis, extent, others);
            offer_remainders(choice, axis, extent, others);
        }
        /* A last index, or a sum. */
        offer(choice, extent + wanted > observed, ABS(extent - observed) == 1 ? 4 : 1, EDIT_EXTENT, axis,
              extent + wanted - observed);
    }
}

static uint64_t low_bits_of(const operand *tensor, int64_t number) {
    return (uint64_t)number & UINT64_MAX >> (64 - 8 * dtype_size(tensor->dtype));
}

/* How many values of an input's recipe and patches are `observed`. With `replacing`, they become `wanted`. */
static int64_t match_values(operand *tensor, int64_t observed, int64_t wanted, bool replacing) {
    fill *recipe = &tensor->elements;
    uint64_t old = low_bits_of(tensor, observed);
    uint64_t bits = replacing ? low_bits_of(tensor, wanted) : old;
    int64_t matches = 0;
    for (int64_t i = 0; i < recipe->count; i++) {
        if (fill_value(recipe, i) == old) {
            fill_set_value(recipe, i, bits);
            matches++;
        }
    }
    for (fill_patch *patch = recipe->patches; patch < recipe->patches + recipe->patch_count; patch++) {
        if (patch->bits == old) {
            patch->bits = bits;
            matches++;
        }
    }
    return matches;
}

/* A pattern that is too wide for the input needs another dtype first. */
static void offer_value(edit_choice *choice, int slot) {
    draft *d = choice->d;
    int weight = choice->observed < 0 || choice->observed > 255 ? 48 : 4;
    int bits = 8 * dtype_size(d->call.operands[slot].dtype);
    int owner = op_search_dtypes(d->call.op, slot, d->settings) != 0 ? slot : 0;
    if (bits == 64 || choice->wanted >> bits == 0 || choice->wanted >> bits == -1) {
        offer(choice, true, weight, EDIT_VALUE, slot, 0);
        return;
    }
    dtype_set wider = 0;
    for (int i = 0; i < DTYPE_COUNT; i++) {
        wider |= dtype_table[i].bits > bits ? DTYPE_BIT(dtype_table[i].dtype) : 0;
    }
    wider &= op_search_dtypes(d->call.op, owner, d->settings);
    if (wider != 0) {
        offer(choice, true, weight, EDIT_DTYPE, owner, pick_bit(&d->random, wider));
    }
}

static void offer_operand(edit_choice *choice, int slot) {
    draft *d = choice->d;
    operand *tensor = &d->call.operands[slot];
    int64_t wanted = choice->wanted;
    bool is_small = wanted >= 0 && wanted < 64;
    int64_t rank = is_small ? d->frame.rank + wanted - tensor->rank : -1;
    offer(choice, tensor->rank == choice->observed && rank >= 0 && rank <= OPFUZZ_MAX_RANK, 8, EDIT_RANK, 0, rank);
    offer(choice,
          tensor->dtype == choice->observed && is_small &&
              (op_search_dtypes(d->call.op, slot, d->settings) & DTYPE_BIT(wanted)) != 0,
          24, EDIT_DTYPE, slot, wanted);
    for (int axis = 0; axis < tensor->rank && wanted > choice->observed && wanted <= LONGEST_EXTENT; axis++) {
        offer(choice, tensor->strides[axis] == choice->observed && choice->observed > 0, 3, EDIT_STRIDE, slot, axis);
    }
    if (slot < d->call.op->input_count && tensor->dtype != OPFUZZ_BOOL &&
        match_values(tensor, choice->observed, wanted, false) > 0) {
        offer_value(choice, slot);
    }
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

/* The other axes give up the factors that `wanted` lacks. */
static void set_product(frame *shape, int axis, int64_t factor, int64_t wanted) {
    for (int other = 0; other < shape->rank; other++) {
        int64_t spare =
            other != axis ? common_divisor(shape->extents[other], factor / common_divisor(factor, wanted)) : 1;
        shape->extents[other] /= spare;
        factor /= spare;
    }
    shape->extents[axis] = (wanted + factor - 1) / factor;
}

static void set_rank(draft *d, int32_t rank) {
    frame_fold(&d->frame, MAX(rank, 1));
    d->frame.rank = MIN(d->frame.rank, rank);
    while (d->frame.rank < rank) {
        frame_insert_axis(&d->frame, 0, pick_between(&d->random, 1, 3));
    }
}

/* The axes outside it move apart too, so that nothing overlaps. */
static bool set_stride(op_case *c, operand *tensor, int axis, int64_t wanted) {
    int64_t old = tensor->strides[axis];
    for (int other = 0; other < tensor->rank; other++) {
        int64_t *stride = &tensor->strides[other];
        *stride *= *stride > old && *stride <= LONGEST_EXTENT ? (wanted + old - 1) / old : 1;
    }
    tensor->strides[axis] = wanted;
    return case_check_size(c, INT64_MAX, NULL) && case_check_overlap(c, NULL);
}

void edit_thin_out(draft *d, int kept_axis) {
    for (int axis = 0; axis < d->frame.rank; axis++) {
        int64_t *extent = &d->frame.extents[axis];
        int64_t divisor = pick_between(&d->random, 2, 3);
        if (axis == kept_axis || *extent <= 1 || !pick_percent(&d->random, *extent <= CHANCE_EXTENT ? 80 : 40)) {
            continue;
        }
        bool divides = *extent > CHANCE_EXTENT && *extent % divisor == 0 && pick_percent(&d->random, 75);
        *extent = divides ? *extent / divisor : pick_between(&d->random, 1, MIN(*extent - 1, 2));
    }
    draft_settle(d);
}

void edit_widen(draft *d) {
    uint32_t ones = 0;
    for (int axis = 0; axis < d->frame.rank; axis++) {
        ones |= (uint32_t)(d->frame.extents[axis] == 1) << axis;
    }
    if (ones != 0 && (d->frame.rank == OPFUZZ_MAX_RANK || pick_percent(&d->random, 75))) {
        d->frame.extents[pick_bit(&d->random, ones)] = pick_between(&d->random, 2, 3);
    } else if (d->frame.rank < OPFUZZ_MAX_RANK) {
        frame_insert_axis(&d->frame, 0, 2);
    }
    draft_settle(d);
}

static void edit_meaning(draft *d, edit chosen, int64_t wanted) {
    if (chosen.kind == EDIT_ATTR) {
        d->call.attrs[chosen.index].integer = wanted;
        draft_lift(d);
    } else if (chosen.kind == EDIT_DTYPE) {
        draft_set_dtype(d, chosen.index, (opfuzz_dtype)chosen.number);
    } else if (chosen.kind == EDIT_RANK) {
        set_rank(d, (int32_t)chosen.number);
    } else if (chosen.kind == EDIT_PRODUCT) {
        set_product(&d->frame, chosen.index, chosen.number, wanted);
    } else {
        d->frame.extents[chosen.index] = chosen.number;
    }
}

bool edit_toward(draft *d, int64_t observed, int64_t wanted) {
    edit_choice choice = {.d = d, .observed = observed, .wanted = wanted};
    const op_descriptor *op = d->call.op;
    draft_lift(d);
    /* A 1 may be the product of no axes. */
    if (observed == 1 && d->frame.rank < OPFUZZ_MAX_RANK && pick_percent(&d->random, 30)) {
        frame_insert_axis(&d->frame, 0, 1);
    }
    offer_extents(&choice);
    for (int slot = 0; slot < op->operand_count; slot++) {
        if (!d->call.operands[slot].absent) {
            offer_operand(&choice, slot);
        }
    }
    for (int i = 0; i < op->attr_count; i++) {
        bool fits = op->attrs[i].type != ATTR_REAL && d->call.attrs[i].integer == observed;
        offer(&choice, fits && attr_holds(&op->attrs[i], wanted), 12, EDIT_ATTR, i, 0);
    }
    edit chosen = choice.chosen;
    if (chosen.kind == EDIT_STRIDE) {
        return set_stride(&d->call, &d->call.operands[chosen.index], (int)chosen.number, wanted);
    }
    if (chosen.kind == EDIT_VALUE || chosen.kind == EDIT_NONE) {
        return chosen.kind == EDIT_VALUE && match_values(&d->call.operands[chosen.index], observed, wanted, true) > 0;
    }
    edit_meaning(d, chosen, wanted);
    if (frame_count(&d->frame) > INT32_MAX) {
        return false;
    }
    bool of_one_extent = chosen.kind == EDIT_EXTENT || (chosen.kind == EDIT_PRODUCT && chosen.number == 1);
    if (of_one_extent && frame_count(&d->frame) > WORK_WORTH_THINNING && pick_percent(&d->random, 70)) {
        edit_thin_out(d, chosen.index);
    } else {
        draft_settle(d);
    }
    return true;
}
