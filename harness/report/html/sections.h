/* The parts of the report. `target` is a member of a history's "targets". */
#ifndef OPFUZZ_REPORT_HTML_SECTIONS_H
#define OPFUZZ_REPORT_HTML_SECTIONS_H

#include "harness/base/json.h"

/* One finding, with its state, explanation, figures and the command that repeats it. `entry` needs only a "key".
 * `warnings` gets a sentence for each case that could not be read. */
void section_finding(GString *page, const char *folder, const json_t *entry, json_t *warnings);

/* What was and was not exercised. */
void section_exercise(GString *page, const json_t *target);

/* Coverage and worst error, night by night. Nothing for a single night. */
void section_trend(GString *page, const json_t *target);

#endif
