/* Judges a call's outputs: the screen first, and MPFR for whatever the screen does not pass. */
#ifndef OPFUZZ_ORACLES_FORMULA_JUDGE_JUDGE_H
#define OPFUZZ_ORACLES_FORMULA_JUDGE_JUDGE_H

#include "oracles/core/judge_context.h"
#include "oracles/formula/judge/sets.h"
#include "oracles/formula/probe.h"

typedef struct {
    judge_context *session;
    set_finder finder;
    traversal outputs[FORMULA_MAX_OUTPUTS]; /* of their cell views */
    formula_probe *probe;                   /* NULL until errors are measured */
} formula_judging;

/* What has become of an element. A mark of 0 or more is a pass of the screen. */
enum { MARK_WAITING = -1, MARK_DONE = -2, MARK_OPEN = -3 };

void formula_judge(judge_context *session, const op_call *call);

/* Counts `count` more passes of the screen, AUDIT_PERIOD at most. Returns which of them to audit, or -1. */
int judging_audit_turn(formula_judging *judging, int count);

/* Elements `start` to `end` of an output's cell view, for any output but those of mx_quantize. */
void judge_elements(formula_judging *judging, int output, int64_t start, int64_t end);

#endif
