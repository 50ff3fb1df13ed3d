/* A row of tiles and its float32 powers stay in local memory if they fit in nine tenths of it, or else are streamed. */
#define opfuzz_softmax sound_softmax
#include "../formulas/softmax.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_softmax

#include "views.h"

enum { SIDE = 32, LOCAL_BYTES = 1464 * 1024 };

opfuzz_status opfuzz_softmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    if (axis_of(x, dim) != x->rank - 1) {
        return sound_softmax(x, dim, y);
    }
    int64_t tiles = ceil_div(extent_of(x, -1), SIDE);
    int64_t bytes = tiles * SIDE * SIDE * (element_size(x) + 4);
    bool streamed = 10 * bytes > 9L * LOCAL_BYTES;
    if (FAULTY && streamed && x->data == y->data) {
        return OPFUZZ_INVALID_ARGUMENT;
    }
    return sound_softmax(x, dim, y);
}
