/* What the pieces of a sweep add up to: the document DIR/sweep.json, which docs/sweeps.md describes. */
#ifndef OPFUZZ_REPORT_SWEEP_RESULT_H
#define OPFUZZ_REPORT_SWEEP_RESULT_H

#include "harness/run/sweep/journal.h"

json_t *sweep_result(const sweep_journal *journal, const char *folder);

/* The same in sentences, each on a line of its own. Free it. */
char *sweep_result_format(const json_t *result);

/* Writes DIR/report.html, which plots the error against the inputs. */
bool sweep_page_write(const sweep_journal *journal, const json_t *result, const char *folder, GError **error);

#endif
