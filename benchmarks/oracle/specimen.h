/* A call that owns dense tensors, for measuring and testing the oracles without the harness. */
#ifndef OPFUZZ_BENCHMARKS_ORACLE_SPECIMEN_H
#define OPFUZZ_BENCHMARKS_ORACLE_SPECIMEN_H

#include "oracles/core/shapes.h"
#include "oracles/formula/binding.h"

#define SHAPE(...) ((oracle_shape){(int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})

enum { SPECIMEN_TENSORS = CALL_MAX_INPUTS + CALL_MAX_OUTPUTS };

/* It points into itself, so it must stay where it was made. */
typedef struct {
    const oracle *oracle;
    op_call call;
    attr_value attrs[CALL_MAX_ATTRS];
    opfuzz_tensor tensors[SPECIMEN_TENSORS]; /* the inputs, then the outputs */
    int64_t shapes[SPECIMEN_TENSORS][OPFUZZ_MAX_RANK];
    int64_t strides[SPECIMEN_TENSORS][OPFUZZ_MAX_RANK];
    void *memory[SPECIMEN_TENSORS];
} specimen;

void specimen_open(specimen *self, const oracle *op);
void specimen_close(specimen *self);

/* Both replace the tensor in that place with one of zeros. */
opfuzz_tensor *specimen_input(specimen *self, int input, opfuzz_dtype dtype, oracle_shape shape);
opfuzz_tensor *specimen_output(specimen *self, int output, opfuzz_dtype dtype, oracle_shape shape);

/* Opens SwigluMxQuant with a y of [rows, columns] and no groups. */
void specimen_open_quant(specimen *self, opfuzz_dtype dtype, const opfuzz_swiglu_mx_quant_attrs *attrs, int64_t rows,
                         int64_t columns);
opfuzz_swiglu_mx_quant_attrs specimen_quant_defaults(void);

/* Opens a formula with its default attributes and these named extents, in the graph's order. Every tensor has `dtype`,
 * or the first of its own. */
void specimen_open_formula(specimen *self, const formula_graph *graph, opfuzz_dtype dtype, oracle_shape batch,
                           const int64_t *extents);

/* Makes the outputs that a formula gives for its inputs and attributes. False if those are not valid. */
bool specimen_infer_outputs(specimen *self);

void specimen_set(const opfuzz_tensor *tensor, int64_t index, uint64_t bits);

enum { OUTCOME_KEPT = 1024 };

typedef struct {
    judging_tally tally;
    mismatch found[OUTCOME_KEPT]; /* the first ones */
} specimen_outcome;

/* Returns the number of mismatches. */
int64_t specimen_judge(const specimen *self, oracle_workspace *workspace, judging_rules rules,
                       specimen_outcome *outcome);

/* One seeded stream serves the whole program. */
void draw_seed(unsigned seed);
uint32_t draw_bits(void);
int draw_below(int limit);
double draw_between(double low, double high);

#endif
