#include "harness/case/limits.h"

#include "harness/case/descriptor.h"
#include "harness/case/validity.h"

#include <inttypes.h>
#include <stdlib.h>

/* An element far from all others costs its page and a page of page table. */
enum { LONE_ELEMENT_COST = 8192, SPARSE_FROM_BYTES = 1 << 16, SPARSE_RATIO = 16, OVERLAP_TEST_LIMIT = 1 << 22 };

bool operand_is_sparse(const operand *tensor) {
    int64_t span = operand_span(tensor);
    return span > SPARSE_FROM_BYTES / dtype_size(tensor->dtype) && span / SPARSE_RATIO > operand_stored_count(tensor);
}

/* The axes that take room, by rising stride. */
static int axes_by_stride(const operand *tensor, int *axes) {
    int count = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] > 1 && tensor->strides[axis] > 0) {
            int place = count++;
            for (; place > 0 && tensor->strides[axes[place - 1]] > tensor->strides[axis]; place--) {
                axes[place] = axes[place - 1];
            }
            axes[place] = axis;
        }
    }
    return count;
}

static int64_t sparse_memory(const operand *tensor) {
    int axes[CASE_MAX_RANK];
    int count = axes_by_stride(tensor, axes);
    int64_t span = 1;
    int64_t memory = LONE_ELEMENT_COST;
    for (int i = 0; i < count; i++) {
        span += (tensor->shape[axes[i]] - 1) * tensor->strides[axes[i]];
        memory = (int64_t)MIN((double)memory * (double)tensor->shape[axes[i]],
                              (double)(dtype_bytes(tensor->dtype, span) + LONE_ELEMENT_COST));
    }
    return memory;
}

int64_t operand_memory(const operand *tensor) {
    return operand_is_sparse(tensor) ? sparse_memory(tensor) : dtype_bytes(tensor->dtype, operand_span(tensor));
}

static int64_t slot_memory(const op_case *c, int slot) {
    const operand *tensor = &c->operands[slot];
    if (tensor->absent || tensor->null_data) {
        return 0;
    }
    bool zeros = tensor->elements.kind != FILL_NONE && fill_is_zero(&tensor->elements);
    bool only_page_tables = slot < c->op->input_count && zeros && operand_is_dense(tensor);
    return only_page_tables ? operand_memory(tensor) / 512 : operand_memory(tensor);
}

int64_t case_memory(const op_case *c) {
    int64_t total = 0;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        total += slot_memory(c, slot);
    }
    return total;
}

static bool refuse(const op_case *c, int slot, const char *field, const char *cause, GError **error) {
    return fail(error, STATUS_BAD_INPUT, "%s.%s.%s: %s", slot < c->op->input_count ? "inputs" : "outputs",
                c->op->operands[slot].name, field, cause);
}

static bool check_operand_size(const op_case *c, int slot, GError **error) {
    const operand *tensor = &c->operands[slot];
    int64_t most = CASE_MAX_SPAN_BYTES / dtype_size(tensor->dtype);
    if (operand_count(tensor) > CASE_MAX_ELEMENTS) {
        return refuse(c, slot, "shape",
                      operand_count(tensor) == INT64_MAX ? "the number of elements overflows 64 bits"
                                                         : "more than the limit of 2^40 elements",
                      error);
    }
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->strides[axis] < 0) {
            return refuse(c, slot, "strides", "a stride is negative", error);
        }
    }
    if (operand_span(tensor) > most) {
        return refuse(c, slot, operand_is_dense(tensor) ? "shape" : "strides",
                      "the tensor spans more than the limit of 2^40 bytes", error);
    }
    if (tensor->offset < 0 || tensor->offset > most - operand_span(tensor)) {
        return refuse(c, slot, "offset", "negative, or past the limit of 2^40 bytes", error);
    }
    if (dtype_is_packed(tensor->dtype) && tensor->offset % 2 != 0) {
        return refuse(c, slot, "offset", "an FP4 tensor starts on a byte, so its offset must be even", error);
    }
    return true;
}

bool case_check_size(const op_case *c, int64_t memory_limit, GError **error) {
    int largest = 0;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        if (!c->operands[slot].absent && !check_operand_size(c, slot, error)) {
            return false;
        }
        largest = slot_memory(c, slot) > slot_memory(c, largest) ? slot : largest;
    }
    bool fits = case_memory(c) <= memory_limit;
    if (fits || error == NULL) {
        return fits;
    }
    g_autofree char *needed = g_format_size_full((guint64)case_memory(c), G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *limit = g_format_size_full((guint64)memory_limit, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *cause =
        g_strdup_printf("the case needs %s, past the memory limit of %s (see --memory)", needed, limit);
    return refuse(c, largest, "shape", cause, error);
}

bool operand_is_nested(const operand *tensor) {
    int axes[CASE_MAX_RANK];
    int count = axes_by_stride(tensor, axes);
    int64_t span = 1;
    for (int i = 0; i < count; i++) {
        if (tensor->strides[axes[i]] < span) {
            return false;
        }
        span += (tensor->shape[axes[i]] - 1) * tensor->strides[axes[i]];
    }
    return true;
}

static int compare_places(const void *a, const void *b) {
    int64_t first = ((const fill_patch *)a)->index;
    int64_t second = ((const fill_patch *)b)->index;
    return (first > second) - (first < second);
}

static bool elements_collide(const operand *tensor, bool sharing_allowed) {
    int64_t count = operand_count(tensor);
    g_autofree fill_patch *places = g_new0(fill_patch, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        int64_t coordinates[CASE_MAX_RANK];
        operand_coordinates(tensor, i, coordinates);
        for (int axis = 0; axis < tensor->rank; axis++) {
            places[i].index += coordinates[axis] * tensor->strides[axis];
        }
        places[i].bits = sharing_allowed ? operand_element(tensor, coordinates) : (uint64_t)i;
    }
    qsort(places, (size_t)count, sizeof *places, compare_places);
    for (int64_t i = 1; i < count; i++) {
        if (places[i].index == places[i - 1].index && places[i].bits != places[i - 1].bits) {
            return true;
        }
    }
    return false;
}

bool case_check_overlap(const op_case *c, GError **error) {
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        bool input = slot < c->op->input_count;
        if (!input && operand_stored_count(tensor) < operand_count(tensor)) {
            return refuse(c, slot, "strides", "an output's elements overlap", error);
        }
        if (operand_count(tensor) == 0 || operand_is_nested(tensor)) {
            continue;
        }
        if (operand_count(tensor) > OVERLAP_TEST_LIMIT) {
            return refuse(c, slot, "strides", "interleaved strides are limited to 2^22 elements", error);
        }
        if (elements_collide(tensor, input)) {
            return refuse(
                c, slot, "strides",
                input ? "two elements with different values share one address" : "an output's elements overlap", error);
        }
    }
    return true;
}

bool case_check_work(const op_case *c, GError **error) {
    return case_work(c) <= CASE_MAX_WORK || case_broken_rule(c) != NULL ||
           fail(error, STATUS_BAD_INPUT, "the call takes %" PRId64 " terms to compute, past the work limit of 2^34",
                case_work(c));
}
