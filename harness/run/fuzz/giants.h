/* Runs the giant cases, one at a time in the session, while the jobs go on searching. */
#ifndef OPFUZZ_RUN_FUZZ_GIANTS_H
#define OPFUZZ_RUN_FUZZ_GIANTS_H

#include "harness/run/fuzz/finding_list.h"
#include "harness/search/giant.h"

/* Enters the "giants" of an earlier night's record in a table that frees its keys, which are strings. */
void giants_note_night(GHashTable *last_rounds, const json_t *giants, int64_t round);

/* The run's giant cases in their order, as giant_entry. */
GArray *giants_plan(const fuzz_settings *settings);

/* Runs one of them, or notes why it is left out. */
bool giants_run(finding_list *findings, const GArray *giants, guint number, GError **error);

/* As run.json has it. */
const char *giant_status_name(giant_status status);

#endif
