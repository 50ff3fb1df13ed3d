/* A graph applied to one call's shapes: its named extents, its batch, and the shape of every step and output. A cell is
 * one turn of the loop over the batch. */
#ifndef OPFUZZ_ORACLES_FORMULA_BINDING_H
#define OPFUZZ_ORACLES_FORMULA_BINDING_H

#include "oracles/core/shapes.h"
#include "oracles/formula/graph.h"

/* One step in one cell. */
typedef struct {
    oracle_shape shape;
    int64_t size;
    int64_t start; /* a slice's first index, or the value of an extent step */
} bound_step;

enum { BINDING_FEW_STEPS = 32 };

/* It may point into itself, so it must not be copied. */
typedef struct {
    const formula_graph *graph;
    const formula_variant *variant;
    opfuzz_dtype dtype;                 /* the call's float dtype; float32 if no input has it */
    int64_t extents[FORMULA_MAX_NAMES]; /* in the order of the graph's names */
    int64_t axis;                       /* the axis attribute, or -1 */
    oracle_shape batch;
    int64_t cells;
    bound_step *steps;
    oracle_shape output_shapes[FORMULA_MAX_OUTPUTS];
    opfuzz_dtype output_dtypes[FORMULA_MAX_OUTPUTS];

    /* Elements that the oracle computes, over all steps. Each term of a matrix product counts as one. */
    int64_t cell_cost;
    int64_t cost;
    int64_t largest_step; /* elements in one cell */

    bound_step few_steps[BINDING_FEW_STEPS]; /* which spare a small graph an allocation */
} formula_binding;

/* Reads only the attributes and the inputs' dtypes, ranks and shapes: outputs, data and strides may be NULL. On failure
 * `why` gets a static sentence and there is nothing to release. A call that would cost out of all proportion to its
 * tensors gets OPFUZZ_UNSUPPORTED. */
opfuzz_status formula_bind(formula_binding *binding, const op_call *call, const char **why);
void formula_binding_release(formula_binding *binding);

/* The shape that an input has under these named extents, batch axes and axis attribute (-1 if there is none). False if
 * the rank would pass 8, or the axis is out of range. */
bool formula_input_shape(const formula_graph *graph, int input, const int64_t *extents, const oracle_shape *batch,
                         int64_t axis, oracle_shape *shape);

/* An input or an output with the whole batch first, if it has one, and its core axes last. So element `i` of cell `c`
 * has the row-major index c * (core size) + i. `tensor` points into the view, which must not be copied. */
typedef struct {
    opfuzz_tensor tensor;
    int64_t shape[OPFUZZ_MAX_RANK];
    int64_t strides[OPFUZZ_MAX_RANK];
} cell_view;

void formula_view_input(const formula_binding *binding, const op_call *call, int input, cell_view *view);
void formula_view_output(const formula_binding *binding, const op_call *call, int output, cell_view *view);

/* From an index in such a view to the tensor's own row-major index, and back. These read only shapes. */
int64_t formula_input_index(const formula_binding *binding, const op_call *call, int input, int64_t view_index);
int64_t formula_output_index(const formula_binding *binding, int output, int64_t view_index);
int64_t formula_output_view_index(const formula_binding *binding, int output, int64_t index);

#endif
