/* Programs that repeat one case and judge it, with nothing of opfuzz around. Each is a fixed text and the case. */
#ifndef OPFUZZ_FORMATS_EXPORT_REPRODUCER_H
#define OPFUZZ_FORMATS_EXPORT_REPRODUCER_H

#include "harness/case/settings.h"
#include "harness/formats/export/expectation.h"

/* Listed values of one input. */
enum { REPRODUCER_MAX_VALUES = 1 << 20 };

typedef struct {
    const op_case *c;
    const check_settings *settings;
    const expectation *table;
    const char *note;
} reproducer;

GString *reproducer_in_c(const reproducer *plan, GError **error);
GString *reproducer_in_python(const reproducer *plan, GError **error);

/* The rest is what the two share. */

/* Comes before either of the above. */
bool reproducer_check_size(const op_case *c, GError **error);

/* Comment lines that say what the case is, each after `prefix`. The note cannot end the comment. */
void reproducer_append_heading(GString *out, const reproducer *plan, const char *prefix);

/* The listed values of an input, as hexadecimal patterns with commas and line breaks. */
void reproducer_append_values(GString *out, const operand *tensor);

/* Appends each patch that lies within the tensor between two brackets, and returns how many. */
int reproducer_append_patches(GString *out, const operand *tensor, char open, char close);

/* Seconds after which a call counts as a hang. */
int reproducer_time_limit(const reproducer *plan);

#endif
