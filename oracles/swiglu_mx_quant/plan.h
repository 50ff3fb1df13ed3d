/* SwigluMxQuant's arguments: whether they are valid, and what they ask for. */
#ifndef OPFUZZ_ORACLES_SWIGLU_MX_QUANT_PLAN_H
#define OPFUZZ_ORACLES_SWIGLU_MX_QUANT_PLAN_H

#include "oracles/call.h"
#include "oracles/core/shapes.h"
#include "oracles/swiglu_mx_quant/microscaling.h"

enum { OUTPUT_CODES, OUTPUT_SCALES };
enum { OPERAND_GATE, OPERAND_LINEAR };
enum { PLAN_MAX_GROUPS = 256 };

/* Modes 0 and 3 have an alpha of 1 and a bias of -0, and mode 0 has no limit. */
typedef struct {
    opfuzz_dtype dtype;
    const ieee_format *format;
    bool clamped; /* modes 1 and 2: the limit applies to the gate */
    float limit;
    float alpha;
    float bias;
    bool capped; /* mode 3: it applies to the gate times its sigmoid */
} activation_setting;

/* y is seen as rows of `columns` elements. The rows that are written fall into runs, which no block crosses. */
typedef struct {
    const op_call *call;
    activation_setting activation;
    quantiser quantiser;
    oracle_shape shape; /* of y */
    int halved_axis;
    bool interleaved;
    bool gate_first;
    bool blocks_run_down; /* axis -2 */
    int64_t columns;
    int64_t run_count;
    bool runs_differ; /* or else all have the length of the first */
    int64_t run_lengths[PLAN_MAX_GROUPS];
} quant_plan;

/* Fills the plan of a valid call, or returns the status of an invalid one. */
opfuzz_status quant_plan_make(quant_plan *plan, const op_call *call, const char **why);

int64_t quant_plan_run_length(const quant_plan *plan, int64_t run);

/* How many leading elements of an output are written. */
int64_t quant_plan_written(const quant_plan *plan, int output);

/* Which element of x is the gate or the linear operand of element `index` of y. */
int64_t quant_plan_source(const quant_plan *plan, int operand, int64_t index);

/* How many pairs of scales a line of this length takes. */
int64_t quant_plan_pairs(int64_t length);

#endif
