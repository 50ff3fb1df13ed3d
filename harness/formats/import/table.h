/* CSV as spreadsheets save it. */
#ifndef OPFUZZ_FORMATS_IMPORT_TABLE_H
#define OPFUZZ_FORMATS_IMPORT_TABLE_H

#include "harness/base/error.h"

typedef struct {
    const char *at;
    const char *end;
    char delimiter;
    int line; /* where the last row began, from 1 */
    int lines_read;
    GStrv header; /* in lower case, with underscores for spaces */
} table;

/* Finds the header: the first row with one of the NULL-terminated `columns`. It borrows the text. */
bool table_open(table *self, const GString *text, const char *const *columns, GError **error);
void table_close(table *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table, table_close)

/* The next row that is not blank, from column names to trimmed cells, without the empty ones. NULL at the end, or with
 * an error for a bad row, after which the rest can still be read. */
GHashTable *table_next(table *self, GError **error);

#endif
