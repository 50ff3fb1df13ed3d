/* DIR/nights/ID.night: what one run of a campaign saw, as JSON. These records are the folder's whole memory, so joining
 * two folders is taking the union of them. */
#ifndef OPFUZZ_RUN_RECORDS_NIGHT_H
#define OPFUZZ_RUN_RECORDS_NIGHT_H

#include "harness/base/json.h"
#include "harness/run/session/session.h"

/* Sorted, in an array that frees them. */
GPtrArray *night_paths(const char *folder);

json_t *night_read(const char *path, GError **error);

/* Every record of a folder, by file name; a plain fuzzing run counts as one. Unreadable ones go into `notes`. */
json_t *nights_read(const char *folder, json_t *notes);

/* The same, with each plain run in the round that follows the nights which ended before it. That round depends on the
 * other records, so it is never written. */
json_t *nights_load(const char *folder, json_t *notes);

/* Whether `night` took the place of another run of its round: it started from that one's record, or finished its shard.
 */
bool night_retries(const json_t *night, const json_t *failed);

/* Starts tonight's record. `name` may be NULL. `earlier` is from nights_load, and decides the round. */
json_t *night_create(const session *checking, const char *name, const json_t *earlier);

/* Notes that a finding occurred. `known` is its reason, or NULL. */
void night_saw(json_t *night, const char *op, const finding *found, const char *known, bool repeats);

/* Adds a count, or an object of counts, to the member of that name. A flag stays true once it is. */
void accumulate_member(json_t *totals, const char *name, json_t *value);

/* Adds the counts of a run.json document to `totals`, an object that may be empty. */
void run_accumulate(json_t *totals, const json_t *run);

/* Stamps it with the time, and writes it. */
bool night_save(const char *folder, json_t *night, GError **error);

#endif
