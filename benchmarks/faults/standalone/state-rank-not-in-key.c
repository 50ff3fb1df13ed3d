/* Shapes are padded to four axes with leading ones, and the plan keeps the axis in those terms. */
#define opfuzz_cumsum sound_cumsum
#include "../formulas/reductions.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_cumsum

#include "views.h"

enum { PADDED = 4 };

static void pad(view *v, const opfuzz_tensor *t) {
    copy_view(v, t);
    v->tensor.rank = PADDED;
    for (int d = 0; d < PADDED; d++) {
        v->shape[d] = aligned_extent(t, PADDED, d);
        v->strides[d] = aligned_stride(t, PADDED, d);
    }
}

opfuzz_status opfuzz_cumsum(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    static view key;
    static int64_t key_dim;
    static int key_rank;
    static int planned_axis;
    if (x->rank > PADDED) {
        return sound_cumsum(x, dim, y);
    }
    view in;
    view out;
    pad(&in, x);
    pad(&out, y);
    if (!same_shape(&key.tensor, &in.tensor) || key_dim != dim || (!FAULTY && key_rank != x->rank)) {
        copy_view(&key, &in.tensor);
        key_dim = dim;
        key_rank = x->rank;
        planned_axis = axis_of(x, dim) + PADDED - x->rank;
    }
    return sound_cumsum(&in.tensor, planned_axis, &out.tensor);
}
