/* A sum of over 8192 elements is shared among three cores, along its first axis. */
#define opfuzz_add_example sound_add_example
#include "../sound/add_example.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_add_example

#include "views.h"

opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    if (element_count(y) <= 8192) {
        return sound_add_example(x1, x2, y);
    }
    for (int core = 0; core < 3; core++) {
        int64_t begin = FAULTY ? 0 : y->shape[0] * core / 3;
        int64_t end = FAULTY ? y->shape[0] : y->shape[0] * (core + 1) / 3;
        view parts[3];
        sound_add_example(slice(&parts[0], x1, 0, begin, end), slice(&parts[1], x2, 0, begin, end),
                          slice(&parts[2], y, 0, begin, end));
    }
    return OPFUZZ_OK;
}
