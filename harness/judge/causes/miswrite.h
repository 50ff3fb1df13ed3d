/* Where results land when an output's offsets are held in too few bits. */
#ifndef OPFUZZ_JUDGE_CAUSES_MISWRITE_H
#define OPFUZZ_JUDGE_CAUSES_MISWRITE_H

#include "harness/judge/causes/misread.h"

/* A quick test: the last element of each output in `way` is out of reach, and its recording still has `background` in
 * every byte. */
bool miswrite_is_possible(const misreading *way, const op_case *c, uint8_t background);

/* Stores the recordings from model_run again, in row-major order and at the cut offsets, over `background`. */
void miswrite_apply(const misreading *way, op_case *modelled, uint8_t background);

#endif
