/* Finds the page that holds an element, and has it computed if it is not kept. */
#include "oracles/core/vectorise.h"
#include "oracles/formula/evaluate/node.h"
#include "oracles/formula/step_shapes.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_SHIFT = 8, SHORT_PAGE_SHIFT = 3, GROUP_ELEMENTS = 512, HUGE_STEP = 1 << 20 };
_Static_assert(1 << PAGE_SHIFT == PIECE, "a page is read from a tensor in one piece");

/* Under AddressSanitizer an allocation costs more than a small step, so a small call makes do with one. */
enum { FIRST_BLOCK = 16384 };

static memory_block *create_block(size_t size, memory_block *next) {
    memory_block *block = malloc(sizeof *block + size);
    if (block == NULL) {
        abort(); /* the sizes are bounded, and no caller could go on */
    }
    block->next = next;
    return block;
}

void *evaluator_take(evaluator *self, size_t size) {
    size += -size % _Alignof(max_align_t);
    if (size > self->spare_size) {
        self->blocks = create_block(size, self->blocks);
        return self->blocks->bytes;
    }
    self->spare += size;
    self->spare_size -= size;
    return self->spare - size;
}

evaluator *evaluator_create(const formula_binding *binding, const op_call *call, const arithmetic *numbers,
                            const void *setting) {
    memory_block *block = create_block(FIRST_BLOCK, NULL);
    evaluator *self = (evaluator *)block->bytes;
    *self = (evaluator){.binding = binding,
                        .call = call,
                        .numbers = numbers,
                        .setting = setting,
                        .group = -1,
                        .blocks = block,
                        .spare = (char *)self,
                        .spare_size = FIRST_BLOCK};
    evaluator_take(self, sizeof *self);
    self->page_shift = numbers->slow && binding->largest_step < HUGE_STEP ? SHORT_PAGE_SHIFT : PAGE_SHIFT;
    self->page_length = 1 << self->page_shift;
    self->kept = step_shapes_kept(binding);
    self->group_length = numbers->slow ? 1 : evaluator_group_length(binding);
    size_t size = binding->variant->step_count * sizeof(node *);
    self->nodes = memset(evaluator_take(self, size), 0, size);
    return self;
}

void evaluator_destroy(evaluator *self) {
    for (memory_block *block = self != NULL ? self->blocks : NULL, *next; block != NULL; block = next) {
        next = block->next;
        free(block);
    }
}

void evaluator_forget(evaluator *self) {
    for (int i = 0; i < self->binding->variant->step_count; i++) {
        if (self->nodes[i] != NULL) {
            node_forget(self->nodes[i]);
        }
    }
}

int64_t evaluator_group_length(const formula_binding *binding) {
    int64_t fitting = GROUP_ELEMENTS / (binding->largest_step > 0 ? binding->largest_step : 1);
    fitting = fitting < binding->cells ? fitting : binding->cells;
    return fitting > 1 ? fitting : 1;
}

/* A reshape has its operand's elements in the same order. */
static node *node_of(evaluator *self, int step) {
    const formula_step *steps = self->binding->variant->steps;
    while (steps[step].op == STEP_RESHAPE) {
        step = steps[step].args[0];
    }
    if (self->nodes[step] == NULL) {
        self->nodes[step] = node_create(self, step);
    }
    return self->nodes[step];
}

static int64_t size_in_group(const evaluator *self, const node *target) {
    return target->bound->size * (target->step->batched ? self->group_cells : 1);
}

static int64_t tag_of(const evaluator *self, const node *target, int64_t page) {
    return 1 + page + (target->step->batched ? self->group * target->page_count : 0);
}

static void fill_page(evaluator *self, node *target, int64_t page, char *values) {
    formula_op op = target->step->op;
    int64_t start = page << self->page_shift;
    int64_t size = size_in_group(self, target);
    if (op == STEP_CUMSUM && target->keeps_all) {
        fill_all_running_sums(self, target, size);
        for (int64_t each = 0; each < target->page_count; each++) {
            target->headers[each] = (page_header){tag_of(self, target, each), false};
        }
        return;
    }
    int count = size - start < self->page_length ? (int)(size - start) : self->page_length;
    bool (*fill)(evaluator *, node *, int64_t, int, char *) = op <= STEP_IOTA                 ? fill_source
                                                              : formula_op_is_elementwise(op) ? fill_elementwise
                                                              : formula_op_is_move(op)        ? fill_move
                                                              : op == STEP_CUMSUM             ? fill_running_sum
                                                                                              : fill_reduction;
    bool alike = fill(self, target, start, count, values);
    target->headers[page & target->slot_mask] = (page_header){tag_of(self, target, page), alike};
}

static strip read_from(evaluator *self, node *target, int64_t index, int64_t stride, int64_t count) {
    size_t value_size = self->numbers->value_size;
    int64_t page = index >> self->page_shift;
    int64_t slot = page & target->slot_mask;
    char *values = target->values + (slot << self->page_shift) * value_size;
    if (target->headers[slot].tag != tag_of(self, target, page)) {
        fill_page(self, target, page, values);
    }
    int place = (int)(index & (self->page_length - 1));
    int64_t room = stride == 0   ? self->page_length
                   : stride == 1 ? self->page_length - place
                   : stride > 0  ? (self->page_length - 1 - place) / stride + 1
                                 : place / -stride + 1;
    int taken = (int)(room < count ? room : count);
    if (target->headers[slot].alike) {
        return (strip){values, 0, taken};
    }
    return (strip){values + place * value_size, taken > 1 ? (int)stride : 0, taken};
}

strip node_read(evaluator *self, int step, int64_t index, int64_t stride, int64_t count) {
    return read_from(self, node_of(self, step), index, stride, count);
}

int node_read_operand(evaluator *self, node *target, int operand, int64_t index, int64_t stride, int64_t count) {
    node_operand *source = &target->operands[operand];
    node *other = node_of(self, source->step);
    strip part = read_from(self, other, index, stride, count);
    if (!other->keeps_all && operand + 1 < target->operand_count) {
        size_t size = self->numbers->value_size;
        if (source->copy == NULL) {
            source->copy = evaluator_take(self, self->page_length * size);
        }
        for (int i = 0; i < (part.stride == 0 ? 1 : part.count); i++) {
            memcpy(source->copy + i * size, (const char *)part.first + (ptrdiff_t)i * part.stride * (ptrdiff_t)size,
                   size);
        }
        part = (strip){source->copy, part.stride != 0, part.count};
    }
    target->strips[operand] = part;
    return part.count;
}

strip evaluator_read(evaluator *self, int step, int64_t index, int64_t count) {
    int64_t size = self->binding->steps[step].size;
    if (self->binding->variant->steps[step].batched) {
        self->group = index / (size * self->group_length);
        int64_t cells_left = self->binding->cells - self->group * self->group_length;
        self->group_cells = cells_left < self->group_length ? cells_left : self->group_length;
        index -= self->group * self->group_length * size;
        size *= self->group_cells;
    }
    return node_read(self, step, index, 1, size - index < count ? size - index : count);
}
