#include "harness/ops/swiglu_mx_quant/mistakes.h"

#include <math.h>

static bool has_groups(const op_case *c) {
    return !c->operands[SWIGLU_GROUP_INDEX].absent;
}

/* A block cut out of a longer row has other halves than the row. */
static bool is_interleaved(const op_case *c) {
    return c->attrs[SWIGLU_MODE].integer == 1;
}

static bool has_later_mode(const op_case *c) {
    return c->attrs[SWIGLU_MODE].integer >= SWIGLU_CLAMPED;
}

const mistake swiglu_mistakes[SWIGLU_MISTAKE_COUNT] = {
    NARROWING_MISTAKES,
    [NIBBLES_SWAPPED] = {"swapped-nibbles", "swapped nibbles: the even element is in the high half of its byte", NULL},
    [GATE_SWAPPED] = {"wrong-gate-half", "the wrong gate half: the gate and the linear part are exchanged", NULL},
    [HALVES_NOT_INTERLEAVED] = {"halves-not-interleaved", "mode 1 splits a row in halves, and should alternate", NULL},
    [LONG_HALVES_NOT_INTERLEAVED] = {"halves-not-interleaved", "mode 1 splits a row in halves, and should alternate",
                                     is_interleaved},
    [HALVES_INTERLEAVED] = {"halves-interleaved",
                            "modes 2 and 3 alternate as mode 1 does, and should split a row in halves", has_later_mode},
    [SCALE_HIGH] = {"scale-off-by-one", "a scale off by one: it is one too high, and the codes follow it", NULL},
    [SCALE_LOW] = {"scale-off-by-one", "a scale off by one: it is one too low, and the codes follow it", NULL},
    [STORED_SCALE_HIGH] = {"scale-off-by-one", "a scale off by one: it is stored one above the one used", NULL},
    [STORED_SCALE_LOW] = {"scale-off-by-one", "a scale off by one: it is stored one below the one used", NULL},
    [SCALE_HIGH_AT_EQUALITY] = {"scale-off-by-one", "a scale off by one: a maximum that just fits rounds it up", NULL},
    [SCALE_OF_ROUNDED_PEAK] = {"scale-off-by-one", "a scale off by one: the maximum is rounded to bfloat16", NULL},
    [SCALE_OF_OTHER_ALGORITHM] = {"scale-off-by-one", "a scale off by one: it follows the other scale_alg", NULL},
    [PEAK_SKIPS_NAN] = {"nan-dropped", "NaN dropped: the block's maximum passes over it", NULL},
    [NAN_ACTIVATION_ZEROED] = {"nan-dropped", "NaN dropped: a NaN or infinite activation is taken as zero", NULL},
    [CLAMPS_DROP_NAN] = {"nan-dropped", "NaN dropped: the clamps turn it into the limit", NULL},
    [GATE_CLAMP_DROPS_NAN] = {"nan-dropped", "NaN dropped: the gate's clamp turns it into the limit", NULL},
    [LINEAR_CLAMP_DROPS_NAN] = {"nan-dropped", "NaN dropped: the linear part's clamp turns it into the limit", NULL},
    [CODE_OVERFLOWS] = {"no-saturation", "no saturation: a value past the largest code takes the next one", NULL},
    [CODE_OVERFLOWS_TO_NAN] = {"no-saturation", "no saturation: a value past the largest code becomes NaN", NULL},
    [CODE_WRAPS] = {"no-saturation", "no saturation: a value past the largest code wraps round", NULL},
    [CODE_LOSES_ZERO_SIGN] = {"zero-sign-lost", "a negative value that rounds to zero is stored as +0", NULL},
    [CODE_FLUSHED] = {"flushed-subnormals", "flushed subnormals: a subnormal code becomes zero", NULL},
    [CODE_TIES_AWAY] = {"wrong-tie-rule", "the wrong tie rule: a midpoint between codes goes away from zero", NULL},
    [CODE_TIES_EVEN] = {"wrong-tie-rule", "the wrong tie rule: a midpoint between codes goes to the even one", NULL},
    [CODE_TIES_IN] = {"wrong-tie-rule", "the wrong tie rule: a midpoint between codes goes toward zero", NULL},
    [CODE_TIES_UP] = {"wrong-tie-rule", "the wrong tie rule: a midpoint between codes goes up", NULL},
    [CODE_TRUNCATED] = {"truncation", "truncation: a scaled value is cut toward zero to make its code", NULL},
    [CODE_ALWAYS_RINT] = {"round-mode-ignored", "codes are rounded to nearest even, whatever round_mode says", NULL},
    [CODE_THROUGH_BFLOAT16] = {"double-rounding", "double rounding: a scaled value passes through bfloat16", NULL},
    [CODE_THROUGH_FLOAT16] = {"double-rounding", "double rounding: a scaled value passes through float16", NULL},
    [CODE_THROUGH_FP8] = {"double-rounding", "double rounding: a scaled value passes through E4M3", NULL},
    [ACTIVATION_NOT_NARROWED] = {"activation-not-rounded", "the activation is not rounded to x's dtype", NULL},
    [GATE_NARROWED] = {"double-rounding", "double rounding: the activated gate is rounded to x's dtype", NULL},
    [GATE_CLAMPED_BELOW] = {"wrong-clamp", "the gate is clamped from below too", NULL},
    [NO_CLAMPS] = {"wrong-clamp", "clamp_limit is not applied", NULL},
    [CLAMP_MISPLACED] = {"wrong-clamp", "the gate is clamped on the wrong side of its sigmoid", NULL},
    [NO_BIAS] = {"bias-ignored", "glu_bias is not added", NULL},
    [NO_ALPHA] = {"alpha-ignored", "glu_alpha is taken as 1", NULL},
    [COUNTS_AS_TOTALS] = {"counts-read-as-running-totals", "group_index: counts read as running totals", has_groups},
    [TOTALS_AS_COUNTS] = {"running-totals-read-as-counts", "group_index: running totals read as counts", has_groups},
    [GROUP_SCALES_SPREAD] = {"group-scales-spread", "a group's scales start at its row / 64 + its number", has_groups},
};

