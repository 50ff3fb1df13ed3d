/* Findings on disk: DIR/findings/KEY/ holds case.json (shrunk), original.json and, if the target printed any, log.txt.
 * Both cases carry the member "finding", with the key, its version, the kind, the targets and the accuracy. */
#ifndef OPFUZZ_RUN_FINDINGS_STORE_H
#define OPFUZZ_RUN_FINDINGS_STORE_H

#include "harness/run/findings/frequency.h"

#include <jansson.h>

/* An array with the "name" and "build" of each target. */
json_t *targets_to_json(const session *checking);

/* An array of the names of the targets that came to `wanted`. */
json_t *targets_with_outcome(const check_settings *settings, const verdict *result, outcome wanted);

/* The "finding" member of a case file. `result` says which targets were right and wrong. */
json_t *finding_to_json(const check_settings *settings, const op_case *c, const verdict *result, const finding *found);

/* DIR/findings/KEY/case.json. Free it. */
char *store_case_path(const char *folder, const char *key);

/* Saves `c`, which gave `found` in `result`, as both the original and the case, all or nothing. `log` may be NULL.
 * A finding that is there already stays as it is. */
bool store_save(const char *folder, const check_settings *settings, const op_case *c, const verdict *result,
                const finding *found, const char *log, GError **error);

/* Makes room for a new case of a key, by moving the old one to DIR/superseded/KEY-XXXXXX. `new_place`, which is to be
 * freed, gets that path, or NULL if there was no old one. */
bool store_supersede(const char *folder, const char *key, char **new_place, GError **error);

/* Gives a shrunk case its "finding" member in `about`, and the target's outputs as a recording if they are few. */
bool finish_shrunk_case(session *checking, op_case *c, const verdict *result, const finding *found, json_t *about,
                        GError **error);

/* Shrinks a saved finding for at most `seconds`, and replaces its case.json, with the target's outputs as a recording.
 */
bool store_shrink(const char *folder, const char *key, session *checking, double seconds, GError **error);

/* Notes in a saved finding that its case did not give it again in a fresh process. store_shrink does so by itself. */
bool store_mark_unrepeated(const char *folder, const char *key, GError **error);

/* Notes in a saved finding how often its case fails. */
bool store_note_frequency(const char *folder, const char *key, frequency measured, GError **error);

/* The keys saved in a folder, sorted, in an array that frees them. */
GPtrArray *store_list(const char *folder);

#endif
