/* Cuts a case down along the axes of its frame. op_triage.h explains the terms. */
#ifndef OPFUZZ_JUDGE_CUT_H
#define OPFUZZ_JUDGE_CUT_H

#include "harness/judge/op_triage.h"

/* Only the rank and the shape of the result mean anything. */
operand case_frame(const op_case *c);

/* The axis of a tensor that follows an axis of the frame, or -1. */
int case_axis_of(const op_case *c, int slot, int frame_axis);

/* Makes `to` the part of `from` in a window. Only case_isolate keeps recordings true. */
void case_cut(op_case *to, const op_case *from, const window *kept);

/* Sets an output element's cell, and returns the element's index in it. */
int64_t case_cell(const op_case *c, int slot, int64_t index, window *cell);

/* Makes `to` an output element's cell, dense and of the same rank. Returns the element's index in it. */
int64_t case_isolate(op_case *to, const op_case *from, int slot, int64_t index);

/* Whether it costs less to compute `count` cells like this element's, each alone, than the whole case. */
enum { CELLS_PAY_FROM = 1 << 16 };
bool case_cells_are_cheaper(const op_case *c, int slot, int64_t index, int64_t count);

/* Makes every tensor dense with no offset. */
void case_pack(op_case *c);

/* Joins an axis of the frame to the next. Returns false, and changes nothing, where the layout forbids it. */
bool case_merge_axes(op_case *c, int axis);

/* Drops an axis of the frame. Returns false, and changes nothing, unless its extent is 1. */
bool case_drop_axis(op_case *c, int axis);

/* The default hooks, for an operator's own to build on. The cell is whole along axes that the output lacks. */
void cut_aligned(op_case *to, const op_case *from, const window *kept);
int64_t cell_aligned(const op_case *c, int slot, int64_t index, window *cell);

#endif
