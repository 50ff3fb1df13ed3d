/* The circumstances of a case: calls before and beside it, and outputs that share an input's memory. */
#ifndef OPFUZZ_CASE_CIRCUMSTANCES_H
#define OPFUZZ_CASE_CIRCUMSTANCES_H

#include "harness/case/case.h"

enum { MOST_EARLIER_CALLS = 1 << 12, MOST_CONCURRENT_CALLS = 3, MOST_TRIES = 10000 };

void circumstances_copy(circumstances *to, const circumstances *from);
void circumstances_clear(circumstances *self);

/* Lists of calls. NULL is an empty list. */
GPtrArray *calls_create(void);
guint calls_count(const GPtrArray *calls);

/* Adds a call without its recordings, and with no circumstances but its outputs in place. */
void calls_add(GPtrArray *calls, const op_case *c);

void calls_get(const GPtrArray *calls, guint position, op_case *c);

/* A new list in which `replacement`, unless it is NULL, stands for the `count` calls from `first` on. */
GPtrArray *calls_splice(const GPtrArray *calls, guint first, guint count, const op_case *replacement);

/* Takes over `calls` as the list at `place`. */
void calls_set(GPtrArray **place, GPtrArray *calls);

/* Makes the list at `place` the latest calls that suit other threads: not empty, not large, and at most so many. */
void calls_keep_for_concurrency(GPtrArray **place, const op_case *c);

/* Whether the operator lets an output share an input's memory, and these two have the same dtype and shape. */
bool case_may_be_in_place(const op_case *c, int output_slot, int input_slot);

/* Lays each output that is asked to be in place out as its input. */
void case_lay_out_in_place(op_case *c);

/* The input whose memory an operand shares, or -1. The request lapses while their layouts differ. */
int case_in_place_input(const op_case *c, int slot);

bool case_is_in_place(const op_case *c);

/* Whether it is anything but one call, alone and out of place. The sanitizer does not count. */
bool case_has_circumstances(const op_case *c);

/* A line for each of its other calls, such as "earlier call 1: ...", and for its tries and sanitizer. Free it. */
GStrv case_describe_circumstances(const op_case *c);

#endif
