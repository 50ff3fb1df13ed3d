/* --known and --write-known, which fuzz, replay and campaign share. */
#ifndef OPFUZZ_CLI_KNOWN_OPTIONS_H
#define OPFUZZ_CLI_KNOWN_OPTIONS_H

#include "harness/cli/arguments.h"
#include "harness/run/fuzz/fuzz.h"

/* Call it before the session is made, since it changes the settings. */
known_list *read_known_list(const arguments *given, check_settings *settings, GError **error);

/* Each does nothing without --write-known, and returns `status` unless it fails. The first is for the findings in a
 * run's folder, and searches around them. The second only measures those of the command's operands. */
exit_status write_known_of_run(const arguments *given, session *checking, const fuzz_settings *settings,
                               exit_status status);
exit_status write_known_of_cases(const arguments *given, session *checking, known_list *list, op_set ops,
                                 exit_status status);

#endif
