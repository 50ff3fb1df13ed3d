/* TTK case files, row by row. */
#ifndef OPFUZZ_FORMATS_IMPORT_TTK_H
#define OPFUZZ_FORMATS_IMPORT_TTK_H

#include "harness/base/json.h"
#include "harness/case/registry.h"

typedef struct {
    op_set ops;
    uint64_t seed;
    int64_t memory_limit;
    const char *data_folder; /* a replay layout to take inputs and goldens from, or NULL */
    GHashTable *names;       /* of the cases so far; it owns them */
} ttk_settings;

/* Borrowed for the length of a call. One of `c`, `skipped` and `error` is set. */
typedef struct {
    int line;
    const char *name; /* safe for a file, and unique */
    const op_case *c;
    const op_case *golden; /* or NULL */
    const json_t *about;
    const char *skipped; /* why */
    const GError *error;
} ttk_result;

/* Returns false to stop. */
typedef bool (*ttk_handler)(void *context, const ttk_result *result);

/* Fails only if the file as a whole cannot be read. */
bool ttk_import(const char *path, const ttk_settings *settings, ttk_handler handle, void *context, GError **error);

#endif
