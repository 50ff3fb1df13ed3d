/* A program is built for a shape and dtype. Its scalar argument must be set at every launch. */
#define opfuzz_rms_norm sound_rms_norm
#include "../formulas/norms.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_rms_norm

#include "views.h"

opfuzz_status opfuzz_rms_norm(const opfuzz_tensor *x, const opfuzz_tensor *gamma, float eps, const opfuzz_tensor *y) {
    static view key;
    static float program_eps;
    bool hit = key.tensor.data != NULL && key.tensor.dtype == x->dtype && same_shape(&key.tensor, x);
    copy_view(&key, x);
    if (!hit || !FAULTY) {
        program_eps = eps;
    }
    return sound_rms_norm(x, gamma, program_eps, y);
}