static double clamp(double value, double lowest, double highest, bool drops_nan, model_choice choice) {
    if (isnan(value)) {
        /* Which limit a NaN takes depends on the order of the two bounds. */
        return !drops_nan ? value : isfinite(lowest) && choice.form == SWIGLU_FORM_PRODUCT ? lowest : highest;
    }
    return makes(choice, NO_CLAMPS) ? value : CLAMP(value, lowest, highest);
}

static double activated_gate(double gate, double alpha, model_choice choice) {
    if (choice.form == SWIGLU_FORM_BINARY64) {
        return gate / (1 + exp(-alpha * gate));
    }
    float denominator = 1 + expf((float)(-alpha * gate));
    return model_binary32(choice.form == SWIGLU_FORM_PRODUCT ? gate * (1 / denominator) : gate / denominator, choice);
}

double swiglu_model_activation(const op_case *c, uint64_t first, uint64_t second, model_choice choice) {
    opfuzz_dtype dtype = c->operands[SWIGLU_X].dtype;
    int64_t mode = c->attrs[SWIGLU_MODE].integer;
    bool interleaved = mode == SWIGLU_INTERLEAVED || (has_later_mode(c) && makes(choice, HALVES_INTERLEAVED));
    bool gate_first = (interleaved || c->attrs[SWIGLU_ACTIVATE_LEFT].integer != 0) != makes(choice, GATE_SWAPPED);
    double gate = model_widen(dtype, gate_first ? first : second, choice);
    double linear = model_widen(dtype, gate_first ? second : first, choice);
    bool biased = swiglu_reads(c, SWIGLU_GLU_BIAS);
    double alpha = biased && !makes(choice, NO_ALPHA) ? c->attrs[SWIGLU_GLU_ALPHA].real : 1;
    bool clamp_last = (mode == SWIGLU_CAPPED) != (has_later_mode(c) && makes(choice, CLAMP_MISPLACED));
    gate = clamp_last ? activated_gate(gate, alpha, choice) : gate;
    if (mode != SWIGLU_PLAIN) {
        double limit = c->attrs[SWIGLU_CLAMP_LIMIT].real;
        bool both = makes(choice, CLAMPS_DROP_NAN);
        gate = clamp(gate, makes(choice, GATE_CLAMPED_BELOW) ? -limit : -INFINITY, limit,
                     both || makes(choice, GATE_CLAMP_DROPS_NAN), choice);
        linear = clamp(linear, -limit, limit, both || makes(choice, LINEAR_CLAMP_DROPS_NAN), choice);
        linear = biased && !makes(choice, NO_BIAS) ? (float)(linear + c->attrs[SWIGLU_GLU_BIAS].real) : linear;
    }
    gate = clamp_last ? gate : activated_gate(gate, alpha, choice);
    double product = (makes(choice, GATE_NARROWED) ? round_to(dtype, gate, ROUND_EVEN) : gate) * linear;
    product = choice.form == SWIGLU_FORM_BINARY64 ? product : model_binary32(product, choice);
    double activation = makes(choice, ACTIVATION_NOT_NARROWED) ? product : model_narrow(dtype, product, choice);
    return !isfinite(activation) && makes(choice, NAN_ACTIVATION_ZEROED) ? 0 : activation;
}

static int scale_of(const op_case *c, double largest, double peak, model_choice choice) {
    peak = makes(choice, SCALE_OF_ROUNDED_PEAK) ? round_to_grid(OPFUZZ_BFLOAT16, peak, ROUND_EVEN) : peak;
    if (peak == 0) {
        return 0;
    }
    int exponent = exponent_of(peak) - exponent_of(largest);
    if ((c->attrs[SWIGLU_SCALE_ALG].integer == 1) != makes(choice, SCALE_OF_OTHER_ALGORITHM)) {
        double top = times_power_of_two(largest, exponent);
        exponent += peak > top || (peak == top && makes(choice, SCALE_HIGH_AT_EQUALITY));
    }
    return CLAMP(exponent + 127 + makes(choice, SCALE_HIGH) - makes(choice, SCALE_LOW), 0, 254);
}

