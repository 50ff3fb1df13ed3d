/* Common head sizes have a vector kernel for decoding, which computes one query for each head. */
#define opfuzz_attention sound_attention
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_attention

#include "views.h"

static bool has_vector_kernel(int64_t head) {
    static const int64_t heads[] = {32, 64, 72, 80, 96, 128, 256, 512};
    for (size_t i = 0; i < sizeof heads / sizeof *heads; i++) {
        if (heads[i] == head) {
            return true;
        }
    }
    return false;
}

opfuzz_status opfuzz_attention(const opfuzz_tensor *q, const opfuzz_tensor *k, const opfuzz_tensor *v, bool causal,
                               const opfuzz_tensor *y) {
    int64_t head = extent_of(q, -1);
    int64_t queries = extent_of(q, -2);
    bool decoding = queries > 0 && queries <= (FAULTY ? 8 : 1) && queries <= extent_of(k, -2);
    if (!decoding || !has_vector_kernel(head) || extent_of(v, -1) != head) {
        return sound_attention(q, k, v, causal, y);
    }
    view parts[2];
    return sound_attention(slice(&parts[0], q, -2, 0, 1), k, v, causal, slice(&parts[1], y, -2, 0, 1));
}
