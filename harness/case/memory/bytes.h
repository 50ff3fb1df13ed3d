/* Scans of raw memory. */
#ifndef OPFUZZ_CASE_MEMORY_BYTES_H
#define OPFUZZ_CASE_MEMORY_BYTES_H

#include <stdint.h>

/* The first byte from `begin` to `end` that is not `expected`, or NULL. */
const uint8_t *bytes_find_other(const uint8_t *begin, const uint8_t *end, uint8_t expected);

/* The first position at which two arrays differ, or -1. */
int64_t bytes_find_difference(const uint8_t *a, const uint8_t *b, int64_t size);

#endif
