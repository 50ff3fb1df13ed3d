/* A small part of one cell of a call, in which the formula's steps are cheap to evaluate again and again. */
#ifndef OPFUZZ_OPS_FORMULA_SEARCH_SAMPLE_H
#define OPFUZZ_OPS_FORMULA_SEARCH_SAMPLE_H

#include "harness/ops/formula/evaluation.h"
#include "harness/ops/formula/windows.h"

enum { SAMPLED_ELEMENTS = 64 }; /* of a step */

/* It starts as all zeros. */
typedef struct {
    evaluation values;
    const formula_binding *binding;
    window windows[CALL_MAX_INPUTS];
} cell_sample;

/* Takes it around a place of the search's frame, or with NULL at the very end. False if the call is empty, or if its
 * least cell is larger than `most_work`. */
bool sample_take(cell_sample *self, const op_case *c, const int64_t *coordinates, int64_t most_work);

static inline void sample_release(cell_sample *self) {
    evaluation_close(&self->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cell_sample, sample_release)

/* The last elements of a step, in binary64. Returns how many. */
int sample_step(cell_sample *self, int step, double values[SAMPLED_ELEMENTS]);

/* Where an element of one of its inputs lies in the call's own. */
void sample_source(const cell_sample *self, int slot, int64_t index, int64_t *coordinates);

#endif
