/* A kept mapping between two guard zones of address space that nothing else can occupy. */
#ifndef OPFUZZ_CASE_MEMORY_REGION_H
#define OPFUZZ_CASE_MEMORY_REGION_H

#include "harness/base/error.h"

#include <stdint.h>

/* All zero is an unmapped region. */
typedef struct {
    uint8_t *begin;
    uint8_t *open; /* from here to the end it can be read and written; before, it is as the guard zones */
    uint8_t *end;
    int64_t guard_zone;
    int64_t dirty;   /* an estimate of the bytes touched since it was last emptied */
    bool huge_pages; /* what the system was last advised */
} region;

/* Makes it at least `size` bytes long. Growing loses its contents. */
bool region_reserve(region *space, int64_t size, GError **error);

/* Opens it from at least `needed` to its end, and closes the rest. Where it then opens depends on `needed` alone. */
bool region_open_from(region *space, const uint8_t *needed, GError **error);

/* Huge pages make a dense tensor cheap to touch, and a sparse one ruinous. */
void region_use_huge_pages(region *space, bool wanted);

/* Gives its pages back, so that it reads as zeros. */
void region_empty(region *space);

void region_release(region *space);

/* Marks bytes as off limits for AddressSanitizer, or lifts that. Does nothing in a program without it. */
void memory_poison(const uint8_t *begin, const uint8_t *end, bool poisoned);

#endif
