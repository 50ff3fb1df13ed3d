/* Runs the giant cases, one at a time in the session, while the jobs go on searching. */
#ifndef OPFUZZ_RUN_FUZZ_GIANTS_H
#define OPFUZZ_RUN_FUZZ_GIANTS_H

#include "harness/run/fuzz/finding_list.h"

/* Runs giant case `number`, or notes why it is left out. Clears `more` when there is no such case. */
bool giants_run(finding_list *findings, int number, bool *more, GError **error);

/* As run.json has it. */
const char *giant_status_name(giant_status status);

#endif
