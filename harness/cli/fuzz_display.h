/* What a fuzzing run shows on standard error: a live table on a terminal, and plain lines in a log. */
#ifndef OPFUZZ_CLI_FUZZ_DISPLAY_H
#define OPFUZZ_CLI_FUZZ_DISPLAY_H

#include "harness/run/fuzz/fuzz.h"

typedef struct fuzz_display fuzz_display;

/* Borrows both arguments. */
fuzz_display *fuzz_display_create(const check_settings *checks, const fuzz_settings *settings);
void fuzz_display_destroy(fuzz_display *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fuzz_display, fuzz_display_destroy)

/* Says what is about to be fuzzed, and returns the observer that shows the run. */
fuzz_observer fuzz_display_begin(fuzz_display *self);

/* The closing table, and what was skipped, left out and found. */
void fuzz_display_end(fuzz_display *self, const fuzz_summary *summary, const json_t *counts);

#endif
