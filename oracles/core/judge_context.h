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
} hearing;

/* Clears the tally. */
hearing hearing_open(oracle_workspace *workspace, const judging_rules *rules, mismatch_handler on_mismatch,
                     void *context, judging_tally *tally);

/* Does nothing once the handler has stopped the hearing. */
void hearing_report(hearing *session, mismatch found);

/* Records what MPFR said of `count` elements that the screen had passed. */
void hearing_record_audit(hearing *session, int count, bool upheld);

/* Records how far a result lay from the exact value. A margin above 1 counts as 1. */
void hearing_record_error(hearing *session, int rule, double margin, double ulps);

#endif
