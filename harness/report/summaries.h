/* What a person or a CI server reads in the morning. */
#ifndef OPFUZZ_REPORT_SUMMARIES_H
#define OPFUZZ_REPORT_SUMMARIES_H

#include "harness/base/json.h"

/* These cover the target named `only`, or all targets if that is NULL. */

/* A short page of Markdown. Free it. */
char *summary_format(const json_t *history, const char *only);

/* Whether a finding is new or back again. */
bool summary_has_news(const json_t *history, const char *only);

/* Writes summary.json, summary.md, junit.xml and report.html, and the JUnit file to `junit_path` too unless that is
 * NULL. */
bool summaries_write(const char *folder, const json_t *history, const char *only, const char *junit_path,
                     GError **error);

/* For a night that could not start: the last night's summary.md and JUnit must not pass for tonight's. */
bool summaries_write_failure(const char *folder, const char *cause, const char *junit_path, GError **error);

#endif
