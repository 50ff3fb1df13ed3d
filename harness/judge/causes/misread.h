/* The mistake that any operator can make in addressing its tensors: an offset that is held in too few bits. */
#ifndef OPFUZZ_JUDGE_CAUSES_MISREAD_H
#define OPFUZZ_JUDGE_CAUSES_MISREAD_H

#include "harness/case/memory/arena.h"

typedef struct {
    int bits;       /* 16 or 32 */
    bool in_bytes;  /* the offset counts bytes, and not elements */
    uint32_t slots; /* the tensors whose offsets are cut */
    int spared;     /* an axis, counted from the last, whose steps are added in full afterwards; or -1 */
} misreading;

/* Lists the ways in which the tensors from slot `first` to before `end` are large enough to be misread, in an array of
 * `misreading`. */
GArray *misreadings_of(const op_case *c, int first, int end);

/* The offset of the element with this row-major number: cut in that way, or in full if `way` is NULL. */
int64_t misreading_offset(const misreading *way, const opfuzz_tensor *tensor, int64_t number);

/* Makes `numbered` a copy of `c` in which each element of a misread input is its own number. That survives cutting. */
void misreading_number(const misreading *way, op_case *numbered, const op_case *c);

/* Replaces those numbers, in any part of that copy, by what is found in `memory`, where `c` is placed. */
void misreading_read(const misreading *way, op_case *numbered, const op_case *c, const arena *memory);

#endif
