/* The oracle of any operator that rounds a function of two broadcast floats. */
#ifndef OPFUZZ_ORACLES_CORE_POINTWISE_H
#define OPFUZZ_ORACLES_CORE_POINTWISE_H

#include "oracles/core/judge_context.h"
#include "oracles/core/workspace.h"

typedef struct {
    int count;
    opfuzz_dtype y_dtype;
    uint32_t x_bits[PIECE];
    uint32_t y_bits[PIECE];
    double x[PIECE];
    double y[PIECE];

    /* Filled by the operator. An estimate that is zero or not finite must be the very result. */
    double estimate[PIECE];
    int32_t rule[PIECE];
} pointwise_piece;

typedef struct {
    screen_kind kind;
    double band;                /* half the width of the fp32 band, as a share of the exact value */
    double estimate_error;      /* likewise; 0 if rounding the estimate always gives the correctly rounded result */
    uint32_t rounded_rules;     /* a bit for each rule whose result may be inexact */
    const char *const *reasons; /* one for each rule */
    const char *band_in_words;

    void (*estimate)(oracle_workspace *workspace, pointwise_piece *piece);

    /* The truth, by MPFR. Called inside the calculator's loop. */
    real_bounds (*bounds)(calculator *calc, const ieee_format *format, const judging_rules *rules, double x, double y);
} pointwise_operator;

/* As the members of `oracle`. */
void pointwise_compute(const pointwise_operator *op, oracle_workspace *workspace, const op_call *call);
void pointwise_judge(const pointwise_operator *op, judge_context *session, const op_call *call);
void pointwise_explain(const pointwise_operator *op, oracle_workspace *workspace, const op_call *call,
                       const judging_rules *rules, int64_t index, element_explanation *explanation);
void pointwise_estimate(const pointwise_operator *op, oracle_workspace *workspace, const op_call *call,
                        element_estimate *estimates);

#endif
