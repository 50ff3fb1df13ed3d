#include "harness/run/session/protocol.h"

#include "harness/case/circumstances.h"

enum { VALUE_ALIGNMENT = 64 };

bool shared_tensors_pack(shared_tensors *out, const op_case *c, int first, int last, shared_block *block, size_t start,
                         GError **error) {
    *out = (shared_tensors){.end = start};
    for (int slot = first; slot < last; slot++) {
        const fill *recipe = &c->operands[slot].elements;
        if (c->operands[slot].absent) {
            continue;
        }
        size_t size = (size_t)(recipe->count * recipe->width);
        out->fills[slot] = *recipe;
        out->offsets[slot] = out->end;
        out->end += (size + VALUE_ALIGNMENT - 1) / VALUE_ALIGNMENT * VALUE_ALIGNMENT;
        if (!shared_block_reserve(block, out->end, error)) {
            return false;
        }
        if (size > 0) {
            memcpy((uint8_t *)block->bytes + out->offsets[slot], recipe->values, size);
        }
    }
    return true;
}

fill shared_tensors_view(const shared_tensors *in, int slot, const shared_block *block) {
    fill view = in->fills[slot];
    view.values = (uint8_t *)block->bytes + in->offsets[slot];
    return view;
}

bool shared_calls_pack(shared_calls *out, const GPtrArray *calls, shared_block *block, size_t start, GError **error) {
    *out = (shared_calls){calls_count(calls), start, start};
    for (guint i = 0; i < out->count; i++) {
        size_t size = 0;
        const void *bytes = g_bytes_get_data(calls->pdata[i], &size);
        if (!shared_block_reserve(block, out->end + sizeof size + size, error)) {
            return false;
        }
        memcpy(mempcpy((uint8_t *)block->bytes + out->end, &size, sizeof size), bytes, size);
        out->end += sizeof size + size;
    }
    return true;
}

GPtrArray *shared_calls_unpack(const shared_calls *in, const shared_block *block) {
    GPtrArray *calls = in->count > 0 ? calls_create() : NULL;
    const uint8_t *next = (const uint8_t *)block->bytes + in->start;
    for (size_t size = 0; calls_count(calls) < in->count; next += sizeof size + size) {
        memcpy(&size, next, sizeof size);
        g_ptr_array_add(calls, g_bytes_new(next + sizeof size, size));
    }
    return calls;
}

void summarize_targets(const checker *checking, int count, target_summary *summaries) {
    for (int i = 0; i < count; i++) {
        const target *made = checker_target(checking, i);
        summaries[i].ops = made->ops;
        g_strlcpy(summaries[i].build, made->build, sizeof summaries[i].build);
    }
}
