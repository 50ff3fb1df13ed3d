/* The known mistakes of SwigluMxQuant, and its model. */
#ifndef OPFUZZ_OPS_SWIGLU_MX_QUANT_MISTAKES_H
#define OPFUZZ_OPS_SWIGLU_MX_QUANT_MISTAKES_H

#include "harness/judge/causes/narrowing.h"
#include "harness/ops/swiglu_mx_quant/swiglu_mx_quant.h"

/* The narrowing mistakes are made where the activation is rounded to x's dtype. */
enum {
    NIBBLES_SWAPPED = NARROWING_COUNT,
    GATE_SWAPPED,
    HALVES_NOT_INTERLEAVED,
    LONG_HALVES_NOT_INTERLEAVED,
    HALVES_INTERLEAVED,
    SCALE_HIGH,
    SCALE_LOW,
    STORED_SCALE_HIGH,
    STORED_SCALE_LOW,
    SCALE_HIGH_AT_EQUALITY,
    SCALE_OF_ROUNDED_PEAK,
    SCALE_OF_OTHER_ALGORITHM,
    PEAK_SKIPS_NAN,
    NAN_ACTIVATION_ZEROED,
    CLAMPS_DROP_NAN,
    GATE_CLAMP_DROPS_NAN,
    LINEAR_CLAMP_DROPS_NAN,
    CODE_OVERFLOWS,
    CODE_OVERFLOWS_TO_NAN,
    CODE_WRAPS,
    CODE_LOSES_ZERO_SIGN,
    CODE_FLUSHED,
    CODE_TIES_AWAY,
    CODE_TIES_EVEN,
    CODE_TIES_IN,
    CODE_TIES_UP,
    CODE_TRUNCATED,
    CODE_ALWAYS_RINT,
    CODE_THROUGH_BFLOAT16,
    CODE_THROUGH_FLOAT16,
    CODE_THROUGH_FP8,
    ACTIVATION_NOT_NARROWED,
    GATE_NARROWED,
    GATE_CLAMPED_BELOW,
    NO_CLAMPS,
    CLAMP_MISPLACED,
    NO_BIAS,
    NO_ALPHA,
    COUNTS_AS_TOTALS,
    TOTALS_AS_COUNTS,
    GROUP_SCALES_SPREAD,
    SWIGLU_MISTAKE_COUNT
};

/* The gate divided by 1 + exp, the gate times a sigmoid, and binary64 throughout. */
enum { SWIGLU_FORM_QUOTIENT, SWIGLU_FORM_PRODUCT, SWIGLU_FORM_BINARY64, SWIGLU_FORM_COUNT };

extern const mistake swiglu_mistakes[SWIGLU_MISTAKE_COUNT];

/* The rounded activation of two elements of x, in the order that they stand in. */
double swiglu_model_activation(const op_case *c, uint64_t first, uint64_t second, model_choice choice);

/* Sets a block's codes, and returns its scale. */
uint64_t swiglu_model_block(const op_case *c, const double *activations, int count, uint8_t *codes,
                            model_choice choice);

void swiglu_model(op_case *c, model_choice choice);

/* The rows of y that a group covers, and the first row of scale pairs that it has when blocks run down columns. */
typedef struct {
    int64_t first;
    int64_t end;
    int64_t first_pair;
} row_group;

/* Lists the groups of a valid call that has them, and returns how many there are. */
int swiglu_groups(const op_case *c, model_choice choice, row_group groups[SWIGLU_MAX_GROUPS]);

#endif
