/* The pages of reductions, matrix products and running sums. Terms always reach a total in order. */
#include "oracles/formula/evaluate/node.h"

#include <stddef.h>
#include <string.h>

/* From this many neighbouring results on, they are summed side by side, so that their terms are read in order. */
enum { SIDE_BY_SIDE = 4 };

static int64_t inner_size(const node *target) {
    const oracle_shape *shape = &target->bound->shape;
    return oracle_product(shape->extents + target->step->axis + 1, shape->rank - target->step->axis - 1);
}

/* The operand's elements, or the products of the two operands' elements. */
static strip read_terms(evaluator *self, node *target, const int64_t *indices, const int64_t *strides, int64_t count) {
    count = node_read_operand(self, target, 0, indices[0], strides[0], count);
    if (target->operand_count == 1) {
        return target->strips[0];
    }
    count = node_read_operand(self, target, 1, indices[1], strides[1], count);
    if (target->products == NULL) {
        target->products = evaluator_take(self, self->page_length * self->numbers->value_size);
    }
    bool alike = target->strips[0].stride == 0 && target->strips[1].stride == 0;
    self->numbers->map(self->setting, target->step, target->strips, alike ? 1 : (int)count, target->products);
    return (strip){target->products, !alike, (int)count};
}

static strip one_term(const evaluator *self, strip terms, int i) {
    return (strip){(const char *)terms.first + (ptrdiff_t)self->numbers->value_size * i * terms.stride, 0, 1};
}

static void sum_along(evaluator *self, node *target, const int64_t *firsts, int64_t length) {
    const int64_t strides[] = {target->operands[0].term_stride,
                               target->operands[target->operand_count - 1].term_stride};
    for (int64_t position = 0; position < length;) {
        const int64_t indices[] = {firsts[0] + position * strides[0], firsts[1] + position * strides[1]};
        strip terms = read_terms(self, target, indices, strides, length - position);
        self->numbers->add(self->setting, target->step, target->totals, terms, position, length);
        position += terms.count;
    }
}

static void sum_side_by_side(evaluator *self, node *target, const int64_t *firsts, int64_t length, int count) {
    const arithmetic *numbers = self->numbers;
    const node_operand *left = &target->operands[0];
    const node_operand *right = &target->operands[target->operand_count - 1];
    const int64_t strides[] = {left->map.strides[0], right->map.strides[0]};
    for (int64_t position = 0; position < length; position++) {
        for (int done = 0; done < count;) {
            const int64_t indices[] = {firsts[0] + position * left->term_stride + done * strides[0],
                                       firsts[1] + position * right->term_stride + done * strides[1]};
            strip terms = read_terms(self, target, indices, strides, count - done);
            char *totals = target->totals + done * numbers->total_size;
            bool added =
                numbers->add_to_each != NULL && numbers->add_to_each(self->setting, target->step, totals, terms);
            for (int i = 0; !added && i < terms.count; i++) {
                numbers->add(self->setting, target->step, totals + i * numbers->total_size, one_term(self, terms, i),
                             position, length);
            }
            done += terms.count;
        }
    }
}

bool fill_reduction(evaluator *self, node *target, int64_t start, int count, char *values) {
    const arithmetic *numbers = self->numbers;
    const formula_step *step = target->step;
    const oracle_shape *operand = &self->binding->steps[step->args[0]].shape;
    int64_t length = operand->extents[step->op == STEP_MATMUL ? operand->rank - 1 : step->axis];
    int64_t neighbours = step->op == STEP_MATMUL ? target->bound->shape.extents[step->rank - 1] : inner_size(target);
    if (target->totals == NULL) {
        target->totals =
            evaluator_take(self, (neighbours < SIDE_BY_SIDE ? 1 : self->page_length) * numbers->total_size);
    }
    for (int done = 0; done < count;) {
        int64_t run = neighbours < SIDE_BY_SIDE ? 1 : count - done;
        int64_t firsts[2] = {0};
        for (int i = 0; i < target->operand_count; i++) {
            firsts[i] = index_map_locate(&target->operands[i].map, start + done, &run);
        }
        for (int i = 0; i < run; i++) {
            numbers->begin(self->setting, step, target->totals + i * numbers->total_size);
        }
        if (run == 1) {
            sum_along(self, target, firsts, length);
        } else {
            sum_side_by_side(self, target, firsts, length, (int)run);
        }
        for (int i = 0; i < run; i++, done++) {
            numbers->finish(self->setting, step, target->totals + i * numbers->total_size, length,
                            values + done * numbers->value_size);
        }
    }
    return false;
}

