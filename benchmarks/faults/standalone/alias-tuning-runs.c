/* The dense kernel is tuned by trial runs when it first meets an element count and dtype. */
#define opfuzz_elu sound_elu
#include "../formulas/activations.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_elu

#include "views.h"

enum { TRIALS = 2, REMEMBERED = 256 };

static bool needs_tuning(int64_t count, opfuzz_dtype dtype) {
    static int64_t counts[REMEMBERED];
    static opfuzz_dtype dtypes[REMEMBERED];
    static int next;
    for (int i = 0; i < REMEMBERED; i++) {
        if (counts[i] == count && dtypes[i] == dtype) {
            return false;
        }
    }
    counts[next] = count;
    dtypes[next] = dtype;
    next = (next + 1) % REMEMBERED;
    return true;
}

opfuzz_status opfuzz_elu(const opfuzz_tensor *x, float alpha, const opfuzz_tensor *y) {
    int64_t count = element_count(x);
    if (count > 0 && is_dense(x) && is_dense(y) && needs_tuning(count, x->dtype)) {
        size_t bytes = count * element_size(x);
        float *saved = memcpy(new_floats(count), x->data, bytes);
        for (int trial = 0; trial < TRIALS; trial++) {
            sound_elu(x, alpha, y);
            if (!FAULTY && y->data == x->data) {
                memcpy(y->data, saved, bytes);
            }
        }
        free(saved);
    }
    return sound_elu(x, alpha, y);
}
