/* Shapes whose extents lie on, under and over the sizes of vectors, blocks, tiles and core counts. */
#ifndef OPFUZZ_SEARCH_SHAPES_SHAPE_H
#define OPFUZZ_SEARCH_SHAPES_SHAPE_H

#include "harness/base/random.h"

#include <opfuzz/ops.h>

/* An axis's "depth" counts from the last, which has depth 0, so that it survives a change of rank. */
typedef struct {
    int32_t rank;
    int64_t extents[OPFUZZ_MAX_RANK];
} frame;

/* Held to INT64_MAX. */
int64_t frame_count(const frame *shape);

/* The first of the longest axes, for a rank above 0. */
int frame_longest_axis(const frame *shape);

/* Takes any shape: negative extents become 1, and axes past the rank limit are dropped from the front. */
void frame_read(frame *shape, int32_t rank, const int64_t *extents);

void frame_insert_axis(frame *shape, int axis, int64_t extent);

/* Multiplies the leading axes together until no more than `rank` are left. */
void frame_fold(frame *shape, int32_t rank);

/* A shape of about `low` to `high` elements. When `low` is 1, some are empty. */
void frame_generate(frame *shape, rng *random, int64_t low, int64_t high);

/* A shape of just over `border` elements. Successive turns put the length in different places. */
void frame_generate_past(frame *shape, rng *random, int64_t border, uint64_t turn);

/* One small change. */
void frame_mutate(frame *shape, rng *random);

/* Grows or shrinks it to about `low` to `high` elements, and returns whether it had to. */
bool frame_fit(frame *shape, rng *random, int64_t low, int64_t high);

/* A positive extent near `about`, often beside a round number. */
int64_t extent_near(rng *random, int64_t about);

/* A position below a positive extent: often an end, or beside the border of a vector or tile. */
int64_t position_within(rng *random, int64_t extent);

/* One such position on each axis of a shape that is not empty. */
void frame_pick_place(const frame *shape, rng *random, int64_t *coordinates);

#endif
