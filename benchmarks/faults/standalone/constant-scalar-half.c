/* For a broadcast factor of one half, the logarithm of a square root only seems to be the same. */
#define opfuzz_xlog1py sound_xlog1py
#include "../sound/xlog1py.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_xlog1py

#include "views.h"

opfuzz_status opfuzz_xlog1py(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z) {
    if (!FAULTY || element_count(x) != 1 || element_count(z) < 2 || !same_shape(y, z) || !is_dense(y) || !is_dense(z) ||
        load_float(x, 0) != 0.5F) {
        return sound_xlog1py(x, y, z);
    }
    for (int64_t i = 0; i < element_count(z); i++) {
        store_bits(z, i, narrow(z->dtype, logf(sqrtf(1 + load_float(y, i)))));
    }
    return OPFUZZ_OK;
}
