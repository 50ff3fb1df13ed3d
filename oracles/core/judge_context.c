#include "oracles/core/judge_context.h"

#include "oracles/core/ieee.h"

judge_context judge_context_open(oracle_workspace *workspace, const judging_rules *rules, mismatch_handler on_mismatch,
                                 void *context, judging_tally *tally) {
    *tally = (judging_tally){0};
    return (judge_context){workspace, rules, on_mismatch, context, tally, false};
}

void judge_context_report(judge_context *session, mismatch found) {
    if (!session->stopped) {
        session->tally->mismatches++;
        session->stopped = session->on_mismatch != NULL && !session->on_mismatch(session->context, &found);
    }
}

void judge_context_record_audit(judge_context *session, int count, bool upheld) {
    session->tally->audited += count;
    session->tally->audit_failed |= !upheld;
}

void judge_context_record_error(judge_context *session, int rule, double margin, double ulps) {
    judging_tally *tally = session->tally;
    tally->worst_margin[rule] = (float)greater(lesser(1, margin), tally->worst_margin[rule]);
    tally->worst_ulps = greater(ulps, tally->worst_ulps);
}
