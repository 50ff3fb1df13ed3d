/* A dense matrix of 256 weights or more is packed once, and kept for the next call. */
#define opfuzz_matmul sound_matmul
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_matmul

#include "views.h"

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    static view packed;
    static const void *source;
    if (b->rank != 2 || !is_dense(b) || element_count(b) < 256) {
        return sound_matmul(a, b, y);
    }
    size_t bytes = element_count(b) * element_size(b);
    bool hit = source == b->data && packed.tensor.dtype == b->dtype && same_shape(&packed.tensor, b) &&
               (FAULTY || memcmp(packed.tensor.data, b->data, bytes) == 0);
    if (!hit) {
        free(packed.tensor.data);
        copy_view(&packed, b);
        packed.tensor.data = memcpy(new_floats(element_count(b)), b->data, bytes);
        source = b->data;
    }
    return sound_matmul(a, &packed.tensor, y);
}
