/* `opfuzz export --format ttk`: the rows, the command that runs them, and what TTK cannot show. */
#ifndef OPFUZZ_CLI_EXPORT_TTK_H
#define OPFUZZ_CLI_EXPORT_TTK_H

#include "harness/base/error.h"
#include "harness/case/settings.h"

/* Without `accuracy_given`, each finding keeps the accuracy that it was found at. */
exit_status export_ttk(const GPtrArray *paths, const char *out, const check_settings *settings, bool accuracy_given,
                       GError **error);

/* Prints a note if dense files lose something of the case. */
void note_lost_layout(const op_case *c);

#endif
