/* Few queries over many keys are split along the keys, by a kernel that is compiled once for each dtype and head. */
#define opfuzz_attention sound_attention
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_attention

#include "views.h"

enum { PROCESSORS = 132, MAX_SPLITS = 128, MAX_HEAD = 256 };

static int64_t choose_splits(int64_t query_blocks, int64_t key_blocks) {
    if (key_blocks <= 4 || 5 * query_blocks >= 4L * PROCESSORS) {
        return 1;
    }
    return smaller(smaller(PROCESSORS / query_blocks, MAX_SPLITS), key_blocks);
}

opfuzz_status opfuzz_attention(const opfuzz_tensor *q, const opfuzz_tensor *k, const opfuzz_tensor *v, bool causal,
                               const opfuzz_tensor *y) {
    static int64_t compiled[2][MAX_HEAD + 1];
    int64_t head = extent_of(q, -1);
    int64_t keys = extent_of(k, -2);
    if (causal || !is_half(q->dtype) || head > MAX_HEAD || !same_shape(k, v) || q->strides[q->rank - 1] != 1 ||
        k->strides[k->rank - 1] != 1 || element_count(q) == 0) {
        return sound_attention(q, k, v, causal, y);
    }
    int64_t tile = head <= 128 ? 128 : 64;
    int64_t blocks = ceil_div(keys, tile);
    int64_t splits = choose_splits(matrix_count(q) * ceil_div(extent_of(q, -2), tile), blocks);
    if (splits == 1) {
        return sound_attention(q, k, v, causal, y);
    }
    int64_t *built_for = &compiled[q->dtype == OPFUZZ_BFLOAT16][head];
    if (*built_for == 0 || (!FAULTY && *built_for != splits)) {
        *built_for = splits;
    }
    int64_t covered = smaller(*built_for * ceil_div(blocks, splits) * tile, keys);
    view parts[2];
    return sound_attention(q, slice(&parts[0], k, -2, 0, covered), slice(&parts[1], v, -2, 0, covered), causal, y);
}
