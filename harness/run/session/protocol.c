#include "harness/run/session/protocol.h"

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

void summarize_targets(const checker *checking, int count, target_summary *summaries) {
    for (int i = 0; i < count; i++) {
        const target *made = checker_target(checking, i);
        summaries[i].ops = made->ops;
        g_strlcpy(summaries[i].build, made->build, sizeof summaries[i].build);
    }
}
