/* The pages of inputs, constants, element-wise steps and moves. */
#include "oracles/formula/evaluate/node.h"
#include "oracles/formula/numbers.h"

/* Returns how many numbers it made: 1 if all are alike. */
static int read_tensor(node *target, opfuzz_dtype dtype, int64_t start, int count, double *numbers) {
    const ieee_format *format = ieee_format_of(dtype);
    if (format != NULL) {
        uint32_t bits[PIECE];
        traversal_read(&target->input, start, count, bits);
        count = memcmp(bits, bits + 1, (count - 1) * sizeof *bits) == 0 ? 1 : count;
        ieee_decode_all(format, bits, count, numbers);
        return count;
    }
    uint64_t bits[PIECE];
    traversal_read_wide(&target->input, start, count, bits);
    count = memcmp(bits, bits + 1, (count - 1) * sizeof *bits) == 0 ? 1 : count;
    for (int i = 0; i < count; i++) {
        numbers[i] = number_decode(dtype, bits[i]);
    }
    return count;
}

bool fill_source(evaluator *self, node *target, int64_t start, int count, char *values) {
    const formula_step *step = target->step;
    const formula_parameter *parameter = &self->binding->graph->parameters[step->parameter];
    double numbers[PIECE];
    opfuzz_dtype dtype = OPFUZZ_INT64;
    if (step->op == STEP_PARAMETER && parameter->kind == PARAMETER_TENSOR) {
        dtype = self->call->inputs[parameter->slot]->dtype;
        start += step->batched ? self->group * self->group_length * target->bound->size : 0;
        count = read_tensor(target, dtype, start, count, numbers);
    } else if (step->op == STEP_PARAMETER) {
        dtype = OPFUZZ_FLOAT32;
        numbers[0] = self->call->attrs[parameter->slot].real;
    } else if (step->op == STEP_CONSTANT) {
        dtype = OPFUZZ_FLOAT64;
        memcpy(numbers, step->values + start, count * sizeof *numbers);
    } else {
        for (int i = 0; i < count; i++) {
            numbers[i] = (double)(target->bound->start + start + i);
        }
    }
    self->numbers->load(self->setting, step, dtype, numbers, count, values);
    return count == 1;
}

/* A long axis of zeros gives the same page again and again. */
static void map_alike(evaluator *self, node *target, char *value) {
    size_t size = self->numbers->value_size;
    bool known = target->remembers;
    target->remembers = true;
    if (target->remembered == NULL) {
        target->remembered = evaluator_take(self, (target->operand_count + 1) * size);
    }
    for (int i = 0; i < target->operand_count; i++) {
        char *operand = target->remembered + (i + 1) * size;
        known = known && memcmp(operand, target->strips[i].first, size) == 0;
        memcpy(operand, target->strips[i].first, size);
    }
    if (!known) {
        self->numbers->map(self->setting, target->step, target->strips, 1, target->remembered);
    }
    memcpy(value, target->remembered, size);
}

static void repeat(char *values, const void *value, size_t size, int count) {
    for (int i = 0; i < count; i++) {
        memcpy(values + i * size, value, size);
    }
}

bool fill_elementwise(evaluator *self, node *target, int64_t start, int count, char *values) {
    size_t size = self->numbers->value_size;
    for (int done = 0; done < count;) {
        int64_t run = count - done;
        bool alike = true;
        for (int i = 0; i < target->operand_count; i++) {
            const index_map *map = &target->operands[i].map;
            int64_t index = index_map_locate(map, start + done, &run);
            run = node_read_operand(self, target, i, index, map->strides[0], run);
            alike &= target->strips[i].stride == 0;
        }
        char *place = values + done * size;
        if (!alike || run == 1) {
            self->numbers->map(self->setting, target->step, target->strips, (int)run, place);
        } else {
            map_alike(self, target, place);
            if (run == count) {
                return true;
            }
            repeat(place + size, place, size, (int)run - 1);
        }
        done += (int)run;
    }
    return false;
}

static strip read_concatenated(evaluator *self, const node *target, int64_t index, int64_t count) {
    const oracle_shape *shape = &target->bound->shape;
    int axis = target->step->axis;
    int64_t inner = oracle_product(shape->extents + axis + 1, shape->rank - axis - 1);
    int64_t outer = index / (inner * shape->extents[axis]);
    int64_t place = index % (inner * shape->extents[axis]);
    for (const node_operand *part = target->operands;; part++) {
        const bound_step *bound = &self->binding->steps[part->step];
        int64_t length = inner * bound->shape.extents[axis];
        if (place < length) {
            bool batched = self->binding->variant->steps[part->step].batched;
            int64_t source = batched ? outer * length + place : (outer * length + place) % bound->size;
            return node_read(self, part->step, source, 1, length - place < count ? length - place : count);
        }
        place -= length;
    }
}

bool fill_move(evaluator *self, node *target, int64_t start, int count, char *values) {
    ptrdiff_t size = (ptrdiff_t)self->numbers->value_size;
    const node_operand *operand = &target->operands[0];
    bool alike = true;
    for (int done = 0; done < count;) {
        int64_t run = count - done;
        strip part;
        if (target->step->op == STEP_CONCATENATE) {
            part = read_concatenated(self, target, start + done, run);
        } else {
            int64_t index = index_map_locate(&operand->map, start + done, &run);
            part = node_read(self, operand->step, index, operand->map.strides[0], run);
        }
        if (alike && part.stride == 0 && (done == 0 || memcmp(values, part.first, size) == 0)) {
            memcpy(values, part.first, size);
        } else {
            repeat(values + size, values, size, alike ? done - 1 : 0);
            alike = false;
            for (int i = 0; i < part.count; i++) {
                memcpy(values + (done + i) * size, (const char *)part.first + size * i * part.stride, size);
            }
        }
        done += part.count;
    }
    return alike;
}
