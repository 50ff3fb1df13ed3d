#include "harness/judge/causes/misread.h"

#include "harness/case/descriptor.h"
#include "harness/case/memory/view.h"

static int64_t offset_limit(const misreading *way, opfuzz_dtype dtype) {
    return (INT64_C(1) << way->bits) / (way->in_bytes ? dtype_size(dtype) : 1);
}

static void add_ways(GArray *ways, const op_case *c, int first, int end, misreading way) {
    uint32_t far = 0;
    int rank = 0;
    for (int slot = first; slot < end; slot++) {
        const operand *tensor = &c->operands[slot];
        if (operand_span(tensor) > offset_limit(&way, tensor->dtype)) {
            far |= 1U << slot;
            rank = MAX(rank, tensor->rank);
        }
    }
    for (way.slots = far; way.slots > 0; way.slots = (way.slots - 1) & far) {
        for (way.spared = -1; way.spared < (rank > 1 ? rank : 0); way.spared++) {
            g_array_append_val(ways, way);
        }
    }
}

GArray *misreadings_of(const op_case *c, int first, int end) {
    GArray *ways = g_array_new(FALSE, FALSE, sizeof(misreading));
    for (int bits = 32; bits >= 16; bits -= 16) {
        add_ways(ways, c, first, end, (misreading){.bits = bits, .in_bytes = false});
        add_ways(ways, c, first, end, (misreading){.bits = bits, .in_bytes = true});
    }
    return ways;
}

void misreading_number(const misreading *way, op_case *numbered, const op_case *c) {
    case_copy(numbered, c);
    case_drop_recordings(numbered);
    for (int slot = 0; slot < c->op->input_count; slot++) {
        operand *input = &numbered->operands[slot];
        if ((way->slots >> slot & 1) != 0) {
            input->dtype = OPFUZZ_INT64;
            fill_reset(&input->elements, FILL_RAMP, OPFUZZ_INT64, 1);
            fill_set_value(&input->elements, 0, 0);
            input->elements.step = 1;
        }
    }
}

int64_t misreading_offset(const misreading *way, const opfuzz_tensor *tensor, int64_t number) {
    int64_t cut = 0;
    int64_t spared = 0;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        *(way == NULL || tensor->rank - 1 - axis == way->spared ? &spared : &cut) +=
            number % tensor->shape[axis] * tensor->strides[axis];
        number /= tensor->shape[axis];
    }
    return way == NULL ? spared : cut % offset_limit(way, tensor->dtype) + spared;
}

void misreading_read(const misreading *way, op_case *numbered, const op_case *c, const arena *memory) {
    for (int slot = 0; slot < c->op->input_count; slot++) {
        operand *input = &numbered->operands[slot];
        if ((way->slots >> slot & 1) == 0) {
            continue;
        }
        int64_t shape[CASE_MAX_RANK];
        opfuzz_tensor stored = view_stored(arena_view(memory, slot), shape);
        fill found = {0};
        fill_reset(&found, FILL_CYCLE, stored.dtype, operand_stored_count(input));
        for (int64_t i = 0; i < found.count; i++) {
            int64_t offset = misreading_offset(way, &stored, (int64_t)fill_element(&input->elements, OPFUZZ_INT64, i));
            fill_set_value(&found, i, bits_load(stored.data, dtype_size(stored.dtype), offset));
        }
        fill_release(&input->elements);
        input->elements = found;
        input->dtype = stored.dtype;
    }
}
