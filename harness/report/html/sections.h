/* The parts of the report. */
#ifndef OPFUZZ_REPORT_HTML_SECTIONS_H
#define OPFUZZ_REPORT_HTML_SECTIONS_H

#include "harness/report/history.h"

/* The first screen: whether each target passed, what is new, what is worst, and what was not checked. */
void section_overview(GString *page, const history *all);

/* Each fault, with a sentence, the command that repeats it, a picture and its other symptoms. `warnings` gets a
 * sentence for each case that could not be read. */
void section_findings(GString *page, const char *folder, const GPtrArray *findings, json_t *warnings);

/* A finding that is saved, and that no record has. */
void section_unrecorded_finding(GString *page, const char *folder, const char *key, json_t *warnings);

/* What was and was not exercised. */
void section_exercise(GString *page, const run_record *run);

/* The native operators that a run did not search, with commas between them. Free it. */
char *operators_left_out(const run_record *run);

/* Coverage and worst error, night by night. Nothing for a single night. */
void section_trend(GString *page, const target_history *tested);

#endif
