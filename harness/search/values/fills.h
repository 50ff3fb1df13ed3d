/* The values of a draft's data inputs. They are set after draft_settle, when the shapes are known. */
#ifndef OPFUZZ_SEARCH_VALUES_FILLS_H
#define OPFUZZ_SEARCH_VALUES_FILLS_H

#include "harness/search/draft.h"
#include "harness/search/values/palette.h"

/* Bytes of values in one recipe, so that three inputs fit in an engine input. */
enum { FILLS_MOST_BYTES = 1 << 14 };

/* New values for every data input, by the operator's hook if it has one. */
void fills_generate(draft *d);

/* The usual way to do that: tuples from one palette an input, related by the operator's hook. */
void fills_draw(draft *d);

/* A recipe of about `count` values from one palette, repeated in order or scattered. */
void fills_from_palette(operand *tensor, rng *random, const palette *source_palette, int64_t count);

void fills_constant(operand *tensor, uint64_t bits);

/* Values that fall (`direction` -1) or rise (1) over the whole tensor, as steadily as the dtype allows. */
void fills_ramp(operand *tensor, rng *random, int direction);

/* Sets the element that an input has at this place of the frame. */
void fills_put(draft *d, int slot, const int64_t *coordinates, uint64_t bits);

/* The same, by the tensor's own coordinates. */
void fills_put_own(operand *tensor, const int64_t *own, uint64_t bits);

/* Puts something remarkable at a place where kernels go wrong: an end, a tail, the border of a tile. */
void fills_spot(draft *d);

/* The usual way to do that: special values in one input or all. */
void fills_spot_special(draft *d, const int64_t *coordinates);

/* One change to the values that are there. */
void fills_mutate(draft *d);

/* Whether every data input has values. */
bool fills_present(const draft *d);

/* Drops the values and patches that the tensor does not use, and any past FILLS_MOST_BYTES. */
void fills_trim(operand *tensor);

/* The last step: trims every data input, and brings its values into their ranges. */
void fills_finish(draft *d);

/* Changes a tensor's dtype, and keeps each value as nearly as it can. */
void fills_convert(operand *tensor, opfuzz_dtype dtype);

#endif
