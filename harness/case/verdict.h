/* What came of checking one case. It holds no pointers, so it passes between processes as bytes. */
#ifndef OPFUZZ_CASE_VERDICT_H
#define OPFUZZ_CASE_VERDICT_H

#include "harness/case/finding.h"
#include "oracles/oracle.h"

enum { VERDICT_MAX_FINDINGS = 32, VERDICT_REASON_SIZE = 160, CHECK_MAX_TARGETS = 8 };

/* Over several targets the highest stands, so a pass needs just one of them to have been checked. */
typedef enum { OUTCOME_SKIP, OUTCOME_PASS, OUTCOME_FAIL } outcome;

typedef struct {
    outcome outcome;
    outcome outcomes[CHECK_MAX_TARGETS]; /* by target */
    int64_t judged[CHECK_MAX_TARGETS];   /* output elements, by target */
    uint32_t fatal_targets;              /* bit N: target N ended the worker */
    int fatal_earlier_call;              /* 1 + the position of the earlier call in which one did, or 0 */
    bool valid;                          /* whether the call is */
    bool cut_short;                      /* there were too many wrong values to judge them all */
    /* For a skip, a fixed phrase by which skips are counted; for a refused invalid call, the rule that it breaks. */
    char reason[VERDICT_REASON_SIZE];
    judging_tally tally; /* the most, or worst, over targets and variants */
    int finding_count;
    finding findings[VERDICT_MAX_FINDINGS];
} verdict;

/* "skip", "pass" or "fail". */
const char *outcome_name(outcome reached);

/* Cheap: it leaves the unused findings alone. */
void verdict_clear(verdict *result);

/* Marks the finding's target as failed, and lists the finding unless its key is there already. */
void verdict_add(verdict *result, const finding *found);

/* Joins in what another run of the same case gave. */
void verdict_merge(verdict *result, const verdict *other);

/* The first finding of a target that passes `test`, or of any kind if that is NULL. */
const finding *verdict_find_of_target(const verdict *result, int target, bool (*test)(const finding *found));

/* NULL if no finding has this key. */
const finding *verdict_find(const verdict *result, const char *key);

#endif
