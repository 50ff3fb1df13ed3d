#include "oracles/core/judge_context.h"

#include "oracles/core/ieee.h"

hearing hearing_open(oracle_workspace *workspace, const judging_rules *rules, mismatch_handler on_mismatch,
                     void *context, judging_tally *tally) {
    *tally = (judging_tally){0};
    return (hearing){workspace, rules, on_mismatch, context, tally, false};
}

void hearing_report(hearing *session, mismatch found) {
    if (!session->stopped) {
        session->tally->mismatches++;
        session->stopped = session->on_mismatch != NULL && !session->on_mismatch(session->context, &found);
    }
}

void hearing_record_audit(hearing *session, int count, bool upheld) {
    session->tally->audited += count;
    session->tally->audit_failed |= !upheld;
}

void hearing_record_error(hearing *session, int rule, double margin, double ulps) {
    judging_tally *tally = session->tally;
    tally->worst_margin[rule] = (float)greater(lesser(1, margin), tally->worst_margin[rule]);
    tally->worst_ulps = greater(ulps, tally->worst_ulps);
}
