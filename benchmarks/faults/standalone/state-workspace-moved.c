/* Rows are staged in one workspace, which grows. There is a plan for each recent row length. */
#define opfuzz_softmax sound_softmax
#include "../formulas/softmax.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_softmax

#include "views.h"

enum { PLANS = 61, GROWTH = 4096 };

opfuzz_status opfuzz_softmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    static struct {
        int64_t length;
        float *stage;
    } plans[PLANS];
    static float *workspace;
    static int64_t capacity;
    int axis = axis_of(x, dim);
    int64_t length = x->shape[axis];
    if (length > capacity) {
        free(workspace);
        capacity = ceil_div(length, GROWTH) * GROWTH;
        workspace = new_floats(capacity);
        if (!FAULTY) {
            memset(plans, 0, sizeof plans);
        }
    }
    int64_t slot = length % PLANS;
    if (plans[slot].length != length) {
        plans[slot].length = length;
        plans[slot].stage = workspace;
    }
    float *stage = plans[slot].stage;
    opfuzz_tensor staged = {.data = stage, .dtype = OPFUZZ_FLOAT32};
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        for (int64_t i = 0; i < length; i++) {
            stage[i] = get(in, i);
        }
        softmax_row((row){&staged, 0, 1, length}, row_at(y, axis, number));
    }
    return OPFUZZ_OK;
}
