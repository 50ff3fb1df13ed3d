/* A dense 16-bit row is shared by a cluster of blocks, in which each thread loads eight elements. */
#define opfuzz_rms_norm sound_rms_norm
#include "../formulas/norms.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_rms_norm

#include "views.h"

enum { VECTOR = 8, WARP = 32, MAX_CLUSTER = 8, LEAST_BLOCK = 128, MAX_BLOCK = 1024 };

static int64_t cluster_size(int64_t threads) {
    int64_t blocks = MAX_CLUSTER;
    while (blocks > 1 && (threads % blocks != 0 || threads / blocks < LEAST_BLOCK)) {
        blocks /= 2;
    }
    return blocks;
}

opfuzz_status opfuzz_rms_norm(const opfuzz_tensor *x, const opfuzz_tensor *gamma, float eps, const opfuzz_tensor *y) {
    int axis = x->rank - 1;
    int64_t width = x->shape[axis];
    int64_t blocks = cluster_size(width / VECTOR);
    int64_t threads = width / VECTOR / blocks;
    if (!is_half(x->dtype) || width % VECTOR != 0 || threads > MAX_BLOCK || !is_dense(x) || !is_dense(y)) {
        return sound_rms_norm(x, gamma, eps, y);
    }
    int64_t warps = FAULTY ? threads / WARP : ceil_div(threads, WARP);
    int64_t summed = smaller(warps * WARP, threads) * VECTOR;
    row weights = row_at(gamma, 0, 0);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        float squares = 0;
        for (int64_t begin = 0; begin < width; begin += threads * VECTOR) {
            squares += sum_in_lanes(in, begin, begin + summed, square_term, 0);
        }
        float factor = 1 / sqrtf(squares / (float)width + eps);
        for (int64_t i = 0; i < width; i++) {
            put(out, i, get(in, i) * factor * get(weights, i));
        }
    }
    return OPFUZZ_OK;
}
