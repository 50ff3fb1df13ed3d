#include "harness/case/verdict.h"

#include <stddef.h>
#include <string.h>

const char *outcome_name(outcome reached) {
    static const char *const names[] = {[OUTCOME_SKIP] = "skip", [OUTCOME_PASS] = "pass", [OUTCOME_FAIL] = "fail"};
    return names[reached];
}

void verdict_clear(verdict *result) {
    memset(result, 0, offsetof(verdict, findings));
}

const finding *verdict_find(const verdict *result, const char *key) {
    for (int i = 0; i < result->finding_count; i++) {
        if (strcmp(result->findings[i].key, key) == 0) {
            return &result->findings[i];
        }
    }
    return NULL;
}

const finding *verdict_find_of_target(const verdict *result, int target, bool (*test)(const finding *found)) {
    for (int i = 0; i < result->finding_count; i++) {
        if (result->findings[i].target == target && (test == NULL || test(&result->findings[i]))) {
            return &result->findings[i];
        }
    }
    return NULL;
}

void verdict_add(verdict *result, const finding *found) {
    result->outcome = OUTCOME_FAIL;
    result->outcomes[found->target] = OUTCOME_FAIL;
    bool listed = found->key[0] != '\0' && verdict_find(result, found->key) != NULL;
    if (!listed && result->finding_count < VERDICT_MAX_FINDINGS) {
        result->findings[result->finding_count++] = *found;
    }
}

static void merge_tally(judging_tally *tally, const judging_tally *other) {
    tally->judged = MAX(tally->judged, other->judged);
    tally->mismatches = MAX(tally->mismatches, other->mismatches);
    tally->open = MAX(tally->open, other->open);
    for (int width = 0; width < WIDTH_CLASSES; width++) {
        tally->widths[width] = MAX(tally->widths[width], other->widths[width]);
    }
    tally->misrounded = MAX(tally->misrounded, other->misrounded);
    tally->audited += other->audited;
    tally->rules_reached |= other->rules_reached;
    tally->worst_ulps = MAX(tally->worst_ulps, other->worst_ulps);
    for (int rule = 0; rule < ORACLE_MAX_RULES; rule++) {
        tally->worst_margin[rule] = MAX(tally->worst_margin[rule], other->worst_margin[rule]);
    }
}

void verdict_merge(verdict *result, const verdict *other) {
    if (other->outcome > result->outcome || (other->outcome == result->outcome && result->reason[0] == '\0')) {
        g_strlcpy(result->reason, other->reason, sizeof result->reason);
    }
    result->outcome = MAX(result->outcome, other->outcome);
    result->valid = result->valid || other->valid;
    result->cut_short = result->cut_short || other->cut_short;
    result->fatal_targets |= other->fatal_targets;
    result->fatal_earlier_call = MAX(result->fatal_earlier_call, other->fatal_earlier_call);
    for (int i = 0; i < CHECK_MAX_TARGETS; i++) {
        result->outcomes[i] = MAX(result->outcomes[i], other->outcomes[i]);
        result->judged[i] = MAX(result->judged[i], other->judged[i]);
    }
    merge_tally(&result->tally, &other->tally);
    for (int i = 0; i < other->finding_count; i++) {
        verdict_add(result, &other->findings[i]);
    }
}
