#include "harness/judge/causes/miswrite.h"

#include "harness/judge/causes/model.h"

static opfuzz_tensor layout_of(const operand *output) {
    return (opfuzz_tensor){
        .dtype = output->dtype, .rank = output->rank, .shape = output->shape, .strides = output->strides};
}

static uint64_t untouched(opfuzz_dtype dtype, uint8_t background) {
    return UINT64_MAX / UINT8_MAX * background >> (64 - (dtype_is_packed(dtype) ? 4 : 8 * dtype_size(dtype)));
}

bool miswrite_is_possible(const misreading *way, const op_case *c, uint8_t background) {
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        opfuzz_tensor layout = layout_of(&c->operands[slot]);
        int64_t last = operand_count(&c->operands[slot]) - 1;
        if ((way->slots >> slot & 1) != 0 &&
            (misreading_offset(way, &layout, last) == misreading_offset(NULL, &layout, last) ||
             recorded_element(c, slot, last) != untouched(layout.dtype, background))) {
            return false;
        }
    }
    return true;
}

static void store_astray(const misreading *way, operand *output, uint8_t background) {
    opfuzz_tensor layout = layout_of(output);
    fill *list = &output->elements;
    g_autofree int64_t *offsets = g_new(int64_t, list->count);
    g_autofree uint64_t *results = g_new(uint64_t, list->count);
    g_autoptr(GHashTable) memory = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (int64_t i = 0; i < list->count; i++) {
        offsets[i] = misreading_offset(way, &layout, i);
        results[i] = fill_value(list, i);
        g_hash_table_insert(memory, &offsets[i], &results[i]);
    }
    for (int64_t i = 0; i < list->count; i++) {
        int64_t offset = misreading_offset(NULL, &layout, i);
        const uint64_t *stored = g_hash_table_lookup(memory, &offset);
        fill_set_value(list, i, stored != NULL ? *stored : untouched(output->dtype, background));
    }
}

void miswrite_apply(const misreading *way, op_case *modelled, uint8_t background) {
    for (int slot = modelled->op->input_count; slot < modelled->op->operand_count; slot++) {
        if ((way->slots >> slot & 1) != 0) {
            store_astray(way, &modelled->operands[slot], background);
        }
    }
}
