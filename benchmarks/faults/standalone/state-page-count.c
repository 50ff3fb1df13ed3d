/* Dense tensors of whole 32 by 32 tiles are read in pages of 1024, by a program cached for each dtype and width. */
#define opfuzz_add_example sound_add_example
#include "../sound/add_example.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_add_example

#include "valid.h"
#include "views.h"

enum { SIDE = 32, PAGE = SIDE * SIDE, PROGRAMS = 16 };

typedef struct program {
    opfuzz_dtype dtype;
    int64_t width;
    int64_t pages;
} program;

static const program *find_program(program wanted) {
    static program cache[PROGRAMS];
    static int next;
    for (int i = 0; i < PROGRAMS; i++) {
        if (cache[i].dtype == wanted.dtype && cache[i].width == wanted.width &&
            (FAULTY || cache[i].pages == wanted.pages)) {
            return &cache[i];
        }
    }
    next = (next + 1) % PROGRAMS;
    cache[next] = wanted;
    return &cache[next];
}

opfuzz_status opfuzz_add_example(const opfuzz_tensor *x1, const opfuzz_tensor *x2, const opfuzz_tensor *y) {
    if (!add_has_work(x1, x2, y) || y->rank < 2 || extent_of(y, -1) % SIDE != 0 || extent_of(y, -2) % SIDE != 0 ||
        !is_dense(x1) || !is_dense(x2) || !is_dense(y)) {
        return sound_add_example(x1, x2, y);
    }
    const opfuzz_tensor *tensors[] = {x1, x2, y};
    int64_t pages = element_count(y) / PAGE;
    const program *found = find_program((program){y->dtype, extent_of(y, -1), pages});
    for (int64_t page = 0; page < pages; page++) {
        int64_t source = page % found->pages * PAGE;
        add_run(tensors, &(run){PAGE, {source, source, page * PAGE}, {1, 1, 1}});
    }
    return OPFUZZ_OK;
}
