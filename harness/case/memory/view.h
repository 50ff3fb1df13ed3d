/* Reads and writes tensors in memory, whatever their strides. An index is row-major; arrays hold FP4 unpacked. */
#ifndef OPFUZZ_CASE_MEMORY_VIEW_H
#define OPFUZZ_CASE_MEMORY_VIEW_H

#include "harness/case/operand.h"

/* 0 for NULL, or with a negative extent. */
int64_t view_count(const opfuzz_tensor *view);

uint64_t view_load(const opfuzz_tensor *view, int64_t index);
void view_store(const opfuzz_tensor *view, int64_t index, uint64_t bits);

/* Copies `count` elements, from `first` on, to or from an array aligned to their size. */
void view_read(const opfuzz_tensor *view, int64_t first, int64_t count, void *array);
void view_write(const opfuzz_tensor *view, int64_t first, int64_t count, const void *array);

/* Copies every element between views of one dtype and element count. */
void view_copy(const opfuzz_tensor *to, const opfuzz_tensor *from);

/* The view with each axis of stride 0 cut to extent 1, so that it is indexed as a fill is. It borrows `shape`. */
opfuzz_tensor view_stored(const opfuzz_tensor *view, int64_t shape[CASE_MAX_RANK]);

/* Walks a range of a view in stretches of evenly spaced elements. */
typedef struct {
    int64_t offset; /* of the stretch's first element, from `data` */
    int64_t length;
    int64_t stride;
    int64_t left;
    int rank;
    int64_t shape[CASE_MAX_RANK]; /* merged axes, innermost first */
    int64_t strides[CASE_MAX_RANK];
    int64_t position[CASE_MAX_RANK];
} view_walk;

void view_walk_start(view_walk *walk, const opfuzz_tensor *view, int64_t first, int64_t count);

/* Moves to the first or next stretch; false when none is left. */
bool view_walk_next(view_walk *walk);

#endif
