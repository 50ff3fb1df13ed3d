/* DIR/report.html: one page that needs no other file and no network. */
#ifndef OPFUZZ_REPORT_HTML_REPORT_H
#define OPFUZZ_REPORT_HTML_REPORT_H

#include "harness/report/history.h"

/* No target is run: findings are explained from their
 * recordings. The array `warnings` gets a sentence for each case that could not be read, as the page does. */
bool report_write(const history *all, json_t *warnings, GError **error);

/* The page around any body. */
bool report_write_page(const char *folder, const char *body, GError **error);

#endif
