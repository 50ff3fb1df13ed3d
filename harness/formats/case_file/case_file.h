/* Case files, as docs/case-files.md describes them. */
#ifndef OPFUZZ_FORMATS_CASE_FILE_CASE_FILE_H
#define OPFUZZ_FORMATS_CASE_FILE_CASE_FILE_H

#include "harness/case/case.h"

#include <jansson.h>

/* Reads a case file or an engine input; what it accepts passes the checks of limits.h. An error is one line with the
 * file, the field and the cause. If `about` is not NULL it gets a new object with the members that do not describe
 * the call: "note" and "finding". A "golden" is left out, for it belongs to these very tensors and data files. */
bool case_file_read(const char *path, int64_t memory_limit, op_case *c, json_t **about, GError **error);

/* The same case, with the user's golden outputs as its recordings, rounded to nearest in the outputs' dtypes. An output
 * with no golden has no recording. Where `present` comes back false, `golden` is not to be used. */
bool case_file_read_golden(const char *path, int64_t memory_limit, op_case *golden, bool *present, GError **error);

/* The case as a whole document, ending in a newline, with no data files. `about` may be NULL. Free it. */
char *case_file_format(const op_case *c, const json_t *about);

/* Writes all or nothing, durably. Long lists go to data files beside it, named after it. */
bool case_file_write(const char *path, const op_case *c, const json_t *about, GError **error);

/* The same, with the recordings of `golden`, which may be NULL, as the member "golden". */
bool case_file_write_golden(const char *path, const op_case *c, const op_case *golden, const json_t *about,
                            GError **error);

/* Appends to `paths`, which frees them, the path itself if it is a file, or else the case files and engine inputs
 * below it, sorted. Data files and a run's own records are left out. */
bool case_file_list(const char *path, GPtrArray *paths, GError **error);

/* Registers the formulas of those cases, so that targets look for them as they load. Errors wait for the reading. */
void case_file_define_formulas(const char *path);

/* Whether a file of this name is a run's own record, which `case_file_list` passes over. */
bool case_file_is_record(const char *name);

#endif
