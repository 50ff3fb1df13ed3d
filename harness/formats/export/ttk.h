/* TTK's replay layout: a CSV file in kernel mode, and for each row a folder of inputs and goldens. */
#ifndef OPFUZZ_FORMATS_EXPORT_TTK_H
#define OPFUZZ_FORMATS_EXPORT_TTK_H

#include "harness/case/case.h"

extern const char ttk_header[];

/* Writes the data of a valid call into FOLDER/NAME, densely, and appends its row to `csv`. */
bool ttk_export(const op_case *c, const char *folder, const char *name, const char *note, int64_t memory_limit,
                GString *csv, GError **error);

#endif
