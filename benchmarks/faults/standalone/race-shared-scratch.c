/* Short rows are staged in a scratch buffer, which each caller must have to itself. */
#define opfuzz_softmax sound_softmax
#include "../formulas/softmax.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_softmax

#include "views.h"

enum { SCRATCH = 1024 };

opfuzz_status opfuzz_softmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    static float shared[SCRATCH];
    float own[SCRATCH];
    float *scratch = FAULTY ? shared : own;
    int axis = axis_of(x, dim);
    int64_t length = x->shape[axis];
    if (length > SCRATCH) {
        return sound_softmax(x, dim, y);
    }
    opfuzz_tensor staged = {.data = scratch, .dtype = OPFUZZ_FLOAT32};
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        for (int64_t i = 0; i < length; i++) {
            scratch[i] = get(in, i);
        }
        softmax_row((row){&staged, 0, 1, length}, row_at(y, axis, number));
    }
    return OPFUZZ_OK;
}
