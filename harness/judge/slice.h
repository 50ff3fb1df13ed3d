/* Cuts one tensor down, keeping the value of each element that stays. */
#ifndef OPFUZZ_JUDGE_SLICE_H
#define OPFUZZ_JUDGE_SLICE_H

#include "harness/case/operand.h"

typedef struct {
    int64_t first;
    int64_t length;
} index_range;

/* The positions kept on one axis, as rising ranges. With no ranges, all are kept. */
typedef struct {
    int count;
    index_range ranges[4];
} axis_pick;

/* All zero keeps everything. */
typedef struct {
    axis_pick axes[CASE_MAX_RANK];
} window;

axis_pick pick_range(int64_t first, int64_t length);

/* All of `extent` positions but one range. */
axis_pick pick_without(int64_t extent, int64_t first, int64_t length);

/* The pick as ranges, even where it keeps everything. */
axis_pick pick_spelled_out(axis_pick pick, int64_t extent);

/* How many of the kept positions lie below `end`. */
int64_t pick_count_below(const axis_pick *pick, int64_t end);

/* Where a kept position was before. */
int64_t pick_source_position(const axis_pick *pick, int64_t position);

/* Makes `to` the part of `from` in the window. A dense tensor stays dense, and any other keeps its strides. A recipe is
 * listed where that is the only way to keep the values, unless the list would be very long; then the values change. */
void operand_slice(operand *to, const operand *from, const window *kept);

/* Makes it dense with no offset. */
void operand_pack(operand *tensor);

/* Repeats its elements, densely, to a shape that it broadcasts to. */
void operand_broadcast(operand *tensor, const operand *shape);

/* Which element lies at `index` when the tensor is stored with two axes exchanged; or with `inverse`, where the element
 * `index` then lies. */
int64_t operand_transposed_index(const operand *tensor, const int axes[2], bool inverse, int64_t index);

/* For an axis of extent 1. */
void operand_drop_axis(operand *tensor, int axis);

#endif
