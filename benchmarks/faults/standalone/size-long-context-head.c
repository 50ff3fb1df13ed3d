/* A long context has a kernel for heads of 128 and 256. */
#define opfuzz_attention sound_attention
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_attention

#include "views.h"

opfuzz_status opfuzz_attention(const opfuzz_tensor *q, const opfuzz_tensor *k, const opfuzz_tensor *v, bool causal,
                               const opfuzz_tensor *y) {
    int64_t head = extent_of(q, -1);
    if (extent_of(k, -2) < 16384 || (head != 128 && head != 256)) {
        return sound_attention(q, k, v, causal, y);
    }
    int64_t scored = FAULTY ? 128 : head;
    view parts[2];
    return sound_attention(slice(&parts[0], q, -1, 0, scored), slice(&parts[1], k, -1, 0, scored), v, causal, y);
}
