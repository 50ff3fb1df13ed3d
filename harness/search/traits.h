/* The facts about a call by which a target may decline it or die of it: a dtype, a stride, a rank, a mode, a tail. */
#ifndef OPFUZZ_SEARCH_TRAITS_H
#define OPFUZZ_SEARCH_TRAITS_H

#include "harness/case/case.h"

typedef enum {
    STRIDES_DENSE,
    STRIDES_SHIFTED,
    STRIDES_ROWS,
    STRIDES_STEPPED,
    STRIDES_REPEATED,
    STRIDES_FAR,
} stride_class;

stride_class operand_stride_class(const operand *tensor);

enum {
    MOST_TRAITS = 6 * CASE_MAX_OPERANDS + CALL_MAX_ATTRS + 16,
    TRAIT_ANSWERS = 65,
    TRAIT_LIMIT = MOST_TRAITS * TRAIT_ANSWERS,
};

/* Each number is below TRAIT_LIMIT, and stands for one answer to one question about the calls of one operator. */
typedef struct {
    int count;
    int numbers[MOST_TRAITS];
} trait_list;

/* The first trait is one that every call has. */
trait_list case_traits(const op_case *c);

#endif
