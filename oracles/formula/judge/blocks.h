/* The blocks of mx_quantize: where they lie, and what given values make of them. Indices are those of cell views. */
#ifndef OPFUZZ_ORACLES_FORMULA_JUDGE_BLOCKS_H
#define OPFUZZ_ORACLES_FORMULA_JUDGE_BLOCKS_H

#include "oracles/formula/judge/sets.h"
#include "oracles/swiglu_mx_quant/plan.h"

/* Where the codes of one scale lie. */
typedef struct {
    int codes_output;
    int scales_output;
    int source; /* the step that is quantised */
    quantiser quantiser;
    int64_t scale_index;
    int64_t first;
    int64_t stride;
    int count; /* 0 for the spare entry of a last pair */
} block_place;

/* The block of an element of either output. */
block_place quantised_place(const formula_binding *binding, int output, int64_t index);

/* Quantises a block's values as binary32 holds them, and returns the scale. */
uint32_t quantise_block(const block_place *place, const double *values, uint32_t *codes);

/* The same, for one element of either output. */
uint32_t quantised_bits(const block_place *place, const double *values, int output, int64_t index);

/* The block's exact values. */
void quantised_values(set_finder *finder, const block_place *place, double *values);

/* The index of a code's own value, or of the largest in a scale's block; -1 for a spare scale. */
int64_t quantised_source(set_finder *finder, int output, int64_t index);

/* Writes the block of a scale, from the correctly rounded values. */
void quantised_compute(set_finder *finder, int output, int64_t index, traversal *outputs);

#endif
