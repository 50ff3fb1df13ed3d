/* What a person or a CI server reads in the morning. */
#ifndef OPFUZZ_REPORT_SUMMARIES_H
#define OPFUZZ_REPORT_SUMMARIES_H

#include "harness/report/history.h"

/* A short page of Markdown. Free it. */
char *summary_format(const history *all);

/* Writes summary.json, summary.md, junit.xml and report.html, and the JUnit file to `junit_path` too unless that is
 * NULL. */
bool summaries_write(const history *all, const char *junit_path, GError **error);

/* For a night that could not start: the last night's summary.md and JUnit must not pass for tonight's. */
bool summaries_write_failure(const char *folder, const char *cause, const char *junit_path, GError **error);

#endif
