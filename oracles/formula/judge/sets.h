/* From the interval of a formula's last step to the set that an output element may hold. An index is cell * size +
 * element, as in a cell_view. */
#ifndef OPFUZZ_ORACLES_FORMULA_JUDGE_SETS_H
#define OPFUZZ_ORACLES_FORMULA_JUDGE_SETS_H

#include "oracles/core/admitted.h"
#include "oracles/core/traversal.h"
#include "oracles/formula/intervals/intervals.h"

/* What kind of set an element has. */
enum {
    RULE_ORDINARY,
    RULE_ZERO,
    RULE_UNDERFLOW,
    RULE_OVERFLOW,
    RULE_INFINITE,
    RULE_NAN,
    RULE_MAY_BE_NAN,
    RULE_INTEGER,
    RULE_SCALE,
    RULE_CODE,
    RULE_OPEN,
    RULE_COUNT
};

typedef enum { BY_SCREEN, BY_MPFR } finder_engine;

/* One valid call. It must not be copied. Each evaluator is made when it is first needed. */
typedef struct {
    formula_binding binding;
    const op_call *call;
    const judging_rules *rules;
    step_losses losses[ENCLOSURE_KINDS][2];
    evaluator *evaluators[ENCLOSURE_KINDS][2];
} set_finder;

void finder_open(set_finder *finder, const op_call *call, const judging_rules *rules);
void finder_close(set_finder *finder);

/* Opens the cell view of each output. */
void finder_open_outputs(const set_finder *finder, traversal *outputs);

evaluator *finder_evaluator(set_finder *finder, enclosure_kind kind, finder_engine engine);
value_bounds finder_bounds(set_finder *finder, enclosure_kind kind, finder_engine engine, int step, int64_t index);

/* The exact value as written, rounded to odd: near enough to round to `dtype` as it does itself. NaN if it is open. */
double finder_value(set_finder *finder, int step, int64_t index, opfuzz_dtype dtype);

/* How an output follows from a step. For mx_quantize it describes the values to be quantised, as float32. */
typedef struct {
    int step; /* before a last cast to a float */
    opfuzz_dtype dtype;
    opfuzz_dtype ulp_dtype; /* which `ulp:N` counts in, and which the value may have been rounded to */
    double share;           /* that an equal formula may lose */
    bool rounds;            /* it is a float, and not merely moved */
    bool signed_zero;
} output_rule;

output_rule finder_output_rule(const set_finder *finder, int output);

typedef struct {
    value_bounds band; /* values of the dtype; with no flag and no values where the screen cannot tell */
    double reach_low;  /* what ulp:N adds; NaN if nothing */
    double reach_high;
    bool flushed; /* a zero of either sign passes */
    int rule;
} element_set;

/* The screen's set lies inside MPFR's. */
element_set finder_set(set_finder *finder, const output_rule *output, int64_t index, finder_engine engine);

bool element_set_holds(const element_set *set, double value);

/* For a dtype that has an ieee_format. */
void element_set_list(const element_set *set, const ieee_format *format, double exact, admitted_set *list);

#endif
