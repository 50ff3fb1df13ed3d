/* One model's bfloat16 logits are padded to a length that divides evenly among the workers. */
#define opfuzz_argmax sound_argmax
#include "../formulas/reductions.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_argmax

#include "views.h"

enum { VOCABULARY = 151936, PADDED = 153600 };

opfuzz_status opfuzz_argmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    if (x->dtype != OPFUZZ_BFLOAT16 || axis != x->rank - 1 || x->shape[axis] != VOCABULARY) {
        return sound_argmax(x, dim, y);
    }
    float *logits = new_floats(PADDED);
    opfuzz_tensor staged = {.data = logits, .dtype = OPFUZZ_FLOAT32};
    for (int64_t i = VOCABULARY; i < PADDED; i++) {
        logits[i] = FAULTY ? 0 : -INFINITY;
    }
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        for (int64_t i = 0; i < VOCABULARY; i++) {
            logits[i] = get(in, i);
        }
        ((int64_t *)y->data)[row_at(y, -1, number).start] = search_row((row){&staged, 0, 1, PADDED});
    }
    free(logits);
    return OPFUZZ_OK;
}
