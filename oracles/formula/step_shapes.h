/* The shapes of a cell's steps, and what they cost. */
#ifndef OPFUZZ_ORACLES_FORMULA_STEP_SHAPES_H
#define OPFUZZ_ORACLES_FORMULA_STEP_SHAPES_H

#include "oracles/formula/binding.h"

/* Fills `steps` from the named extents. Returns NULL, or why they do not fit the formula. */
const char *step_shapes_infer(formula_binding *binding);

/* How many elements of one step an evaluator keeps. Parts of a larger step are computed again when they are needed. */
int64_t step_shapes_kept(const formula_binding *binding);

/* The elements that one cell takes to evaluate, with those that are computed again. */
double step_shapes_cost(const formula_binding *binding);

#endif
