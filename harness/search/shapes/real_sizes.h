/* The shapes of public models, and those just past the launch limits of devices. Few are sent, so each turn takes the
 * next, where chance would miss some. */
#ifndef OPFUZZ_SEARCH_SHAPES_REAL_SIZES_H
#define OPFUZZ_SEARCH_SHAPES_REAL_SIZES_H

#include "harness/search/shapes/shape.h"

/* A few rows of a hidden, intermediate or vocabulary size, a set of attention heads, or one axis past 65,535 short
 * tiles. */
void frame_generate_model(frame *shape, rng *random, uint64_t turn);

/* About 2^23 to 2^25 elements: two large extents together, or an outer axis past 65,535 long tiles. */
void frame_generate_wide(frame *shape, rng *random, uint64_t turn);

#endif
