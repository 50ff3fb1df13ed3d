/* How a tensor lies in memory, in terms that survive a change of shape. */
#ifndef OPFUZZ_SEARCH_SHAPES_LAYOUT_H
#define OPFUZZ_SEARCH_SHAPES_LAYOUT_H

#include "harness/base/random.h"
#include "harness/case/operand.h"

/* Axes are named by depth: the last has depth 0. */
typedef struct {
    uint8_t order[OPFUZZ_MAX_RANK]; /* depths, from the finest stride to the coarsest */
    int64_t gaps[OPFUZZ_MAX_RANK];  /* by depth: elements added to the stride that dense packing would give */
    uint32_t halved;                /* by depth: axes that take every second slice of a larger tensor */
    uint32_t repeated;              /* by depth: axes of stride 0 */
    int64_t pitch;                  /* if above 0, rows start at multiples of this many elements */
    bool odd_units;                 /* axes of length 1 get `unit_stride`, which a kernel must ignore */
    int64_t unit_stride;
    int64_t offset;
} layout;

/* Row-major and aligned. */
void layout_clear(layout *plan);

/* The nearest description of any tensor's strides. Far ones are drawn in. */
void layout_read(layout *plan, const operand *tensor);

/* Adds one oddity to the layout of a tensor of this rank. */
void layout_disturb(layout *plan, rng *random, int32_t rank);

/* A start that is off the alignment of some vector width. */
int64_t layout_pick_offset(rng *random);

/* Sets the strides and offset of a tensor that has its shape. No two elements overlap, but on repeated axes. */
void layout_apply(const layout *plan, operand *tensor);

/* Stretches one or two axes of a small tensor, so that its last elements lie past 2^31 or 2^32 elements or bytes, or
 * now and then a stride past 2^16. False if it has no axis that suits. */
bool layout_spread_far(operand *tensor, rng *random);

#endif
