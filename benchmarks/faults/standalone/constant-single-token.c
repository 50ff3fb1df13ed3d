/* A dense input of one position has a kernel of its own, whose grid must cover the batch as well as the heads. */
#define opfuzz_rope sound_rope
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_rope

#include "views.h"

opfuzz_status opfuzz_rope(const opfuzz_tensor *x, const opfuzz_tensor *cosines, const opfuzz_tensor *sines,
                          bool interleaved, const opfuzz_tensor *y) {
    if (x->rank < 3 || extent_of(x, -2) != 1 || element_count(x) == 0 || !is_dense(x)) {
        return sound_rope(x, cosines, sines, interleaved, y);
    }
    int64_t batch = FAULTY ? 1 : x->shape[0];
    view parts[2];
    return sound_rope(slice(&parts[0], x, 0, 0, batch), cosines, sines, interleaved, slice(&parts[1], y, 0, 0, batch));
}
