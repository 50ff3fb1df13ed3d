/* Rows of 112 elements are stored by a block copy, which counts its pitch in bursts of 32 bytes. */
#define opfuzz_silu sound_silu
#include "../formulas/activations.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_silu

#include "views.h"

opfuzz_status opfuzz_silu(const opfuzz_tensor *x, const opfuzz_tensor *y) {
    if (y->rank != 2 || y->shape[1] != 112 || y->strides[1] != 1 || y->strides[0] < 112) {
        return sound_silu(x, y);
    }
    int64_t burst = 32 / element_size(y);
    if (!FAULTY && y->strides[0] % burst != 0) {
        return sound_silu(x, y);
    }
    view out;
    copy_view(&out, y);
    out.strides[0] = y->strides[0] / burst * burst;
    return sound_silu(x, &out.tensor);
}
