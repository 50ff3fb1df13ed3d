/* One tensor in guarded memory. */
#ifndef OPFUZZ_CASE_MEMORY_PLACEMENT_H
#define OPFUZZ_CASE_MEMORY_PLACEMENT_H

#include "harness/case/memory/arena.h"
#include "harness/case/memory/region.h"

/* Dense and sparse tensors want different page sizes, so each has a mapping of its own. */
enum { REGION_DENSE, REGION_SPARSE, REGION_COUNT };

/* All zero is an empty placement. */
typedef struct {
    region regions[REGION_COUNT];
    const operand *source;
    opfuzz_tensor view;
    uint8_t junk;   /* what its bands and gaps hold */
    bool has_gaps;  /* in its span */
    bool sparse;    /* junk lies only next to its elements */
    region *home;   /* NULL if it has no guarded memory; the addresses below then mean nothing */
    uint8_t *front; /* where the band before it begins */
    uint8_t *begin;
    uint8_t *end;
    uint8_t *back; /* where the band after it ends */
} placement;

/* Finds room and surrounds it with junk. With `load`, it also writes the operand's elements. */
bool placement_make(placement *self, const operand *source, uint8_t junk, arena_mode mode, bool load, GError **error);

/* Writes the elements of an operand with the same dtype and layout. */
void placement_load(const placement *self, const operand *source);

void placement_fill(const placement *self, uint8_t byte);
void placement_poison(const placement *self, bool poisoned);

/* The stored index of the first element that is not the operand's, or -1. It puts them all right. */
int64_t placement_restore(const placement *self);

/* These give the first changed place as elements from the tensor's first. The second destroys the elements. */
bool placement_find_write_in_bands(const placement *self, int64_t *offset);
bool placement_find_write_in_gaps(const placement *self, int64_t *offset);

void placement_trim(placement *self, bool after_failure);
void placement_release(placement *self);

#endif
