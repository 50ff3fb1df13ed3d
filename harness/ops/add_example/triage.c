#include "harness/judge/causes/narrowing.h"
#include "harness/ops/add_example/add_example.h"

#include <math.h>

enum { INTEGERS_SATURATE = NARROWING_COUNT, INTEGERS_AS_FLOATS, SUM_LOSES_ZERO_SIGN, MISTAKE_COUNT };

static const mistake mistakes[MISTAKE_COUNT] = {
    NARROWING_MISTAKES,
    [INTEGERS_SATURATE] = {"integer-saturation", "an int32 sum is held at the end of its range, and should wrap", NULL},
    [INTEGERS_AS_FLOATS] = {"integers-as-floats", "int32 values are added in binary32", NULL},
    [SUM_LOSES_ZERO_SIGN] = {"zero-sign-lost", "-0 + -0 gives +0", NULL},
};

static uint64_t add_integers(model_choice choice, const uint64_t *inputs) {
    int64_t first = scalar_ordinal(OPFUZZ_INT32, inputs[0]);
    int64_t second = scalar_ordinal(OPFUZZ_INT32, inputs[1]);
    int64_t sum = makes(choice, INTEGERS_AS_FLOATS) ? (int64_t)((float)first + (float)second) : first + second;
    return makes(choice, INTEGERS_SATURATE) ? scalar_from_ordinal(OPFUZZ_INT32, sum) : (uint32_t)sum;
}

/* The sum in binary64, with its last bit set if it is inexact, so that any later rounding is that of the exact sum. */
static double sticky_sum(double a, double b) {
    double sum = a + b;
    double lost = fabs(a) > fabs(b) ? b - (sum - a) : a - (sum - b);
    bool even = (scalar_from_double(OPFUZZ_FLOAT64, sum) & 1) == 0;
    return isfinite(sum) && lost != 0 && even ? nextafter(sum, copysign(INFINITY, lost)) : sum;
}

static uint64_t add(const op_case *c, model_choice choice, const uint64_t *inputs) {
    opfuzz_dtype dtype = c->operands[ADD_Y].dtype;
    if (!dtype_is_float(dtype)) {
        return add_integers(choice, inputs);
    }
    double sum = sticky_sum(model_widen(dtype, inputs[0], choice), model_widen(dtype, inputs[1], choice));
    sum = sum == 0 && makes(choice, SUM_LOSES_ZERO_SIGN) ? 0 : sum;
    return scalar_from_double(dtype, model_narrow(dtype, sum, choice));
}

static void model(op_case *c, model_choice choice) {
    model_each_element(c, choice, add);
}

const struct op_triage add_example_triage = {
    .mistakes = mistakes,
    .mistake_count = MISTAKE_COUNT,
    .model = model,
};
