/* Whether a case can be laid out in memory at all. That is apart from whether it is a valid call. */
#ifndef OPFUZZ_CASE_LIMITS_H
#define OPFUZZ_CASE_LIMITS_H

#include "harness/case/case.h"

/* Elements of one tensor, and bytes from its aligned address to its end. */
#define CASE_MAX_ELEMENTS (INT64_C(1) << 40)
#define CASE_MAX_SPAN_BYTES (INT64_C(1) << 40)

/* Terms of a valid call, as case_work counts them: about twice what the largest giant case has. */
#define CASE_MAX_WORK (INT64_C(1) << 34)

/* Whether a tensor's gaps are so wide that only the pages around its elements are touched. */
bool operand_is_sparse(const operand *tensor);

/* Whether each axis steps over all that the finer ones cover, so that only a stride of 0 makes elements overlap. */
bool operand_is_nested(const operand *tensor);

/* Bytes of real memory that a tensor takes once all its elements are written. */
int64_t operand_memory(const operand *tensor);

/* Bytes of real memory that the tensors take once placed. Gaps of sparse tensors and inputs of zeros are free. */
int64_t case_memory(const op_case *c);

/* Checks strides, offsets, the limits above and `memory_limit`, without reading an element or allocating. The message
 * starts with the field, as "inputs.x.shape: ". */
bool case_check_size(const op_case *c, int64_t memory_limit, GError **error);

/* After case_check_size: no output overlaps itself, and an input does so only where its elements agree. */
bool case_check_overlap(const op_case *c, GError **error);

/* After case_check_size: a valid call keeps to CASE_MAX_WORK. An invalid one is refused before any work, so it may be
 * of any size. */
bool case_check_work(const op_case *c, GError **error);

#endif
