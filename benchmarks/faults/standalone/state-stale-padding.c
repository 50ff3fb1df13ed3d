/* Small matrices are multiplied over a whole tile's depth, with zeros for the padding. */
#define opfuzz_matmul sound_matmul
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_matmul

#include "views.h"

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    static float tile[TILE * TILE];
    int64_t depth = extent_of(b, -2);
    int64_t width = extent_of(b, -1);
    if (b->rank != 2 || depth > TILE || width > TILE) {
        return sound_matmul(a, b, y);
    }
    if (!FAULTY) {
        memset(tile, 0, sizeof tile);
    }
    pack(tile, b, 0, 0, 0, depth, width);
    for (int64_t i = 0; i < a->shape[0]; i++) {
        row left = matrix_row(a, 0, i);
        for (int64_t j = 0; j < width; j++) {
            float total = 0;
            for (int64_t p = 0; p < TILE; p++) {
                total += (p < depth ? get(left, p) : 0) * tile[p * TILE + j];
            }
            put(matrix_row(y, 0, i), j, total);
        }
    }
    return OPFUZZ_OK;
}
