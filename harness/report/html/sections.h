/* The parts of the report. */
#ifndef OPFUZZ_REPORT_HTML_SECTIONS_H
#define OPFUZZ_REPORT_HTML_SECTIONS_H

#include "harness/report/history.h"

/* One finding, with its state, explanation, figures and the command that repeats it. `entry` is NULL if no record has
 * the key. `warnings` gets a sentence for each case that could not be read. */
void section_finding(GString *page, const char *folder, const char *key, const finding_history *entry,
                     json_t *warnings);

/* What was and was not exercised. */
void section_exercise(GString *page, const run_record *run);

/* Coverage and worst error, night by night. Nothing for a single night. */
void section_trend(GString *page, const target_history *target);

#endif