static rounding code_rounding(const op_case *c, model_choice choice) {
    int64_t mode = makes(choice, CODE_ALWAYS_RINT) ? OPFUZZ_ROUND_RINT : c->attrs[SWIGLU_ROUND_MODE].integer;
    if (makes(choice, CODE_TRUNCATED) || mode == OPFUZZ_ROUND_FLOOR) {
        return makes(choice, CODE_TRUNCATED) ? ROUND_TO_ZERO : ROUND_DOWN;
    }
    if (makes(choice, CODE_TIES_IN) || makes(choice, CODE_TIES_UP)) {
        return makes(choice, CODE_TIES_IN) ? ROUND_TIES_IN : ROUND_TIES_UP;
    }
    bool away = makes(choice, CODE_TIES_AWAY) || (mode == OPFUZZ_ROUND_AWAY && !makes(choice, CODE_TIES_EVEN));
    return away ? ROUND_TIES_AWAY : ROUND_EVEN;
}

static uint64_t code_past_largest(const dtype_info *format, double rounded, model_choice choice) {
    uint64_t magnitudes = (1U << (format->bits - 1)) - 1;
    uint64_t sign = signbit(rounded) ? magnitudes + 1 : 0;
    /* The code that the value would have if the exponent field were wider. */
    uint64_t unbounded = scalar_from_double(format->dtype, fabs(rounded) / 4) + (2U << format->mantissa_bits);
    if (format->bits == 4) {
        unbounded = format->largest + 1;
    }
    if (makes(choice, CODE_OVERFLOWS)) {
        return sign | (format->largest + 1);
    }
    if (makes(choice, CODE_OVERFLOWS_TO_NAN)) {
        return (choice.form == SWIGLU_FORM_PRODUCT ? 0 : sign) | magnitudes;
    }
    if (makes(choice, CODE_WRAPS)) {
        return sign | (choice.form == SWIGLU_FORM_PRODUCT ? unbounded : unbounded & magnitudes);
    }
    return sign | format->largest;
}

static uint64_t code_of(const op_case *c, const dtype_info *format, double largest, double scaled,
                        model_choice choice) {
    if (isnan(scaled)) {
        /* What a conversion makes of a NaN that the scale let through: zero, the largest code, or a NaN code. */
        uint64_t codes[SWIGLU_FORM_COUNT] = {0, format->largest, (1U << (format->bits - 1)) - 1};
        return codes[choice.form];
    }
    scaled = makes(choice, CODE_THROUGH_BFLOAT16) ? round_to_grid(OPFUZZ_BFLOAT16, scaled, ROUND_EVEN) : scaled;
    scaled = makes(choice, CODE_THROUGH_FLOAT16) ? round_to_grid(OPFUZZ_FLOAT16, scaled, ROUND_EVEN) : scaled;
    scaled = makes(choice, CODE_THROUGH_FP8) ? round_to_grid(OPFUZZ_FLOAT8_E4M3FN, scaled, ROUND_EVEN) : scaled;
    scaled = flushed(format->dtype, scaled, makes(choice, CODE_FLUSHED) && choice.form == SWIGLU_FORM_PRODUCT);
    double rounded = round_to_grid(format->dtype, scaled, code_rounding(c, choice));
    rounded = flushed(format->dtype, rounded, makes(choice, CODE_FLUSHED));
    if (fabs(rounded) > largest) {
        return code_past_largest(format, rounded, choice);
    }
    return rounded == 0 && makes(choice, CODE_LOSES_ZERO_SIGN) ? 0 : scalar_from_double(format->dtype, rounded);
}

uint64_t swiglu_model_block(const op_case *c, const double *activations, int count, uint8_t *codes,
                            model_choice choice) {
    double peak = 0;
    for (int i = 0; i < count; i++) {
        bool lost = isnan(activations[i]) && !makes(choice, PEAK_SKIPS_NAN);
        peak = lost ? INFINITY : fmax(peak, fabs(activations[i]));
    }
    if (isinf(peak)) {
        memset(codes, 0, (size_t)count);
        return 255;
    }
    const dtype_info *format = dtype_describe(c->operands[SWIGLU_Y].dtype);
    double largest = largest_value(format->dtype);
    int scale = scale_of(c, largest, peak, choice);
    for (int i = 0; i < count; i++) {
        codes[i] = (uint8_t)code_of(c, format, largest, times_power_of_two(activations[i], 127 - scale), choice);
    }
    return (uint64_t)CLAMP(scale + makes(choice, STORED_SCALE_HIGH) - makes(choice, STORED_SCALE_LOW), 0, 255);
}
