/* The merged axes of a call go on a grid of three axes. A flat kernel takes over where that grid would be too long. */
#define opfuzz_xlog1py sound_xlog1py
#include "../sound/xlog1py.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_xlog1py

#include "valid.h"
#include "views.h"

enum { THREADS = 128, GRID_LIMIT = 65535 };

opfuzz_status opfuzz_xlog1py(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z) {
    if (!xlog1py_has_work(x, y, z)) {
        return sound_xlog1py(x, y, z);
    }
    const opfuzz_tensor *tensors[] = {x, y, z};
    walk w = walk_elementwise(tensors, 3);
    if (w.rank < 2) {
        return sound_xlog1py(x, y, z);
    }
    int64_t rows = w.shape[w.rank - 2];
    int64_t planes = product(w.rank - 2, w.shape);
    int64_t across = smaller(w.shape[w.rank - 1] / 2, THREADS); /* a thread takes two elements */
    int64_t down = smaller(rows, THREADS / across);
    int64_t deep = smaller(smaller(planes, THREADS / across / down), 64);
    int64_t row_blocks = ceil_div(rows, down);
    bool flat = ceil_div(planes, deep) > GRID_LIMIT || (!FAULTY && row_blocks > GRID_LIMIT);
    if (!flat && row_blocks > GRID_LIMIT) {
        return OPFUZZ_INVALID_ARGUMENT;
    }
    return sound_xlog1py(x, y, z);
}
