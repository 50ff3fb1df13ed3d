/* The two outputs of mx_quantize, judged block by block as SwigluMxQuant's are. Indices are those of cell views. */
#ifndef OPFUZZ_ORACLES_FORMULA_JUDGE_QUANTISED_H
#define OPFUZZ_ORACLES_FORMULA_JUDGE_QUANTISED_H

#include "oracles/formula/judge/judge.h"
#include "oracles/swiglu_mx_quant/block.h"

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

/* The bits of an element of either output, from the block's values as binary32 holds them. */
uint32_t quantised_bits(const block_place *place, const double *values, int output, int64_t index);

/* The block's exact values. */
void quantised_values(set_finder *finder, const block_place *place, double *values);

/* The index of a code's own value, or of the largest in a scale's block; -1 for a spare scale. */
int64_t quantised_source(set_finder *finder, int output, int64_t index);

/* Writes the block of a scale, from the correctly rounded values. */
void quantised_compute(set_finder *finder, int output, int64_t index, traversal *outputs);

/* The blocks of the scales from `start` to `end`. */
void judge_quantised(formula_judging *judging, int output, int64_t start, int64_t end);

void explain_quantised(set_finder *finder, int output, int64_t index, element_explanation *explanation);

#endif
