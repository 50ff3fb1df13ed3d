/* Finds the circumstances in which a case fails again, when it does not do so alone and every time. */
#ifndef OPFUZZ_RUN_FUZZ_REPRODUCE_H
#define OPFUZZ_RUN_FUZZ_REPRODUCE_H

#include "harness/run/findings/frequency.h"

/* A case that is being examined, and what its latest check gave. */
typedef struct {
    session *checking;
    op_case c;
    op_case record; /* `c` as a finding should hold it: with the target's outputs, if they are few */
    verdict result;
    char *log;
    frequency measured; /* for a fault that comes only sometimes */
} examination;

examination *examination_create(session *checking);
void examination_destroy(examination *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(examination, examination_destroy)

bool examination_check(examination *self, const check_request *request, GError **error);

/* For a check that failed in a worker with this history. If some of those calls repeat its first finding, the case gets
 * them, and its check is replaced. */
bool examination_try_as_sequence(examination *self, const GPtrArray *history, GError **error);

/* Each of these changes the circumstances of the case until `wanted`, or a death, comes back reliably. It says in
 * `found` whether that worked; the latest check is then of that case, and otherwise the case is as it was. */

/* With some of the calls that came before it. */
bool reproduce_as_sequence(examination *self, const GPtrArray *history, const finding *wanted, bool *found,
                           GError **error);

/* Under ThreadSanitizer, where a race shows every time. Only a data race counts, and `found` is the result. */
bool reproduce_as_race(examination *self, const finding *wanted);

/* By trying it often. */
bool reproduce_by_trying(examination *self, const finding *wanted, bool *found, GError **error);

#endif
