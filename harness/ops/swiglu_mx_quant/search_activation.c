#include "harness/ops/swiglu_mx_quant/search_activation.h"

#include "harness/search/pick.h"
#include "harness/search/values/palette.h"

#include <math.h>
#include <opfuzz/half.h>

enum { SOLVE_ATTEMPTS = 4 };

activation activation_of(const op_case *c) {
    const attr_value *attrs = c->attrs;
    activation form = {dtype_describe(c->operands[SWIGLU_X].dtype), INFINITY, 1, 0,
                       attrs[SWIGLU_MODE].integer == SWIGLU_CAPPED};
    if (swiglu_reads(c, SWIGLU_CLAMP_LIMIT)) {
        form.limit = attrs[SWIGLU_CLAMP_LIMIT].real;
    }
    if (swiglu_reads(c, SWIGLU_GLU_ALPHA)) {
        form.alpha = attrs[SWIGLU_GLU_ALPHA].real;
        form.bias = attrs[SWIGLU_GLU_BIAS].real;
    }
    return form;
}

uint16_t activation_encode(const activation *form, double value) {
    return form->info->dtype == OPFUZZ_FLOAT16 ? opfuzz_float_to_float16((float)value)
                                               : opfuzz_float_to_bfloat16((float)value);
}

double activation_decode(const activation *form, uint16_t bits) {
    return form->info->dtype == OPFUZZ_FLOAT16 ? opfuzz_float16_to_float(bits) : opfuzz_bfloat16_to_float(bits);
}

double activation_reach(const activation *form) {
    return fmin(activation_decode(form, (uint16_t)form->info->largest), form->limit * (form->limit + fabs(form->bias)));
}

/* The gate's factor of the activation. */
static double gated(const activation *form, uint16_t gate) {
    double g = MIN(activation_decode(form, gate), form->capped ? INFINITY : form->limit);
    return MIN(g / (1 + expf((float)(-form->alpha * g))), form->limit);
}

static double biased(const activation *form, uint16_t linear) {
    double l = activation_decode(form, linear);
    return CLAMP(l, -form->limit, form->limit) + form->bias;
}

static double pick_gate(const activation *form, rng *random, double wanted, bool plain) {
    double size = fabs(wanted);
    double fraction = random_fraction(random);
    double open = form->alpha < 0 ? -1 : 1;
    if (plain) {
        /* Where the sigmoid is 1, or 1/2, to well within the dtype's precision. */
        return size > 0x1p-9 || size == 0 ? open * 32 : 0x1p-14;
    }
    if (size > 64 || (size < 0x1p-7 && size > 0 && pick_percent(random, 70))) {
        return open * sqrt(size) * (0.5 + 4 * fraction);
    }
    return pick_percent(random, 75) ? open * (12 * fraction - 4) : open * (40 * fraction - 20);
}

/* A bias leaves no room for a tiny linear part, but a tiny gate is about halved. */
static activation_inputs solve_for_gate(const activation *form, rng *random, double wanted) {
    activation_inputs inputs = {.linear = activation_encode(form, (double)random_below(random, 2))};
    inputs.gate = activation_encode(form, 2 * wanted / biased(form, inputs.linear));
    return inputs;
}

activation_inputs activation_solve(const activation *form, rng *random, uint16_t wanted, bool plain) {
    double value = activation_decode(form, wanted);
    activation_inputs best = {0, 0};
    double least_error = INFINITY;
    for (int attempt = 0; attempt < SOLVE_ATTEMPTS; attempt++) {
        activation_inputs inputs = {.gate =
                                        activation_encode(form, pick_gate(form, random, value, plain && attempt == 0))};
        if (form->bias != 0 && value != 0 && fabs(value) < 0x1p-7 && attempt % 2 == 0) {
            inputs = solve_for_gate(form, random, value);
        } else {
            inputs.linear = activation_encode(form, value / gated(form, inputs.gate) - form->bias);
        }
        double got = gated(form, inputs.gate) * biased(form, inputs.linear);
        if (activation_encode(form, got) == wanted) {
            return inputs;
        }
        if (fabs(got - value) < least_error) {
            least_error = fabs(got - value);
            best = inputs;
        }
    }
    return best;
}

activation_inputs activation_extreme(const activation *form, rng *random) {
    /* Arguments at which exp overflows or vanishes in binary32 or float16, and at which 1 + exp rounds to 1. */
    static const double arguments[] = {88.72, 87.34, 103.97, 80, 50, 20, 16.64, 11.09, 9.7, 8};
    double argument = PICK(random, arguments);
    argument *= pick_sign(random) * (pick_percent(random, 50) ? 1 : 0.5 + random_fraction(random));
    double limit = isfinite(form->limit) ? form->limit : 7;
    double ordinary = 8 * random_fraction(random) - 4;
    double gates[] = {argument / form->alpha, argument / form->alpha, limit, -limit, 3 * limit, -3 * limit, ordinary};
    activation_inputs inputs = {.gate = activation_encode(form, PICK(random, gates))};
    /* The last makes up for a sigmoid that is nearly shut, so that its error is not lost below the block's scale. */
    double linears[] = {limit, -limit, 3 * limit, -3 * limit, -form->bias, 1, -ordinary, 1 / gated(form, inputs.gate)};
    inputs.linear = activation_encode(form, PICK(random, linears));
    inputs.gate = (uint16_t)palette_nudge(form->info, random, inputs.gate, 0);
    inputs.linear = (uint16_t)palette_nudge(form->info, random, inputs.linear, 0);
    return inputs;
}
