/* How often a case fails. */
#ifndef OPFUZZ_RUN_FINDINGS_FREQUENCY_H
#define OPFUZZ_RUN_FINDINGS_FREQUENCY_H

#include "harness/run/session/session.h"

typedef struct {
    int failures;
    int tries;
} frequency;

/* Whether a few more checks, as many as are quick, all give the finding. Those that rest on limits are trusted. */
bool frequency_is_steady(session *checking, const op_case *c, const finding *found, bool *steady, GError **error);

/* Tries the case on one target, one try at a time, until the rate is known well enough or `seconds` have passed. With a
 * `key`, no other finding counts. */
bool frequency_measure(session *checking, const op_case *c, int target_index, const char *key, double seconds,
                       frequency *measured, GError **error);

/* So many tries that a replay is all but sure to fail, even where the fault is several times rarer. */
int frequency_tries_needed(frequency measured);

#endif
