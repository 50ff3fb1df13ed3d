/* Reading what a saved finding says of itself. */
#ifndef OPFUZZ_RUN_FINDINGS_SAVED_H
#define OPFUZZ_RUN_FINDINGS_SAVED_H

#include "harness/base/json.h"
#include "oracles/oracle.h"

/* The case file that a user means: the path itself, or the case.json of a finding's folder. Free it. */
char *saved_case_path(const char *path);

/* Takes the accuracy, and adds the allowance, of a case's "finding" member, which may be NULL. Commands call it unless
 * --accuracy is given. */
bool saved_rules(const json_t *record, judging_rules *rules, GError **error);

/* The command that runs the case at `path` as it was run when found. Free it. */
char *saved_repeat_command(const char *path, const json_t *record);

#endif
