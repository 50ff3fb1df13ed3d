/* Tries mistakes on a few cells of a recording, which is far cheaper than recomputing all of a large one. */
#ifndef OPFUZZ_JUDGE_CAUSES_SPOT_CHECK_H
#define OPFUZZ_JUDGE_CAUSES_SPOT_CHECK_H

#include "harness/judge/op_triage.h"
#include "harness/judge/oracle_query.h"

typedef enum {
    SPOTS_REFUTE,   /* the mistakes give a wrong element that the recording lacks */
    SPOTS_FIT_PART, /* they do not, but the recording has one that they lack */
    SPOTS_MAY_FIT,
} spot_verdict;

/* Cells of an output, some wrong and some drawn from all over it. There are none for a small case or for long cells. */
GPtrArray *spots_create(oracle_query *query, const judging_rules *rules, const op_case *c, int slot);

spot_verdict spots_check(const GPtrArray *spots, oracle_query *query, const judging_rules *rules, model_choice choice);

/* Whether an output is right in many of the cells where these mistakes would make it wrong. A match in one element is
 * then chance. */
bool spots_speak_against(oracle_query *query, const judging_rules *rules, const op_case *c, int slot,
                         mistake_set mistakes);

#endif
