/* What a fuzzing run shows on standard error: a live table on a terminal, and plain lines in a log. */
#ifndef OPFUZZ_CLI_FUZZ_DISPLAY_H
#define OPFUZZ_CLI_FUZZ_DISPLAY_H

#include "harness/report/history.h"
#include "harness/run/fuzz/fuzz.h"

/* Set the first two, which it borrows. */
typedef struct {
    const check_settings *checks;
    const fuzz_settings *settings;
    int live_lines; /* that stand below the lasting output */
    double next_line;
} fuzz_display;

/* Says what is about to be fuzzed, and returns the observer that shows the run. */
fuzz_observer fuzz_display_begin(fuzz_display *self);

/* The closing table, and what was skipped, left out and found. */
void fuzz_display_end(fuzz_display *self, const fuzz_summary *summary, const target_history *recorded);

#endif
