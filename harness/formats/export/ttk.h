/* TTK's replay layout: a CSV file in kernel mode, and for each row a folder of inputs and goldens. */
#ifndef OPFUZZ_FORMATS_EXPORT_TTK_H
#define OPFUZZ_FORMATS_EXPORT_TTK_H

#include "harness/case/settings.h"
#include "harness/formats/export/ttk_comparison.h"

extern const char ttk_header[];

typedef struct {
    const char *name;
    const char *note;
    /* The export sets these. */
    ttk_comparison comparison;
    const char *partly_open; /* an output of which the operator specifies only a part, or NULL */
} ttk_entry;

/* Writes the data of a valid call into FOLDER/NAME, densely, and appends its row to `csv`. */
bool ttk_export(const op_case *c, const char *folder, const check_settings *settings, ttk_entry *entry, GString *csv,
                GError **error);

#endif
