/* The passes that drop axes and extents. */
#include "harness/run/shrink/shrinker.h"

/* On a longer axis, only large pieces are tried for removal. */
enum { FINELY_CUT = 64, COARSE_PIECES = 4, WHOLE_FRAME = -1 };

/* An axis of the frame, or of one tensor alone. */
typedef struct {
    int slot;
    int axis;
} axis_handle;

static int64_t extent_of(const shrinker *self, axis_handle handle) {
    return handle.slot == WHOLE_FRAME ? case_frame(self->best).shape[handle.axis]
                                      : self->best->operands[handle.slot].shape[handle.axis];
}

static bool offer_pick(shrinker *self, axis_handle handle, axis_pick pick) {
    if (shrinker_stopped(self)) {
        return false;
    }
    int64_t before = extent_of(self, handle);
    window kept = {0};
    kept.axes[handle.axis] = pick;
    if (handle.slot == WHOLE_FRAME) {
        case_cut(&self->candidate, self->best, &kept);
    } else {
        operand_slice(&shrinker_draft(self)->operands[handle.slot], &self->best->operands[handle.slot], &kept);
    }
    return shrinker_offer(self) && extent_of(self, handle) < before;
}

static bool offer_end(shrinker *self, axis_handle handle, bool back, int64_t length) {
    return offer_pick(self, handle, pick_range(back ? extent_of(self, handle) - length : 0, length));
}

/* 1, 2, 3, 4, 5, 6, 8, 9, 10, 16, 17, 18 and so on: faults gather just past powers of two. */
static int64_t next_length(int64_t length) {
    int64_t power = INT64_C(1) << (g_bit_storage((gulong)length) - 1);
    return MIN(length - power < 2 ? length + 1 : 2 * power, 2 * power);
}

/* Rises from the shortest, since a case that passes costs less than one that crashes or hangs. */
static void keep_one_end(shrinker *self, axis_handle handle, bool back) {
    int64_t too_short = 0;
    for (int64_t length = 1; length < extent_of(self, handle) && !offer_end(self, handle, back, length);
         length = next_length(length)) {
        too_short = length;
    }
    while (extent_of(self, handle) - too_short > 1 && !shrinker_stopped(self)) {
        int64_t middle = too_short + (extent_of(self, handle) - too_short) / 2;
        too_short = offer_end(self, handle, back, middle) ? too_short : middle;
    }
}

static void remove_pieces(shrinker *self, axis_handle handle) {
    for (int64_t piece = (INT64_C(1) << g_bit_storage((gulong)extent_of(self, handle))) / 2; piece > 0; piece /= 2) {
        if (extent_of(self, handle) > FINELY_CUT && extent_of(self, handle) / piece > 2 * (int64_t)COARSE_PIECES) {
            return;
        }
        for (int64_t first = 0; first < extent_of(self, handle) && piece < extent_of(self, handle);) {
            first += offer_pick(self, handle, pick_without(extent_of(self, handle), first, piece)) ? 0 : piece;
        }
    }
}

/* The failing element's cell, where it is known. */
static bool find_cell(const shrinker *self, window *cell) {
    const finding *found = &self->found;
    bool known =
        finding_is_of_element(found) && found->slot >= self->best->op->input_count && self->broken_rule == NULL;
    if (known) {
        case_cell(self->best, found->slot, found->index, cell);
    }
    return known;
}

static void shorten(shrinker *self, axis_handle handle) {
    window cell;
    if (extent_of(self, handle) > 1 && handle.slot == WHOLE_FRAME && find_cell(self, &cell)) {
        offer_pick(self, handle, cell.axes[handle.axis]);
    }
    if (extent_of(self, handle) > 1) {
        keep_one_end(self, handle, false);
        keep_one_end(self, handle, true);
        remove_pieces(self, handle);
    }
}

void shrink_to_cell(shrinker *self) {
    window cell;
    if (find_cell(self, &cell)) {
        case_isolate(&self->candidate, self->best, self->found.slot, self->found.index);
        if (shrinker_offer(self)) {
            return;
        }
    }
    /* Where any case fails, one bold step saves many crashes. */
    operand frame = case_frame(self->best);
    for (int axis = 0; axis < frame.rank; axis++) {
        cell.axes[axis] = pick_range(0, 1);
    }
    case_cut(&self->candidate, self->best, &cell);
    case_pack(&self->candidate);
    shrinker_offer(self);
}

/* A scalar is no plainer than a list of one, and many kernels treat it apart. */
static void drop_axes(shrinker *self) {
    op_case *draft = shrinker_draft(self);
    for (int axis = case_frame(draft).rank - 2; axis >= 0; axis--) {
        case_drop_axis(draft, axis);
    }
    shrinker_offer(self);
    for (int axis = case_frame(self->best).rank - 1; axis >= 0; axis--) {
        int rank = case_frame(self->best).rank;
        if (rank > 1 && axis < rank && case_drop_axis(shrinker_draft(self), axis)) {
            shrinker_offer(self);
        }
    }
    for (int axis = case_frame(self->best).rank - 2; axis >= 0; axis--) {
        if (axis + 1 < case_frame(self->best).rank && case_merge_axes(shrinker_draft(self), axis)) {
            shrinker_offer(self);
        }
    }
}

/* The tensors of an invalid call need not fit one another, and some never follow the frame. */
static void shrink_alone(shrinker *self, int slot) {
    const operand *tensor = &self->best->operands[slot];
    for (int axis = tensor->rank - 1; axis >= 0 && !tensor->absent; axis--) {
        if (axis < tensor->rank) {
            shorten(self, (axis_handle){slot, axis});
        }
        if (axis < tensor->rank && tensor->rank > 1 && tensor->shape[axis] == 1) {
            operand_drop_axis(&shrinker_draft(self)->operands[slot], axis);
            shrinker_offer(self);
        }
    }
}

/* Shortens every axis of one extent at once, which keeps element counts equal where shapes are not. */
static void shorten_alike(shrinker *self, int64_t extent) {
    for (int64_t length = 1; length < MIN(extent, 3); length++) {
        op_case *draft = shrinker_draft(self);
        for (int slot = 0; slot < draft->op->operand_count; slot++) {
            const operand *tensor = &self->best->operands[slot];
            window kept = {0};
            for (int axis = 0; axis < tensor->rank; axis++) {
                kept.axes[axis] = tensor->shape[axis] == extent ? pick_range(0, length) : (axis_pick){0};
            }
            operand_slice(&draft->operands[slot], tensor, &kept);
        }
        if (shrinker_offer(self)) {
            return;
        }
    }
}

void shrink_shapes(shrinker *self) {
    drop_axes(self);
    for (int axis = 0; axis < case_frame(self->best).rank; axis++) {
        shorten(self, (axis_handle){WHOLE_FRAME, axis});
    }
    for (int axis = 0; self->broken_rule != NULL && axis < self->best->operands[0].rank; axis++) {
        shorten_alike(self, self->best->operands[0].shape[axis]);
    }
    drop_axes(self);
    for (int slot = 0; slot < self->best->op->input_count; slot++) {
        int last = case_frame(self->best).rank - 1;
        if (self->broken_rule != NULL || case_axis_of(self->best, slot, last) < 0) {
            shrink_alone(self, slot);
        }
    }
}
