/* The end of `sweep`, and of `merge` on a sweep's folders. */
#ifndef OPFUZZ_CLI_SWEEP_RESULT_H
#define OPFUZZ_CLI_SWEEP_RESULT_H

#include "harness/cli/arguments.h"
#include "harness/run/sweep/sweep.h"

/* Prints the result, and writes sweep.json and report.html. With `shard_finished`, the pieces that were never swept are
 * other shards', and fail nothing. */
exit_status sweep_conclude(const arguments *given, const sweep_journal *journal, const char *folder,
                           bool shard_finished, GError **error);

/* Removes those two files, so that a sweep that is killed leaves no earlier result in its place. */
void sweep_remove_result(const char *folder);

exit_status sweep_merge_folders(const arguments *given, GError **error);

/* Fails for a folder that `fuzz` or `campaign` has used, whose report and findings a sweep would replace. */
bool sweep_check_folder(const char *folder, GError **error);

#endif
