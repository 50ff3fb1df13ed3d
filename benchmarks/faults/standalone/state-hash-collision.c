/* Dense calls run as one row, whose length is in a table of plans that is indexed by a hash of the shape. */
#define opfuzz_silu sound_silu
#include "../formulas/activations.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_silu

#include "views.h"

enum { PLANS = 251 };

opfuzz_status opfuzz_silu(const opfuzz_tensor *x, const opfuzz_tensor *y) {
    static struct {
        uint64_t hash;
        view key;
        int64_t count;
    } plans[PLANS];
    if (x->rank == 0 || element_count(x) == 0 || !is_dense(x) || !is_dense(y)) {
        return sound_silu(x, y);
    }
    uint64_t hash = 0;
    for (int d = 0; d < x->rank; d++) {
        hash ^= x->shape[d] + 0x9e3779b9U + hash * 64 + hash / 4;
    }
    uint64_t slot = hash % PLANS;
    if (plans[slot].hash != hash || (!FAULTY && !same_shape(&plans[slot].key.tensor, x))) {
        plans[slot].hash = hash;
        plans[slot].count = element_count(copy_view(&plans[slot].key, x));
    }
    view flat[2];
    for (int k = 0; k < 2; k++) {
        copy_view(&flat[k], k == 0 ? x : y);
        flat[k].tensor.rank = 1;
        flat[k].shape[0] = plans[slot].count;
        flat[k].strides[0] = 1;
    }
    return sound_silu(&flat[0].tensor, &flat[1].tensor);
}
