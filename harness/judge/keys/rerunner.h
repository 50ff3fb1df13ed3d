/* Runs a failing target on cases of our own making, to learn what its wrong values depend on. */
#ifndef OPFUZZ_JUDGE_KEYS_RERUNNER_H
#define OPFUZZ_JUDGE_KEYS_RERUNNER_H

#include "harness/judge/causes/wrong_element.h"
#include "harness/judge/trial.h"

typedef struct {
    const check_settings *settings;
    flight_record *flight;
    trial *running; /* this and the next are made when first needed */
    oracle_query *query;
    GHashTable *answers; /* of probes, kept for as long as the targets are */

    trial_plan plan; /* its mismatches are those of the latest run */
    verdict result;
    GError *error;
} rerunner;

rerunner *rerunner_create(const check_settings *settings, flight_record *flight);
void rerunner_destroy(rerunner *self);

/* Runs in between go to this plan's target and variant. The end says whether all of them could be made. */
void rerunner_begin(rerunner *self, const trial_plan *plan);
bool rerunner_end(rerunner *self, GError **error);

/* Whether the target is a recording, which can be cut into cells but not run on anything new. */
bool rerunner_is_recorded(const rerunner *self);

/* Whether the target cannot be given new values, for that or because it died of some. */
bool rerunner_is_closed(const rerunner *self);

/* Runs a case, unless it is invalid or too large. A run that gives no values counts as a skip. `record` may be NULL. */
outcome rerunner_run(rerunner *self, const op_case *c, op_case *record);

/* Whether some tensor reaches past 2^31 bytes with few elements. */
bool case_has_far_offsets(const op_case *c);

#endif
