/* A formula's functions in binary64. */
#ifndef OPFUZZ_ORACLES_FORMULA_PLAIN_FUNCTIONS_H
#define OPFUZZ_ORACLES_FORMULA_PLAIN_FUNCTIONS_H

#include "oracles/core/ieee.h"
#include "oracles/formula/graph.h"

LANEWISE double plain_function(math_function function, double x) {
    static double (*const functions[MATH_FUNCTIONS])(double) = {
        [MATH_SQRT] = sqrt, [MATH_EXP] = exp,   [MATH_EXP2] = exp2,   [MATH_EXPM1] = expm1,
        [MATH_LOG] = log,   [MATH_LOG2] = log2, [MATH_LOG1P] = log1p, [MATH_TANH] = tanh,
        [MATH_ERF] = erf,   [MATH_ERFC] = erfc, [MATH_SIN] = sin,     [MATH_COS] = cos,
    };
    return function == MATH_RSQRT ? 1 / sqrt(x) : function == MATH_SIGMOID ? 1 / (1 + exp(-x)) : functions[function](x);
}

/* Replaces each value by the function's, good to SCREEN_ERROR wherever that is normal. */
void plain_function_all(math_function function, int count, double *values);

/* floor, ceil or rint. */
LANEWISE double plain_whole(formula_op op, double x) {
    return op == STEP_FLOOR ? floor(x) : op == STEP_CEIL ? ceil(x) : rint(x);
}

#endif
