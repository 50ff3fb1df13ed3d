/* Dense float32 uses the widest vector that fits, and ends with one more that reaches back over finished elements. */
#define opfuzz_add_example sound_add_example
#include "../sound/add_example.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_add_example

#include "valid.h"
#include "views.h"

opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    if (!add_has_work(x1, x2, y) || y->dtype != OPFUZZ_FLOAT32 || !is_dense(x1) || !is_dense(x2) || !is_dense(y)) {
        return sound_add_example(x1, x2, y);
    }
    const opfuzz_tensor *tensors[] = {x1, x2, y};
    int64_t count = element_count(y);
    int64_t lanes = 1;
    if (count >= 16) {
        lanes = 16;
    } else if (count >= 8) {
        lanes = 8;
    } else if (count >= 4) {
        lanes = 4;
    }
    int64_t done = 0;
    for (; done + lanes <= count; done += lanes) {
        add_run(tensors, &(run){lanes, {done, done, done}, {1, 1, 1}});
    }
    if (done < count) {
        int64_t at = FAULTY ? count - lanes : done;
        add_run(tensors, &(run){count - at, {at, at, at}, {1, 1, 1}});
    }
    return OPFUZZ_OK;
}
