/* How the admitted set of one output element comes about, step by step. */
#ifndef OPFUZZ_ORACLES_FORMULA_DERIVATION_H
#define OPFUZZ_ORACLES_FORMULA_DERIVATION_H

#include "oracles/formula/binding.h"

/* One element of a step. */
typedef struct {
    bool feeds;    /* the output element; if not, the rest is zero */
    int64_t index; /* in the cell. Below a reduction it is that of the largest term */
    double exact;
    double low; /* above `high` if only NaN is admitted */
    double high;
    bool nan; /* is admitted */
    bool open;
} step_interval;

/* Fills one entry for each step of the call's variant, by MPFR, and returns the element's cell. */
int64_t formula_derive(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                       int64_t index, step_interval *steps);

#endif
