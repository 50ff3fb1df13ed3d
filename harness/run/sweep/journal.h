/* DIR/sweeps/ID.jsonl: what a sweep has checked, with one line for each piece. ID is a hash of the first line, which
 * says what was swept, so a changed kernel or option starts a journal of its own. docs/sweeps.md gives the format. */
#ifndef OPFUZZ_RUN_SWEEP_JOURNAL_H
#define OPFUZZ_RUN_SWEEP_JOURNAL_H

#include "harness/run/sweep/space.h"

#include <stdio.h>

typedef struct {
    char *path;
    json_t *subject; /* the first line */
    sweep_space space;
    int64_t piece_count;
    json_t **pieces; /* NULL for one that is still to do */
    FILE *file;
} sweep_journal;

/* Hears of each damaged line as a journal is read. */
typedef void journal_warner(const char *sentence);

/* Opens the journal of this subject for writing, with whatever it holds already. Only one process can. */
sweep_journal *journal_open(const char *folder, json_t *subject, journal_warner *warn, GError **error);

/* The journal that a sweep last wrote to in a folder, for reading. */
sweep_journal *journal_read(const char *folder, journal_warner *warn, GError **error);

void journal_close(sweep_journal *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_journal, journal_close)

bool is_sweep_folder(const char *folder);

/* Stores a piece in place of any earlier one of its number. */
bool journal_add(sweep_journal *self, json_t *piece, GError **error);

/* Drops the pieces whose numbers leave this remainder. */
bool journal_forget(sweep_journal *self, int64_t divisor, int64_t remainder, GError **error);

/* The piece with the largest error, or NULL. */
json_t *journal_worst_piece(const sweep_journal *self);

#endif
