/* All that decides the shapes of a formula's call, besides its attributes: the batch axes and the named extents. */
#ifndef OPFUZZ_OPS_FORMULA_SIZES_H
#define OPFUZZ_OPS_FORMULA_SIZES_H

#include "harness/base/random.h"
#include "harness/case/descriptor.h"
#include "oracles/formula/binding.h"

typedef struct {
    oracle_shape batch;
    int64_t extents[FORMULA_MAX_NAMES];
} formula_sizes;

/* Reads them from any call. An invalid one gives something plausible. */
formula_sizes sizes_read(const op_case *c);

/* No batch, and every named extent the same. */
formula_sizes sizes_uniform(int64_t extent);

/* Where a tensor's core axes begin, if it has a batch. */
int sizes_core_place(const op_case *c, int rank, int core_rank);

/* The axis of a tensor that follows an axis of the batch, or -1. */
int sizes_batch_axis(const op_case *c, int rank, int core_rank, int batch_rank, int batch_axis);

/* Gives every input its shape, densely, with the whole batch. The axis attribute must be in range. */
void sizes_apply(const formula_sizes *sizes, op_case *c);

/* Binds the graph as for a call of these sizes. Release the binding if it returns true. */
bool sizes_bind(const formula_graph *graph, const attr_value *attrs, const formula_sizes *sizes,
                formula_binding *binding);

/* About how many terms a kernel visits: the elements of the largest step, or the terms of a matrix product. */
int64_t sizes_bound_work(const formula_binding *binding);

/* That of a call of these sizes, or -1 if it would be invalid. */
int64_t sizes_work(const formula_graph *graph, const attr_value *attrs, const formula_sizes *sizes);

/* A step may need an extent to be even, or a multiple, or equal to another. Tries extents nearby until the call is
 * valid, and returns its case_work, or -1 with nothing changed. */
int64_t sizes_repair(const formula_graph *graph, const attr_value *attrs, formula_sizes *sizes, rng *random);

#endif
