/* Figures, as inline SVG. */
#ifndef OPFUZZ_REPORT_HTML_CHARTS_H
#define OPFUZZ_REPORT_HTML_CHARTS_H

#include "harness/report/explain/profile.h"

/* Error against input magnitude, both on logarithmic scales. Nothing if every element is exact. */
void chart_errors(GString *page, const json_t *profile, const char *subject);

/* Where the failures lie, with the last axis across and all others down. */
void chart_failure_map(GString *page, const output_survey *output);

/* One place in or beside a tensor: an offset in memory, or else a row-major index. */
void chart_place(GString *page, const op_case *c, int slot, int64_t place, bool in_memory);

/* One count of a history's trend, which has two nights or more. */
void chart_trend(GString *page, const json_t *trend, const char *name, const char *caption);

#endif
