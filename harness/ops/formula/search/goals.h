/* Places where one step of a formula is at an edge, and a kernel is likely to go wrong. */
#ifndef OPFUZZ_OPS_FORMULA_SEARCH_GOALS_H
#define OPFUZZ_OPS_FORMULA_SEARCH_GOALS_H

#include "harness/base/random.h"
#include "harness/ops/formula/search/sample.h"

/* An element of a step should have this value, or this size, or equal the element of another step. */
typedef struct {
    int step;
    int64_t index;
    int rival; /* the other step, or -1 */
    int64_t rival_index;
    double value;
    bool by_size;
} step_goal;

/* A goal at some step, for one of its elements. False if the step that was drawn has none. */
bool goal_pick(cell_sample *sample, rng *random, step_goal *goal);

/* How far the sample is above its goal, or below; NaN if the step is. */
double goal_excess(cell_sample *sample, const step_goal *goal);

#endif
