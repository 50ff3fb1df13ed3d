#include "harness/judge/causes/narrowing.h"

#include <math.h>

double model_widen(opfuzz_dtype dtype, uint64_t bits, model_choice choice) {
    double value = scalar_to_double(dtype, bits);
    value = flushed(dtype, value, makes(choice, FLUSHES_ALL) || makes(choice, FLUSHES_INPUTS));
    return flushed(OPFUZZ_FLOAT32, value, makes(choice, FLUSHES_BINARY32));
}

double model_binary32(double value, model_choice choice) {
    return flushed(OPFUZZ_FLOAT32, (float)value, makes(choice, FLUSHES_ALL) || makes(choice, FLUSHES_BINARY32));
}

static rounding rounding_of(model_choice choice) {
    if (makes(choice, TRUNCATES) || makes(choice, TRUNCATES_AND_SATURATES)) {
        return ROUND_TO_ZERO;
    }
    if (makes(choice, TIES_AWAY)) {
        return ROUND_TIES_AWAY;
    }
    return makes(choice, TIES_IN) ? ROUND_TIES_IN : ROUND_EVEN;
}

double model_narrow(opfuzz_dtype dtype, double value, model_choice choice) {
    if (makes(choice, THROUGH_FLOAT16) || makes(choice, THROUGH_BFLOAT16)) {
        value = round_to(makes(choice, THROUGH_FLOAT16) ? OPFUZZ_FLOAT16 : OPFUZZ_BFLOAT16, value, ROUND_EVEN);
    }
    double rounded = round_to(dtype, value, rounding_of(choice));
    if (isinf(rounded) && isfinite(value) &&
        (makes(choice, SATURATES_RESULT) || makes(choice, TRUNCATES_AND_SATURATES))) {
        return copysign(largest_value(dtype), value);
    }
    /* One kind of hardware looks at the value before it is rounded, and the other after. */
    if (makes(choice, FLUSHES_RESULT) && flushed(dtype, value, true) == 0) {
        return copysign(0, value);
    }
    rounded = flushed(dtype, rounded, makes(choice, FLUSHES_ALL));
    return flushed(OPFUZZ_FLOAT32, rounded, makes(choice, FLUSHES_BINARY32));
}
