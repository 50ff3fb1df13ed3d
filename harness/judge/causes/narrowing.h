/* The mistakes that any operator can make as it reads floats and rounds its result. An operator whose list begins with
 * NARROWING_MISTAKES numbers its own from NARROWING_COUNT. */
#ifndef OPFUZZ_JUDGE_CAUSES_NARROWING_H
#define OPFUZZ_JUDGE_CAUSES_NARROWING_H

#include "harness/judge/causes/model.h"

enum {
    FLUSHES_ALL,
    FLUSHES_INPUTS,
    FLUSHES_RESULT,
    FLUSHES_BINARY32,
    SATURATES_RESULT,
    TIES_AWAY,
    TIES_IN,
    TRUNCATES,
    TRUNCATES_AND_SATURATES,
    THROUGH_FLOAT16,
    THROUGH_BFLOAT16,
    NARROWING_COUNT
};

#define NARROWING_MISTAKES                                                                                             \
    [FLUSHES_ALL] = {"flushed-subnormals", "flushed subnormals: subnormal inputs and results become zero", NULL},      \
    [FLUSHES_INPUTS] = {"flushed-subnormals", "flushed subnormals: subnormal inputs are read as zero", NULL},          \
    [FLUSHES_RESULT] = {"flushed-subnormals", "flushed subnormals: a subnormal result becomes zero", NULL},            \
    [FLUSHES_BINARY32] = {"flushed-subnormals", "flushed subnormals: binary32 arithmetic takes them as zero", NULL},   \
    [SATURATES_RESULT] = {"saturation", "a result that overflows is held at the largest value", NULL},                 \
    [TIES_AWAY] = {"wrong-tie-rule", "the wrong tie rule: a midpoint is rounded away from zero, not to even", NULL},   \
    [TIES_IN] = {"wrong-tie-rule", "the wrong tie rule: a midpoint is rounded toward zero, not to even", NULL},        \
    [TRUNCATES] = {"truncation", "truncation: the result is cut toward zero instead of rounded to nearest", NULL},     \
    [TRUNCATES_AND_SATURATES] = {"truncation", "truncation: the result is rounded toward zero, overflow too", NULL},   \
    [THROUGH_FLOAT16] = {"through-16-bits", "double rounding: the result passes through float16", NULL},               \
    [THROUGH_BFLOAT16] = {"through-16-bits", "double rounding: the result passes through bfloat16", NULL}

/* An input element's value. */
double model_widen(opfuzz_dtype dtype, uint64_t bits, model_choice choice);

/* An intermediate value, rounded to binary32. */
double model_binary32(double value, model_choice choice);

/* The result, rounded to its dtype. */
double model_narrow(opfuzz_dtype dtype, double value, model_choice choice);

#endif
