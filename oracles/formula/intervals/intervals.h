/* The rules of docs/formula-rules.md as two arithmetics. The rules are written once, in the .inc files, for a number
 * type `real`. MPFR rounds each end outward, and defines the sets.
 *
 * The screen rounds to nearest in binary64, and takes every loss as a little less than it is. That difference outweighs
 * its own roundings, and every rule gives a wider result for wider operands. So the screen's interval lies inside
 * MPFR's, and what the screen passes MPFR passes too.
 *
 * With no losses the same code encloses the exact value. The screen then takes the losses of binary64, so that its
 * interval lies around MPFR's. */
#ifndef OPFUZZ_ORACLES_FORMULA_INTERVALS_INTERVALS_H
#define OPFUZZ_ORACLES_FORMULA_INTERVALS_INTERVALS_H

#include "oracles/formula/evaluate/evaluator.h"
#include "oracles/formula/numbers.h"

typedef enum {
    ENCLOSE_SOUND_KERNELS,
    ENCLOSE_EXACT_VALUES, /* of every alternative that the formula and the rules allow */
    ENCLOSE_AS_WRITTEN,   /* one exact value: every cast is made, and `either` takes its first operand */
    ENCLOSURE_KINDS
} enclosure_kind;

typedef struct {
    double relative;
    double tiny; /* below min_normal */
    double absolute;
} function_loss;

/* The setting of both arithmetics. */
typedef struct {
    const formula_binding *binding;
    enclosure_kind kind;
    int precision; /* of MPFR, in bits */
    double share;  /* of each loss that is taken */

    double unit; /* u */
    double tiny; /* 2^-149 */
    double min_normal;
    double largest;
    double flush_below;         /* 0 unless subnormals may be flushed */
    const ieee_format *storage; /* the 16-bit format that each step may round to, or NULL */
    bool stands_for_reals;      /* binary64's own overflow and underflow are not the formula's */
    function_loss functions[MATH_FUNCTIONS];
} step_losses;

void step_losses_init(step_losses *losses, const formula_binding *binding, const judging_rules *rules,
                      enclosure_kind kind, bool by_mpfr);

/* The screen's values are value_bounds. */
extern const arithmetic screen_arithmetic;
extern const arithmetic mpfr_arithmetic;

/* One of MPFR's values, with its ends rounded to odd (see interval_settle). */
value_bounds mpfr_arithmetic_bounds(const step_losses *losses, const void *value);

#endif
