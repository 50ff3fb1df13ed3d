/* Builds the page's markup. */
#ifndef OPFUZZ_REPORT_HTML_HTML_H
#define OPFUZZ_REPORT_HTML_HTML_H

#include "harness/base/json.h"

/* Like printf, but every argument is escaped, so that it stays text. Strings must be valid UTF-8. */
void html(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A list of an array's strings, each after `lead`; nothing for an empty one. */
void html_list(GString *page, const char *lead, const json_t *sentences);

typedef struct {
    char text[32];
} count_text;

/* A count in groups of three digits, and a cell with one. */
count_text html_count(json_int_t count);
void html_count_cell(GString *page, json_int_t count);

#endif
