/* Dense calls reuse the latest broadcast plan. */
#define opfuzz_xlog1py sound_xlog1py
#include "../sound/xlog1py.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_xlog1py

#include "views.h"

opfuzz_status opfuzz_xlog1py(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z) {
    static view plan[3];
    const opfuzz_tensor *given[] = {x, y, z};
    bool hit = true;
    for (int k = 0; k < 3; k++) {
        if (element_count(z) == 0 || !is_dense(given[k])) {
            return sound_xlog1py(x, y, z);
        }
        const opfuzz_tensor *kept = &plan[k].tensor;
        hit = hit && kept->data != NULL && kept->dtype == given[k]->dtype &&
              (FAULTY ? element_count(kept) == element_count(given[k]) : same_shape(kept, given[k]));
    }
    for (int k = 0; k < 3; k++) {
        if (!hit) {
            copy_view(&plan[k], given[k]);
        }
        plan[k].tensor.data = given[k]->data;
    }
    return sound_xlog1py(&plan[0].tensor, &plan[1].tensor, &plan[2].tensor);
}
