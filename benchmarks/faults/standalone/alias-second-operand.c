/* A dense sum copies one operand to the output, and adds the other to it. */
#define opfuzz_add_example sound_add_example
#include "../sound/add_example.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_add_example

#include "views.h"

opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    if (element_count(y) == 0 || !is_dense(x1) || !is_dense(x2) || !is_dense(y)) {
        return sound_add_example(x1, x2, y);
    }
    bool swap = !FAULTY && y->data == x2->data;
    memmove(y->data, (swap ? x2 : x1)->data, element_count(y) * element_size(y));
    return sound_add_example(y, swap ? x1 : x2, y);
}
