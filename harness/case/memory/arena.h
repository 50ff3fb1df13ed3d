/* Guarded memory. Each tensor lies between bands of junk bytes, which AddressSanitizer also poisons, and beyond the
 * bands nothing is mapped. Mappings are kept from case to case. */
#ifndef OPFUZZ_CASE_MEMORY_ARENA_H
#define OPFUZZ_CASE_MEMORY_ARENA_H

#include "harness/case/case.h"

typedef enum {
    ARENA_BANDED, /* a band on both sides of every tensor */
    /* For code without sanitizers: a tensor whose end is aligned ends against unmapped memory, so that an overread
     * crashes. */
    ARENA_FENCED,
    /* For our own reading of a case: plain lists are viewed where they are, unguarded, and recordings stand in the
     * outputs. The case must outlive the views, and nothing may write to them. */
    ARENA_RECORDED,
} arena_mode;

/* Addresses that belong to one tensor. It holds no pointers, so another process can read it. */
typedef struct {
    uintptr_t reserved_begin; /* unmapped guard zones included */
    uintptr_t reserved_end;
    uintptr_t banded_begin; /* the tensor and its bands; aligned to 64 bytes */
    uintptr_t banded_end;
    uintptr_t begin; /* first element to last */
    uintptr_t end;
} arena_extent;

typedef enum { STRAY_OUTSIDE, STRAY_GAP, STRAY_ELEMENT } stray_write_place;

/* Memory that changed and should not have. */
typedef struct {
    int slot;
    stray_write_place place;
    int64_t index; /* STRAY_ELEMENT: row-major. Otherwise elements from the tensor's first, negative before it */
} stray_write;

enum { ARENA_MAX_STRAY_WRITES = 3 * CASE_MAX_OPERANDS };

typedef struct arena arena;
arena *arena_create(void);
void arena_destroy(arena *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(arena, arena_destroy)

/* Lays out a case that passed the checks of limits.h, and writes its inputs. The case must stay as it is while in use.
 */
bool arena_place(arena *memory, const op_case *c, arena_mode mode, GError **error);

/* The placed case as a call, and its tensors by slot (NULL if absent). Ours to read; a target gets arena_lend's copy.
 */
const op_call *arena_call(const arena *memory);
const opfuzz_tensor *arena_view(const arena *memory, int slot);

/* One for each slot; all zero for a tensor without memory. */
const arena_extent *arena_extents(const arena *memory);

/* After arena_place: from now on, each output that is in place starts as a copy of its input, and is lent as both. The
 * input's own memory stays as it is, for the oracle. */
void arena_share_in_place(arena *memory);

/* Sets every byte of every output element, but for those in place. */
void arena_prefill(arena *memory, uint8_t byte);

/* Poisons the bands and returns a copy of the call, which a target may damage without misleading the oracle. */
const op_call *arena_lend(arena *memory);

/* Lifts the poison. */
void arena_reclaim(arena *memory);

/* Lists the input elements that changed, at most one a tensor, and puts them right. Returns how many it listed. */
int arena_inspect_inputs(arena *memory, stray_write *found);

/* Lists the writes into bands and gaps. It overwrites the elements of tensors that have gaps, so it comes last. */
int arena_inspect_surroundings(arena *memory, stray_write *found);

/* Gives back what a large case or a stray write left in memory. The views are invalid afterwards. */
void arena_trim(arena *memory, bool after_failure);

/* Stores the enabled outputs as the recordings of `c`, which is laid out as the placed case. */
void arena_record(const arena *memory, op_case *c);

/* Which tensor an address belongs to or has strayed from; -1 for none. */
int arena_locate(const arena_extent extents[CASE_MAX_OPERANDS], uintptr_t address);

#endif
