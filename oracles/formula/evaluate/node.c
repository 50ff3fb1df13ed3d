/* Prepares a step for evaluation: its pages, and where its operands' elements lie. */
#include "oracles/formula/evaluate/node.h"

#include <string.h>

/* A step that cannot keep every element gains little from keeping more than these. */
enum { ROOM_FOR_RECENT = 1 << 15 };

static void add_axis(index_map *map, int64_t extent, int64_t stride) {
    int last = map->rank - 1;
    if (last >= 0 && map->extents[last] * map->strides[last] == stride) {
        map->extents[last] *= extent;
    } else if (extent > 1) {
        map->extents[map->rank] = extent;
        map->strides[map->rank++] = stride;
    }
}

int64_t index_map_locate(const index_map *map, int64_t index, int64_t *count) {
    int64_t place = map->offset;
    for (int axis = 0; axis + 1 < map->rank; axis++) {
        int64_t position = index % map->extents[axis];
        if (axis == 0 && map->extents[0] - position < *count) {
            *count = map->extents[0] - position;
        }
        place += position * map->strides[axis];
        index /= map->extents[axis];
    }
    return map->rank > 0 ? place + index * map->strides[map->rank - 1] : place;
}

/* For each axis of the step, the operand's stride: 0 where it is broadcast. A reduction leads to its first term. */
static void find_strides(const node *target, int number, const oracle_shape *shape, node_operand *operand,
                         int64_t *strides) {
    const formula_step *step = target->step;
    int64_t own[OPFUZZ_MAX_RANK] = {0};
    int added = step->rank - shape->rank;
    for (int axis = 0; axis < shape->rank; axis++) {
        own[axis] = shape->extents[axis] == 1 ? 0 : oracle_product(shape->extents + axis + 1, shape->rank - axis - 1);
        strides[added + axis] = own[axis];
    }
    if (step->op == STEP_TRANSPOSE) {
        for (int axis = 0; axis < step->rank; axis++) {
            strides[axis] = own[step->order[axis]];
        }
    } else if (step->op == STEP_SLICE) {
        operand->map.offset = target->bound->start * own[step->axis];
        strides[step->axis] *= target->bound->shape.extents[step->axis] > 1 ? step->stride : 0;
    } else if (step->op == STEP_MATMUL || formula_op_is_reduction(step->op)) {
        int axis = step->op == STEP_MATMUL ? step->rank - 1 - number : step->axis;
        operand->term_stride = strides[axis];
        strides[axis] = 0;
    }
}

static void map_operand(const evaluator *self, node *target, int number, int source) {
    node_operand *operand = &target->operands[number];
    const bound_step *bound = &self->binding->steps[source];
    int64_t strides[OPFUZZ_MAX_RANK] = {0};
    operand->step = source;
    find_strides(target, number, &bound->shape, operand, strides);
    for (int axis = target->step->rank - 1; axis >= 0; axis--) {
        add_axis(&operand->map, target->bound->shape.extents[axis], strides[axis]);
    }
    if (target->step->batched) {
        add_axis(&operand->map, self->group_length, self->binding->variant->steps[source].batched ? bound->size : 0);
    }
}

/* One block holds the node and its arrays. Only the values need not start as zeros. */
static node *allocate_node(evaluator *self, int64_t size, int operand_count) {
    bool keeps_all = size <= self->kept;
    int64_t page_count = (size + self->page_length - 1) >> self->page_shift;
    int64_t room = keeps_all ? size : self->kept < ROOM_FOR_RECENT ? self->kept : ROOM_FOR_RECENT;
    int64_t slot_count = keeps_all ? page_count : room >> self->page_shift;
    size_t front =
        sizeof(node) + operand_count * (sizeof(node_operand) + sizeof(strip)) + slot_count * sizeof(page_header);
    front += -front % _Alignof(max_align_t);
    node *target = evaluator_take(self, front + room * self->numbers->value_size);
    memset(target, 0, front);
    target->page_count = page_count;
    target->keeps_all = keeps_all;
    target->slot_mask = keeps_all ? INT64_MAX : slot_count - 1;
    target->operand_count = operand_count;
    target->operands = (node_operand *)(target + 1);
    target->strips = (strip *)(target->operands + operand_count);
    target->headers = (page_header *)(target->strips + operand_count);
    target->values = (char *)target + front;
    return target;
}

node *node_create(evaluator *self, int step) {
    const formula_step *own = &self->binding->variant->steps[step];
    const bound_step *bound = &self->binding->steps[step];
    bool by_factors = self->numbers->joins_runs && own->run.count > 0;
    node *target = allocate_node(self, bound->size * (own->batched ? self->group_length : 1),
                                 by_factors ? own->run.count : own->arg_count);
    target->step = own;
    target->bound = bound;
    target->next_sum = -1;
    for (int i = 0; i < target->operand_count; i++) {
        map_operand(self, target, i, by_factors ? own->run.factors[i].step : own->args[i]);
    }
    const formula_parameter *parameter = &self->binding->graph->parameters[own->parameter];
    if (own->op == STEP_PARAMETER && parameter->kind == PARAMETER_TENSOR) {
        cell_view view;
        formula_view_input(self->binding, self->call, parameter->slot, &view);
        traversal_open(&target->input, &view.tensor);
    }
    return target;
}

void node_forget(node *target) {
    memset(target->headers, 0, (target->keeps_all ? target->page_count : target->slot_mask + 1) * sizeof(page_header));
    target->remembers = false;
    target->next_sum = -1;
}
