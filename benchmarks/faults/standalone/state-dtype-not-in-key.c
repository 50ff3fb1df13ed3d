/* A product of two matrices with contiguous rows in a and y runs through a cached primitive. */
#define opfuzz_matmul sound_matmul
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_matmul

#include "views.h"

enum { PRIMITIVES = 128 };

typedef struct primitive {
    int64_t extents[3];
    opfuzz_dtype dtype;
} primitive;

static const primitive *find_primitive(primitive wanted) {
    static primitive cache[PRIMITIVES];
    static int next;
    for (int i = 0; i < PRIMITIVES; i++) {
        if (memcmp(cache[i].extents, wanted.extents, sizeof wanted.extents) == 0 &&
            (FAULTY || cache[i].dtype == wanted.dtype)) {
            return &cache[i];
        }
    }
    next = (next + 1) % PRIMITIVES;
    cache[next] = wanted;
    return &cache[next];
}

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    if (b->rank != 2 || element_count(y) == 0 || a->strides[1] != 1 || !is_dense(y)) {
        return sound_matmul(a, b, y);
    }
    const primitive *found = find_primitive((primitive){{a->shape[0], a->shape[1], b->shape[1]}, b->dtype});
    opfuzz_tensor bound[] = {*a, *b, *y};
    for (int k = 0; k < 3; k++) {
        bound[k].dtype = found->dtype;
    }
    return sound_matmul(&bound[0], &bound[1], &bound[2]);
}
