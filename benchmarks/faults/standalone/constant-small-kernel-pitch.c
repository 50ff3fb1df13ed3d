/* A float32 left matrix of 64 by 64 has a kernel of its own, for a right matrix with contiguous rows. */
#define opfuzz_matmul sound_matmul
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_matmul

#include "views.h"

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    if (a->dtype != OPFUZZ_FLOAT32 || a->rank != 2 || a->shape[0] != 64 || a->shape[1] != 64 || b->strides[1] != 1 ||
        b->strides[0] < b->shape[1]) {
        return sound_matmul(a, b, y);
    }
    view right;
    copy_view(&right, b);
    right.strides[0] = FAULTY ? b->shape[1] : b->strides[0];
    return sound_matmul(a, &right.tensor, y);
}
