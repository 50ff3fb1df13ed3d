#include "harness/judge/slice.h"

#include <stddef.h>

enum { LONGEST_NEW_LIST = 1 << 21 };

axis_pick pick_range(int64_t first, int64_t length) {
    return (axis_pick){1, {{first, length}}};
}

axis_pick pick_without(int64_t extent, int64_t first, int64_t length) {
    int64_t end = MIN(first + length, extent);
    return (axis_pick){2, {{0, first}, {end, extent - end}}};
}

axis_pick pick_spelled_out(axis_pick pick, int64_t extent) {
    return pick.count > 0 ? pick : pick_range(0, MAX(extent, 0));
}

int64_t pick_count_below(const axis_pick *pick, int64_t end) {
    int64_t count = pick->count > 0 ? 0 : end;
    for (int i = 0; i < pick->count; i++) {
        count += CLAMP(end - pick->ranges[i].first, 0, pick->ranges[i].length);
    }
    return count;
}

int64_t pick_source_position(const axis_pick *pick, int64_t position) {
    for (int i = 0; i < pick->count; i++) {
        if (position < pick->ranges[i].length) {
            return pick->ranges[i].first + position;
        }
        position -= pick->ranges[i].length;
    }
    return position;
}

/* The shape by which a tensor's fill is indexed. */
static operand stored_shape(const operand *tensor) {
    operand stored = {.rank = tensor->rank};
    for (int axis = 0; axis < tensor->rank; axis++) {
        stored.shape[axis] = tensor->strides[axis] == 0 ? MIN(tensor->shape[axis], 1) : tensor->shape[axis];
    }
    return stored;
}

static bool is_constant(const fill *recipe) {
    return recipe->count == 1 && (recipe->kind != FILL_RAMP || recipe->step == 0);
}

static void list_elements(operand *to, const operand *from, const window *kept) {
    operand stored = stored_shape(to);
    int64_t count = operand_count(&stored);
    fill_reset(&to->elements, FILL_CYCLE, to->dtype, count);
    int64_t position[CASE_MAX_RANK] = {0};
    for (int64_t i = 0; i < count; i++) {
        int64_t source[CASE_MAX_RANK];
        for (int axis = 0; axis < to->rank; axis++) {
            source[axis] = pick_source_position(&kept->axes[axis], position[axis]);
        }
        fill_set_value(&to->elements, i, operand_element(from, source));
        for (int axis = to->rank - 1; axis >= 0 && ++position[axis] == stored.shape[axis]; axis--) {
            position[axis] = 0;
        }
    }
}

static void move_patches(operand *to, const operand *from, const window *kept) {
    operand before = stored_shape(from);
    operand after = stored_shape(to);
    to->elements.patch_count = 0;
    for (int i = 0; i < from->elements.patch_count; i++) {
        fill_patch patch = from->elements.patches[i];
        bool stays = patch.index < operand_count(&before);
        int64_t position[CASE_MAX_RANK];
        operand_coordinates(&before, patch.index, position);
        for (int axis = 0; axis < from->rank; axis++) {
            if (from->strides[axis] != 0) {
                int64_t below = pick_count_below(&kept->axes[axis], position[axis]);
                stays = stays && pick_count_below(&kept->axes[axis], position[axis] + 1) > below;
                position[axis] = below;
            }
        }
        if (stays) {
            fill_add_patch(&to->elements, operand_index(&after, position), patch.bits);
        }
    }
}

/* Whether the kept elements are the first of those stored. */
static bool keeps_prefix(const operand *to, const operand *from, const window *kept) {
    bool outermost = true;
    for (int axis = 0; axis < from->rank; axis++) {
        int64_t extent = to->shape[axis];
        if (from->strides[axis] != 0) {
            if (outermost ? pick_count_below(&kept->axes[axis], extent) != extent : extent != from->shape[axis]) {
                return false;
            }
            outermost = outermost && extent == 1;
        }
    }
    return true;
}

static void slice_elements(operand *to, const operand *from, const window *kept) {
    const fill *recipe = &from->elements;
    int64_t count = operand_stored_count(to);
    bool shorter_than_list = recipe->count < count;
    if (recipe->kind == FILL_NONE ||
        (shorter_than_list && (is_constant(recipe) || keeps_prefix(to, from, kept) || count > LONGEST_NEW_LIST))) {
        fill_copy(&to->elements, recipe);
        move_patches(to, from, kept);
    } else {
        list_elements(to, from, kept);
    }
}

void operand_slice(operand *to, const operand *from, const window *kept) {
    memcpy(to, from, offsetof(operand, elements));
    if (from->absent) {
        fill_reset(&to->elements, FILL_NONE, OPFUZZ_FLOAT32, 0);
        return;
    }
    for (int axis = 0; axis < from->rank; axis++) {
        to->shape[axis] = pick_count_below(&kept->axes[axis], from->shape[axis]);
    }
    if (operand_same_shape(to, from)) {
        fill_copy(&to->elements, &from->elements);
        return;
    }
    if (operand_is_dense(from) && operand_count(from) > 0) {
        operand_set_dense_strides(to);
    }
    slice_elements(to, from, kept);
}

void operand_pack(operand *tensor) {
    operand packed = {.absent = tensor->absent, .null_data = tensor->null_data, .dtype = tensor->dtype};
    operand_set_shape(&packed, tensor->rank, tensor->shape);
    const fill *recipe = &tensor->elements;
    if (operand_stored_count(tensor) < operand_count(tensor) && operand_count(tensor) <= LONGEST_NEW_LIST &&
        recipe->kind != FILL_NONE && !(is_constant(recipe) && recipe->patch_count == 0)) {
        list_elements(&packed, tensor, &(window){0});
        fill_release(&tensor->elements);
    } else {
        packed.elements = tensor->elements;
    }
    *tensor = packed;
}

void operand_broadcast(operand *tensor, const operand *shape) {
    for (int axis = shape->rank - 1, own = tensor->rank - 1; axis >= 0; axis--, own--) {
        tensor->strides[axis] = own >= 0 && tensor->shape[own] != 1 ? tensor->strides[own] : 0;
        tensor->shape[axis] = shape->shape[axis];
    }
    tensor->rank = shape->rank;
    operand_pack(tensor);
}

void operand_drop_axis(operand *tensor, int axis) {
    tensor->rank--;
    for (; axis < tensor->rank; axis++) {
        tensor->shape[axis] = tensor->shape[axis + 1];
        tensor->strides[axis] = tensor->strides[axis + 1];
    }
}

int64_t operand_transposed_index(const operand *tensor, const int axes[2], bool inverse, int64_t index) {
    operand swapped = {.rank = tensor->rank};
    int64_t position[CASE_MAX_RANK];
    memcpy(swapped.shape, tensor->shape, sizeof swapped.shape);
    swapped.shape[axes[0]] = tensor->shape[axes[1]];
    swapped.shape[axes[1]] = tensor->shape[axes[0]];
    operand_coordinates(inverse ? tensor : &swapped, index, position);
    int64_t held = position[axes[0]];
    position[axes[0]] = position[axes[1]];
    position[axes[1]] = held;
    return operand_index(inverse ? &swapped : tensor, position);
}
