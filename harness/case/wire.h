/* The binary form of a case: what engines keep in their corpora, and what workers are sent. Numbers are
 * little-endian, and nothing is padded.
 *
 *   4             89 4f 46 5a
 *   1             the version: 1 for the five native operators, and 2 for any other
 *   1             in version 1, the operator: 0 AddExample, 1 Xlog1py, 2 MaximumGrad, 3 Cummin, 4 SwigluMxQuant
 *   any           in version 2, the operator's name, ended by a zero byte
 *   1             how many attributes follow; the others have their defaults
 *   4 or 8 each   the attributes, in the order of `opfuzz ops`: a float is binary32, and any other is int64
 *                 (round_mode: 0 rint, 1 floor, 2 round)
 *
 * Then come the inputs and the outputs, each as:
 *
 *   1             0 for an ordinary tensor, 2 for null data, 3 + N for an output in place of input N, or 1 for a null
 *                 tensor, which ends here
 *   1, 1          the dtype, numbered as in opfuzz/ops.h, and the rank
 *   8 x rank      the shape, and as much again for the strides
 *   8             the offset
 *   1             the recipe: 1 cycle, 2 scatter, 3 ramp, or 0 for none, which ends here. A plain list is a cycle
 *   8, 8, 8, 8    the number of values, run, seed and step
 *   1, 16 each    the number of patches, then each one's index and pattern
 *   the rest      the values' patterns, each of the dtype's size; FP4 takes a byte each */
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
