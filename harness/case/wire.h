/* The binary form of a case: what engines keep in their corpora, and what workers are sent. docs/case-files.md gives
 * the layout. */
#ifndef OPFUZZ_CASE_WIRE_H
#define OPFUZZ_CASE_WIRE_H

#include "harness/case/case.h"

/* The longest input that an engine is given. Workers take any length. */
enum { WIRE_ENGINE_LIMIT = 1 << 16 };

/* Returns the encoding's length. If that is above `capacity`, the bytes are not usable; NULL and 0 ask for the length.
 */
size_t wire_encode(const op_case *c, uint8_t *bytes, size_t capacity);

/* The same, of any length. */
GBytes *wire_encode_bytes(const op_case *c);

/* Whether the bytes start as an encoding of any version does. */
bool wire_recognize(const uint8_t *bytes, size_t size);

/* Whether they name an operator that is not registered. Such an input cannot be decoded, and is not damaged. */
bool wire_is_of_other_operator(const uint8_t *bytes, size_t size);

/* Takes any bytes. What it accepts also passes the checks of limits.h. */
bool wire_decode(const uint8_t *bytes, size_t size, int64_t memory_limit, op_case *c, GError **error);

#endif
