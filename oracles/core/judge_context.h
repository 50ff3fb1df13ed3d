/* One run of a judge: its rules, its tally, and where mismatches go. */
#ifndef OPFUZZ_ORACLES_CORE_JUDGE_CONTEXT_H
#define OPFUZZ_ORACLES_CORE_JUDGE_CONTEXT_H

#include "oracles/oracle.h"

typedef struct {
    oracle_workspace *workspace;
    const judging_rules *rules;
    mismatch_handler on_mismatch; /* may be NULL */
    void *context;
    judging_tally *tally;
    bool stopped; /* by the handler */
} judge_context;

/* Clears the tally. */
judge_context judge_context_open(oracle_workspace *workspace, const judging_rules *rules, mismatch_handler on_mismatch,
                                 void *context, judging_tally *tally);

/* Does nothing once the handler has stopped the judging. */
void judge_context_report(judge_context *session, mismatch found);

/* Records what MPFR said of `count` elements that the screen had passed. */
void judge_context_record_audit(judge_context *session, int count, bool upheld);

/* Records how far a result lay from the exact value. A margin above 1 counts as 1. */
void judge_context_record_error(judge_context *session, int rule, double margin, double ulps);

#endif