/* Adds the terms `from` to `to` of the line that starts at `first`. Stores each sum, unless `values` is NULL. */
static void continue_line(evaluator *self, node *target, int64_t first, int64_t from, int64_t to, char *values) {
    const arithmetic *numbers = self->numbers;
    int64_t inner = inner_size(target);
    int64_t length = target->bound->shape.extents[target->step->axis];
    if (target->totals == NULL) {
        target->totals = evaluator_take(self, 2 * numbers->total_size);
    }
    if (from == 0) {
        numbers->begin(self->setting, target->step, target->totals);
    }
    for (int64_t position = from; position < to;) {
        strip terms = node_read(self, target->step->args[0], first + position * inner, inner, to - position);
        if (values == NULL) {
            numbers->add(self->setting, target->step, target->totals, terms, position, length);
        }
        for (int i = 0; values != NULL && i < terms.count; i++) {
            numbers->add(self->setting, target->step, target->totals, one_term(self, terms, i), position + i, length);
            numbers->finish(self->setting, target->step, target->totals, length,
                            values + (position + i - from) * inner * numbers->value_size);
        }
        position += terms.count;
    }
}

void fill_all_running_sums(evaluator *self, node *target, int64_t size) {
    int64_t inner = inner_size(target);
    int64_t length = target->bound->shape.extents[target->step->axis];
    for (int64_t line = 0; line < size / length; line++) {
        int64_t first = line / inner * inner * length + line % inner;
        continue_line(self, target, first, 0, length, target->values + first * self->numbers->value_size);
    }
}

/* Whether a page's terms are all alike and leave the total as it is, as zeros do. */
static bool total_stands_still(evaluator *self, node *target, int64_t start, int count, int64_t position) {
    size_t size = self->numbers->total_size;
    strip terms = node_read(self, target->step->args[0], start, 1, count);
    if (terms.stride != 0 || terms.count != count) {
        return false;
    }
    memcpy(target->totals + size, target->totals, size);
    self->numbers->add(self->setting, target->step, target->totals + size, terms, position,
                       target->bound->shape.extents[target->step->axis]);
    return memcmp(target->totals + size, target->totals, size) == 0;
}

bool fill_running_sum(evaluator *self, node *target, int64_t start, int count, char *values) {
    int64_t inner = inner_size(target);
    int64_t length = target->bound->shape.extents[target->step->axis];
    for (int done = 0; done < count;) {
        int64_t index = start + done;
        int64_t position = index / inner % length;
        int64_t first = index - position * inner;
        int64_t run = inner > 1 ? 1 : length - position < count - done ? length - position : count - done;
        bool same_group = target->next_sum_group == self->group || !target->step->batched;
        bool goes_on = inner == 1 && same_group && target->next_sum > first && target->next_sum <= index;
        continue_line(self, target, first, goes_on ? target->next_sum - first : 0, position, NULL);
        target->next_sum = index + run;
        target->next_sum_group = self->group;
        if (inner == 1 && run == count && total_stands_still(self, target, start, count, position)) {
            self->numbers->finish(self->setting, target->step, target->totals, length, values);
            return true;
        }
        continue_line(self, target, first, position, position + run, values + done * self->numbers->value_size);
        done += (int)run;
    }
    return false;
}
