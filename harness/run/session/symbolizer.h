/* Names the frames of sanitizer reports. It remembers them, so that the same crash again costs nothing. */
#ifndef OPFUZZ_RUN_SESSION_SYMBOLIZER_H
#define OPFUZZ_RUN_SESSION_SYMBOLIZER_H

#include "harness/base/error.h"

typedef struct symbolizer symbolizer;
symbolizer *symbolizer_create(void);
void symbolizer_destroy(symbolizer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(symbolizer, symbolizer_destroy)

/* The log as valid UTF-8, with each frame as "#N in FUNCTION at FILE:LINE (MODULE)". Free it. */
char *symbolizer_annotate(symbolizer *self, const char *log, GError **error);

#endif
