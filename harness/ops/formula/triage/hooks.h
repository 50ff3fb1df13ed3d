/* What the parts of a formula's triage share. */
#ifndef OPFUZZ_OPS_FORMULA_TRIAGE_HOOKS_H
#define OPFUZZ_OPS_FORMULA_TRIAGE_HOOKS_H

#include "harness/judge/causes/finder.h"
#include "harness/judge/causes/narrowing.h"
#include "harness/ops/formula/evaluation.h"

/* The mistakes that appear in keys. Each is made at every step that can make it. */
enum {
    NAN_DROPPED = NARROWING_COUNT,
    ACCUMULATES_IN_FLOAT16,
    ACCUMULATES_IN_BFLOAT16,
    STEPS_IN_OWN_DTYPE,
    OVERFLOWS_AS_FLOAT16,
    FORMULA_MISTAKE_COUNT
};

/* Float32 in the order written, and binary64. */
enum { FORM_FLOAT32, FORM_BINARY64, FORMULA_FORM_COUNT };

/* model.c */
extern const mistake formula_mistakes[FORMULA_MISTAKE_COUNT];
void formula_model(op_case *c, model_choice choice);

/* Gives every output of `c` a list of what the evaluation computes. */
void formula_record(op_case *c, evaluation *values);

/* causes.c */
int formula_add_causes(cause_finder *finder, const finding *found, likely_cause causes[CAUSES_MAX], int count);

#endif
