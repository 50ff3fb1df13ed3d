/* Tells what opfuzz wrote from a user's own files, which a campaign must not move, delete or overwrite. */
#ifndef OPFUZZ_RUN_RECORDS_OWNERSHIP_H
#define OPFUZZ_RUN_RECORDS_OWNERSHIP_H

#include "harness/base/error.h"

/* Whether a path in corpus/ is named as the engines name their inputs. */
bool is_engine_input(const char *path);

/* Whether it can be read, or is for an operator that this command has not loaded. */
bool engine_input_is_whole(const char *path, GError **error);

/* Whether it is what a run leaves when it is killed while it writes one. */
bool is_engine_input_draft(const char *path);

/* Whether a folder holds either of a finding's cases. */
bool is_finding_place(const char *path);

/* For a folder without a version: fails unless it is missing, empty, or was left by a run, finished or not. */
bool check_adoptable(const char *folder, GError **error);

#endif
