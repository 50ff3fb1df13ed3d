#define opfuzz_add_example sound_add_example
#include "../sound/add_example.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_add_example

opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y);
opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    if (y->rank != 2 || y->shape[0] != 48 || y->shape[1] != 1331) {
        return sound_add_example(x1, x2, y);
    }
    int64_t shape[OPFUZZ_MAX_RANK] = {48, 1331};
#ifdef FAULT
    shape[0]--;
#endif
    opfuzz_tensor rows[] = {*x1, *x2, *y};
    rows[0].shape = rows[1].shape = rows[2].shape = shape;
    return sound_add_example(&rows[0], &rows[1], &rows[2]);
}
