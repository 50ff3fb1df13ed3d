/* The dense kernel loops over five axes. All the outer ones share a counter, and only the nearest may be broadcast. */
#define opfuzz_xlog1py sound_xlog1py
#include "../sound/xlog1py.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_xlog1py

#include "valid.h"
#include "views.h"

enum { LOOPS = 5 };

static bool fits_counter(const opfuzz_tensor *t, const opfuzz_tensor *z) {
    bool fits = is_dense(t);
    for (int d = 0; d < z->rank - LOOPS - 1; d++) {
        fits = fits && aligned_extent(t, z->rank, d) == z->shape[d];
    }
    return fits;
}

/* The five inner axes of t, at one value of the counter. */
static opfuzz_tensor block_at(const opfuzz_tensor *t, const opfuzz_tensor *z, int64_t counter) {
    int outer = t->rank > LOOPS ? t->rank - LOOPS : 0;
    int sixth = z->rank - LOOPS - 1;
    int64_t number = product(outer, t->shape) > 1 ? counter : 0;
    if (!FAULTY && aligned_extent(t, z->rank, sixth) == 1) {
        number /= z->shape[sixth];
    }
    opfuzz_tensor block = {t->data, t->dtype, t->rank - outer, t->shape + outer, t->strides + outer};
    block.data = (char *)t->data + number * element_count(&block) * element_size(t);
    return block;
}

opfuzz_status opfuzz_xlog1py(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z) {
    if (!xlog1py_has_work(x, y, z) || z->rank <= LOOPS || x->rank == 0 || y->rank == 0 || !fits_counter(x, z) ||
        !fits_counter(y, z) || !is_dense(z)) {
        return sound_xlog1py(x, y, z);
    }
    for (int64_t counter = 0; counter < product(z->rank - LOOPS, z->shape); counter++) {
        opfuzz_tensor blocks[] = {block_at(x, z, counter), block_at(y, z, counter), block_at(z, z, counter)};
        sound_xlog1py(&blocks[0], &blocks[1], &blocks[2]);
    }
    return OPFUZZ_OK;
}
