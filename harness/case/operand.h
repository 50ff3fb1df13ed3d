/* One tensor of a case: its type, its layout in memory, and its elements. */
#ifndef OPFUZZ_CASE_OPERAND_H
#define OPFUZZ_CASE_OPERAND_H

#include "harness/case/fill.h"

/* Above OPFUZZ_MAX_RANK, so that a case can break that rule. */
enum { CASE_MAX_RANK = 12 };

typedef struct {
    bool absent;    /* passed as NULL; the other fields then mean nothing */
    bool null_data; /* passed with a NULL `data` */
    opfuzz_dtype dtype;
    int32_t rank;
    int64_t shape[CASE_MAX_RANK]; /* a negative extent makes an invalid call, and counts as 0 */
    int64_t strides[CASE_MAX_RANK];
    int64_t offset; /* elements past an address aligned to 256 bytes; even for FP4 */
    /* An input's elements, or an output's recording, in row-major order with each axis of stride 0 as extent 1.
     * That order gives the "stored" index. */
    fill elements;
} operand;

/* Elements by the shape. Like the next two, it gives 0 when absent and INT64_MAX on overflow. */
int64_t operand_count(const operand *tensor);

/* Elements that the fill supplies. */
int64_t operand_stored_count(const operand *tensor);

/* Elements from the first in memory to the last, gaps included. */
int64_t operand_span(const operand *tensor);

/* Sets row-major strides. The offset stays. */
void operand_set_dense_strides(operand *tensor);

/* Sets the shape, with row-major strides and no offset. */
void operand_set_shape(operand *tensor, int32_t rank, const int64_t *shape);

/* Row-major with no gaps, whatever the strides of axes of length 1. */
bool operand_is_dense(const operand *tensor);

/* Dense and with no offset, or else absent. */
bool operand_is_plain(const operand *tensor);

bool operand_same_shape(const operand *a, const operand *b);

/* Between a row-major index and one coordinate an axis. */
void operand_coordinates(const operand *tensor, int64_t index, int64_t *coordinates);
int64_t operand_index(const operand *tensor, const int64_t *coordinates);

/* The element at these coordinates. */
uint64_t operand_element(const operand *tensor, const int64_t *coordinates);

/* Turns any recipe into a plain list of the stored elements. */
void operand_list_elements(operand *tensor);

void operand_copy(operand *to, const operand *from);

/* Gives `result` the broadcast shape of `count` operands, densely. Where they do not broadcast it returns false, with
 * some plausible shape. */
bool operand_set_broadcast_shape(operand *result, const operand *operands, int count);

typedef struct {
    char text[CASE_MAX_RANK * 22 + 4];
} list_text;

/* "[2, 3]", for a shape, strides or coordinates. */
list_text format_list(const int64_t *numbers, int32_t count);

/* The coordinates of a row-major index. */
list_text operand_format_index(const operand *tensor, int64_t index);

#endif
