/* The records in a folder, and the place of tonight's among them. */
#ifndef OPFUZZ_RUN_RECORDS_NIGHT_H
#define OPFUZZ_RUN_RECORDS_NIGHT_H

#include "harness/run/records/record.h"
#include "harness/run/session/session.h"

/* Sorted, in an array that frees them. */
GPtrArray *night_paths(const char *folder);

/* Every record of a folder, its run.json included, in an array that frees them. Unreadable ones go into `notes`. */
GPtrArray *nights_read(const char *folder, json_t *notes);

/* The same, with each plain run in the round that follows the nights which ended before it. That round depends on the
 * other records, so it is never written. */
GPtrArray *nights_load(const char *folder, json_t *notes);

/* Starts tonight's record, and adds it to `nights`, which is from nights_load. `name` may be NULL. */
run_record *night_create(const session *checking, const char *name, GPtrArray *nights);

/* Gives it the present time, and writes it. */
bool night_save(const char *folder, run_record *night, GError **error);

#endif
