/* Gives any bytes to the readers, for scripts/fuzz-readers and for a quick test. */
#ifndef OPFUZZ_TESTS_FORMATS_READERS_H
#define OPFUZZ_TESTS_FORMATS_READERS_H

#include <stddef.h>
#include <stdint.h>

/* Aborts if a reader fails with no one-line message, or accepts a case that does not survive being written. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* How many cases the readers have accepted so far. */
int readers_accepted(void);

#endif
