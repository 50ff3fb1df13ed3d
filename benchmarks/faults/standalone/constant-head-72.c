/* Value heads of 72 and 104 are padded to whole tiles of 16. */
#define opfuzz_attention sound_attention
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_attention

#include "views.h"

opfuzz_status opfuzz_attention(const opfuzz_tensor *q, const opfuzz_tensor *k, const opfuzz_tensor *v, bool causal,
                               const opfuzz_tensor *y) {
    int64_t head = extent_of(v, -1);
    if (head != 72 && head != 104) {
        return sound_attention(q, k, v, causal, y);
    }
    int64_t tiles = FAULTY ? head / 16 : ceil_div(head, 16);
    int64_t end = smaller(16 * tiles, head);
    view parts[2];
    return sound_attention(q, k, slice(&parts[0], v, -1, 0, end), causal, slice(&parts[1], y, -1, 0, end));
}
