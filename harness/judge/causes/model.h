/* Recomputes a case under known mistakes, and the pieces that operators build their models from. Nothing here ever
 * decides a verdict. */
#ifndef OPFUZZ_JUDGE_CAUSES_MODEL_H
#define OPFUZZ_JUDGE_CAUSES_MODEL_H

#include "harness/case/scalar.h"
#include "harness/judge/op_triage.h"

/* Makes `result` a copy of the valid call `c` with the model's outputs as its recordings. An element that the model
 * leaves alone has `background` in every byte. */
void model_run(op_case *result, const op_case *c, model_choice choice, uint8_t background);

/* An element of an output's recording. */
uint64_t recorded_element(const op_case *c, int slot, int64_t index);

/* Visits the frame in row-major order, and follows it in each tensor's elements. */
typedef struct {
    int rank;
    int count; /* of tensors */
    int64_t left;
    int64_t shape[CASE_MAX_RANK];
    int64_t position[CASE_MAX_RANK];
    int64_t steps[CASE_MAX_OPERANDS][CASE_MAX_RANK];
    int64_t index[CASE_MAX_OPERANDS]; /* by slot, into its fill */
} frame_walk;

/* For tensors that are aligned at the right. Use it as: for (start; walk.left > 0; next). */
void frame_walk_start(frame_walk *walk, const op_case *c);
void frame_walk_next(frame_walk *walk);

/* The element of an input that the walk is at. */
uint64_t frame_walk_input(const frame_walk *walk, const op_case *c, int slot);

/* The whole model of an elementwise operator with one output. */
typedef uint64_t (*element_model)(const op_case *c, model_choice choice, const uint64_t *inputs);
void model_each_element(op_case *c, model_choice choice, element_model element);

typedef enum {
    ROUND_EVEN,
    ROUND_TIES_AWAY,
    ROUND_TIES_IN,
    ROUND_TIES_UP,
    ROUND_TO_ZERO,
    ROUND_DOWN,
} rounding;

/* Rounds onto a float dtype's grid, as if its exponent had no upper limit. */
double round_to_grid(opfuzz_dtype dtype, double value, rounding mode);

/* Rounds to a float dtype, overflow included. */
double round_to(opfuzz_dtype dtype, double value, rounding mode);

/* Keeps so many bits of the mantissa, rounding to nearest or cutting. */
double round_to_bits(double value, int bits, bool nearest);

/* A signed zero in place of a value below the dtype's normal range, if `flush` is set. */
double flushed(opfuzz_dtype dtype, double value, bool flush);

double largest_value(opfuzz_dtype dtype);

#endif
