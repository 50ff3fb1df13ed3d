#include "harness/case/operand.h"

#include <inttypes.h>
#include <stddef.h>

static int64_t saturated_product(int64_t a, int64_t b) {
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static int64_t stored_extent(const operand *tensor, int axis) {
    return tensor->strides[axis] == 0 ? MIN(tensor->shape[axis], 1) : tensor->shape[axis];
}

int64_t operand_count(const operand *tensor) {
    int64_t count = !tensor->absent;
    for (int axis = 0; axis < tensor->rank; axis++) {
        count = saturated_product(count, MAX(tensor->shape[axis], 0));
    }
    return count;
}

int64_t operand_stored_count(const operand *tensor) {
    int64_t count = !tensor->absent;
    for (int axis = 0; axis < tensor->rank; axis++) {
        count = saturated_product(count, MAX(stored_extent(tensor, axis), 0));
    }
    return count;
}

int64_t operand_span(const operand *tensor) {
    if (operand_count(tensor) == 0) {
        return 0;
    }
    int64_t span = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (__builtin_add_overflow(span, saturated_product(tensor->shape[axis] - 1, tensor->strides[axis]), &span)) {
            return INT64_MAX;
        }
    }
    return span;
}

void operand_set_dense_strides(operand *tensor) {
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        tensor->strides[axis] = stride;
        stride = saturated_product(stride, MAX(tensor->shape[axis], 1));
    }
}

void operand_set_shape(operand *tensor, int32_t rank, const int64_t *shape) {
    tensor->rank = rank;
    tensor->offset = 0;
    for (int axis = 0; axis < rank; axis++) {
        tensor->shape[axis] = shape[axis];
    }
    operand_set_dense_strides(tensor);
}

bool operand_is_dense(const operand *tensor) {
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != stride) {
            return operand_count(tensor) == 0;
        }
        stride = saturated_product(stride, MAX(tensor->shape[axis], 1));
    }
    return true;
}

bool operand_is_plain(const operand *tensor) {
    return tensor->absent || (operand_is_dense(tensor) && tensor->offset == 0);
}

bool operand_same_shape(const operand *a, const operand *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

void operand_coordinates(const operand *tensor, int64_t index, int64_t *coordinates) {
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        int64_t extent = MAX(tensor->shape[axis], 1);
        coordinates[axis] = index % extent;
        index /= extent;
    }
}

int64_t operand_index(const operand *tensor, const int64_t *coordinates) {
    int64_t index = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        index = index * tensor->shape[axis] + coordinates[axis];
    }
    return index;
}

uint64_t operand_element(const operand *tensor, const int64_t *coordinates) {
    int64_t stored = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->strides[axis] != 0) {
            stored = stored * tensor->shape[axis] + coordinates[axis];
        }
    }
    return fill_element(&tensor->elements, tensor->dtype, stored);
}

void operand_list_elements(operand *tensor) {
    int64_t count = operand_stored_count(tensor);
    if (fill_is_list(&tensor->elements, count)) {
        return;
    }
    fill list = {0};
    fill_reset(&list, FILL_CYCLE, tensor->dtype, count);
    fill_expand(&tensor->elements, tensor->dtype, 0, count, list.values);
    fill_release(&tensor->elements);
    tensor->elements = list;
}

void operand_copy(operand *to, const operand *from) {
    memcpy(to, from, offsetof(operand, elements));
    fill_copy(&to->elements, &from->elements);
}

bool operand_set_broadcast_shape(operand *result, const operand *operands, int count) {
    int64_t shape[CASE_MAX_RANK];
    int32_t rank = 0;
    for (int axis = 0; axis < CASE_MAX_RANK; axis++) {
        shape[axis] = 1;
    }
    bool fits = true;
    for (const operand *tensor = operands; tensor < operands + count; tensor++) {
        for (int axis = 0; axis < tensor->rank && !tensor->absent; axis++) {
            int64_t *extent = &shape[CASE_MAX_RANK - tensor->rank + axis];
            *extent = *extent == 1 ? tensor->shape[axis] : *extent;
            fits = fits && (tensor->shape[axis] == 1 || tensor->shape[axis] == *extent);
            rank = MAX(rank, tensor->rank);
        }
    }
    operand_set_shape(result, rank, shape + CASE_MAX_RANK - rank);
    return fits;
}

list_text format_list(const int64_t *numbers, int32_t count) {
    list_text result = {"["};
    size_t length = 1;
    for (int i = 0; i < count; i++) {
        length += (size_t)g_snprintf(result.text + length, sizeof result.text - length, "%s%" PRId64, i > 0 ? ", " : "",
                                     numbers[i]);
    }
    g_strlcat(result.text, "]", sizeof result.text);
    return result;
}

list_text operand_format_index(const operand *tensor, int64_t index) {
    int64_t coordinates[CASE_MAX_RANK] = {0};
    operand_coordinates(tensor, index, coordinates);
    return format_list(coordinates, tensor->rank);
}
