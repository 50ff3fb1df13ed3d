/* SwiGLU run backwards: a gate and a linear part that give a wanted activation. It only steers the search. */
#ifndef OPFUZZ_OPS_SWIGLU_MX_QUANT_SEARCH_ACTIVATION_H
#define OPFUZZ_OPS_SWIGLU_MX_QUANT_SEARCH_ACTIVATION_H

#include "harness/ops/swiglu_mx_quant/search.h"

typedef struct {
    const dtype_info *info; /* of x */
    double limit;
    double alpha;
    double bias;
    bool capped; /* the limit applies to the activated gate, and not to the gate */
} activation;

typedef struct {
    uint16_t gate;
    uint16_t linear;
} activation_inputs;

activation activation_of(const op_case *c);

/* Between values and the patterns of x's dtype. */
uint16_t activation_encode(const activation *form, double value);
double activation_decode(const activation *form, uint16_t bits);

/* About the largest magnitude that the clamps and the dtype leave an activation. */
double activation_reach(const activation *form);

/* Inputs whose activation rounds to `wanted`, or else comes near it. With `plain`, the gate saturates the sigmoid if it
 * can, so that even a sloppy one gives the wanted value; otherwise the product falls anywhere in its rounding interval.
 */
activation_inputs activation_solve(const activation *form, rng *random, uint16_t wanted, bool plain);

/* Inputs at the edges of the formula: the clamps, the ends of exp's range, a linear part that cancels the bias. */
activation_inputs activation_extreme(const activation *form, rng *random);

#endif
