/* Python literals, as .npy headers and TTK cells hold them. They are parsed, and never evaluated. */
#ifndef OPFUZZ_FORMATS_LITERAL_H
#define OPFUZZ_FORMATS_LITERAL_H

#include "harness/base/json.h"

/* Tuples and lists become arrays. -0, inf, nan and float('inf') become strings, as case files spell them. */
json_t *literal_parse(const char *text, GError **error);

#endif
