/* A formula in plain floating point, with no intervals: cheap values of inner steps for a search, and the bits that a
 * kernel with one given mistake would write. Never for a verdict. */
#ifndef OPFUZZ_ORACLES_FORMULA_PROBE_H
#define OPFUZZ_ORACLES_FORMULA_PROBE_H

#include "oracles/formula/binding.h"

typedef enum {
    PROBE_NO_MISTAKE,
    PROBE_ROUNDED_STEP,        /* the step's result is rounded to `dtype` */
    PROBE_ROUNDED_ACCUMULATOR, /* each partial sum of a sum, mean, cumsum or matmul is rounded to `dtype` */
    PROBE_LOST_TAIL,           /* a reduction or matmul leaves out its last `count` terms; a mean still divides by n */
    PROBE_OVERFLOW,            /* the step's result is infinite where it passes the largest value of `dtype` */
    PROBE_DROPPED_NAN,         /* a maximum, minimum, max, min, argmax or argmin ignores NaN, as fmax does */
    PROBE_FLUSHED,             /* subnormal inputs and results are zero */
} probe_mistake;

/* All zero is binary64 with no mistake. */
typedef struct {
    bool float32; /* every step and partial sum is rounded to float32, in the order written */
    probe_mistake mistake;
    int step;           /* where the mistake is made; -1 for every step that can make it */
    opfuzz_dtype dtype; /* float32, float16 or bfloat16 */
    int64_t count;
} probe_setting;

typedef struct formula_probe formula_probe;

/* The call needs valid inputs, which must outlive the probe and not change under it. Its outputs are not read. NULL if
 * the call does not bind. Values are computed when they are asked for, in bounded memory. */
formula_probe *formula_probe_create(const op_call *call, const probe_setting *setting);
void formula_probe_destroy(formula_probe *probe);

const formula_binding *formula_probe_binding(const formula_probe *probe);

/* Forgets every value, after a change to the inputs' elements or the real attributes, or to try another setting. */
void formula_probe_reset(formula_probe *probe, const probe_setting *setting);

/* Elements `start` to `start + count` of a step in one cell, row-major. They may run on into the next cells. Not for
 * mx_codes or mx_scales. */
void formula_probe_step(formula_probe *probe, int64_t cell, int step, int64_t start, int64_t count, double *values);

/* The bits of an output's element, by the tensor's own row-major index. */
uint64_t formula_probe_output(formula_probe *probe, int output, int64_t index);

#endif
