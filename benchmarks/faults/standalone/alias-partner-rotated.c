/* Each lane loads its own element and its partner's. No lane may store until all have loaded. */
#include "../formulas/rows.h"
#include "views.h"

opfuzz_status opfuzz_rope(const opfuzz_tensor *x, const opfuzz_tensor *cosines, const opfuzz_tensor *sines,
                          bool interleaved, const opfuzz_tensor *y) {
    int axis = x->rank - 1;
    int64_t half = cosines->shape[1];
    int64_t together = FAULTY ? 32 : 2 * half;
    float *results = new_floats(together);
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        row cosine = row_at(cosines, 1, number % cosines->shape[0]);
        row sine = row_at(sines, 1, number % sines->shape[0]);
        for (int64_t begin = 0; begin < in.length; begin += together) {
            int64_t end = smaller(begin + together, in.length);
            for (int64_t i = begin; i < end; i++) {
                int64_t pair = interleaved ? i / 2 : i % half;
                int64_t partner = interleaved ? i ^ 1 : (i + half) % in.length;
                float turned = get(in, partner) * get(sine, pair);
                results[i - begin] = get(in, i) * get(cosine, pair) + (partner > i ? -turned : turned);
            }
            for (int64_t i = begin; i < end; i++) {
                put(out, i, results[i - begin]);
            }
        }
    }
    free(results);
    return OPFUZZ_OK;
}
