/* Text files as people save them, and JSON as Python writes it. Messages leave the path to the caller. */
#ifndef OPFUZZ_FORMATS_SOURCE_TEXT_H
#define OPFUZZ_FORMATS_SOURCE_TEXT_H

#include "harness/base/json.h"

enum { SOURCE_MAX_BYTES = 64 << 20, SOURCE_MAX_NESTING = 32 };

/* The bytes of a file or a pipe, up to SOURCE_MAX_BYTES. */
GString *source_read(const char *path, GError **error);

/* Drops a UTF-8 byte-order mark, and refuses UTF-16. */
bool source_strip_mark(GString *text, GError **error);

/* What Jansson would refuse or alter arrives as a string: NaN, Infinity, -0, and numbers too large for it. */
json_t *source_parse_json(const GString *text, GError **error);

/* Keeps a message that quotes a user's text on one line. Returns false. */
bool source_flatten_message(GError **error);

#endif
