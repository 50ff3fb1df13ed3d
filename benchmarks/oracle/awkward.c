#include "benchmarks/oracle/awkward.h"

#include "oracles/core/ieee.h"

enum { PLAIN, FEW_BITS, SATURATING, TINY, HUGE_VALUES, ANY_PATTERN, SPECIAL, MOODS };

static double draw_sign(void) {
    return draw_below(2) ? 1 : -1;
}

static uint32_t draw_float(const ieee_format *format, int mood) {
    const double specials[] = {0, 0, 1, 2, INFINITY, NAN, format->min_normal, format->min_normal * format->epsilon};
    int bits = draw_below(2) ? format->fraction_bits + 1 : 1 + draw_below(5);
    double significand = ldexp(draw_below(1 << bits) | 1 << (bits - 1), 1 - bits) * draw_sign();
    switch (mood) {
    case PLAIN:
        return ieee_encode(format, draw_between(-1.25, 6));
    case FEW_BITS:
        return ieee_encode(format, ldexp(significand, draw_below(2) ? draw_below(4) : -draw_below(30)));
    case SATURATING: /* where the sigmoid is a few u from 1, or is near the least normal number */
        return ieee_encode(format, draw_below(4) ? 10 + draw_below(24) / 2.0 : draw_between(-92, -50));
    case TINY:
        return ieee_encode(format, ldexp(significand * format->min_normal, 3 - draw_below(format->fraction_bits + 4)));
    case HUGE_VALUES:
        return ieee_encode(format, ldexp(significand * format->top_binade, -draw_below(4)));
    case ANY_PATTERN:
        return draw_bits() >> (32 - format->width);
    default:
        return ieee_encode(format, specials[draw_below(sizeof specials / sizeof *specials)] * draw_sign());
    }
}

/* Most elements share one of two moods, so that a sum or a block is not always ruled by one huge value. */
static void fill(const opfuzz_tensor *tensor) {
    const int moods[] = {draw_below(SPECIAL), draw_below(SPECIAL)};
    int mood_count = 1 + draw_below(2);
    for (int64_t i = 0; i < oracle_elements(tensor); i++) {
        int mood = draw_below(24) == 0 ? draw_below(MOODS) : moods[draw_below(mood_count)];
        specimen_set(tensor, i, draw_float(ieee_format_of(tensor->dtype), mood));
    }
}

static opfuzz_dtype draw_dtype(int choices) {
    return (const opfuzz_dtype[]){OPFUZZ_FLOAT16, OPFUZZ_BFLOAT16, OPFUZZ_FLOAT32}[draw_below(choices)];
}

static void draw_pointwise(specimen *self, const oracle *op, opfuzz_dtype x, opfuzz_dtype y) {
    oracle_shape shape = SHAPE(1 + draw_below(300));
    specimen_open(self, op);
    fill(specimen_input(self, 0, x, shape));
    fill(specimen_input(self, 1, y, shape));
    specimen_output(self, 0, x, shape);
}

void awkward_add_example(specimen *self) {
    draw_pointwise(self, &add_example_oracle, OPFUZZ_FLOAT32, OPFUZZ_FLOAT32);
}

void awkward_xlog1py(specimen *self) {
    opfuzz_dtype x = draw_dtype(3);
    draw_pointwise(self, &xlog1py_oracle, x, draw_dtype(3));
}

void awkward_maximum_grad(specimen *self) {
    opfuzz_dtype dtype = draw_dtype(3);
    int64_t terms = 2 + draw_below(draw_below(4) ? 5 : 30);
    int64_t sums = 1 + draw_below(12);
    specimen_open(self, &maximum_grad_oracle);
    self->attrs[0].integer = 1;
    fill(specimen_input(self, 0, dtype, SHAPE(terms, sums)));
    specimen_input(self, 1, dtype, SHAPE(1, sums));
    specimen_input(self, 2, dtype, SHAPE(terms, sums));
    if (draw_below(2)) {
        fill(self->call.inputs[1]);
        fill(self->call.inputs[2]);
    }
    specimen_output(self, 0, dtype, SHAPE(1, sums));
    specimen_output(self, 1, dtype, SHAPE(terms, sums));
}

static float draw_attribute(float usual) {
    double value =
        ieee_decode(ieee_format_of(OPFUZZ_FLOAT32), draw_float(ieee_format_of(OPFUZZ_FLOAT32), draw_below(MOODS)));
    return draw_below(2) && isfinite(value) ? (float)value : usual;
}

void awkward_swiglu_mx_quant(specimen *self) {
    const opfuzz_dtype formats[] = {OPFUZZ_FLOAT4_E2M1, OPFUZZ_FLOAT4_E1M2, OPFUZZ_FLOAT8_E5M2, OPFUZZ_FLOAT8_E4M3FN};
    opfuzz_swiglu_mx_quant_attrs attrs = specimen_quant_defaults();
    int format = draw_below(4);
    attrs.dst_type = formats[format];
    attrs.round_mode = format < 2 ? draw_below(3) : OPFUZZ_ROUND_RINT;
    attrs.scale_alg = format < 2 ? 0 : draw_below(2);
    attrs.swiglu_mode = draw_below(4);
    attrs.activate_left = draw_below(2);
    attrs.activate_dim = attrs.swiglu_mode != 0 ? -1 : -1 - draw_below(2);
    attrs.axis = attrs.swiglu_mode > 1 ? -1 : -1 - draw_below(2);
    attrs.clamp_limit = fmaxf(fabsf(draw_attribute(draw_below(2) ? 7 : 1000)), 0x1p-149F);
    attrs.glu_alpha = draw_attribute(draw_below(2) ? 1.702F : 1);
    attrs.glu_bias = draw_attribute((float)draw_below(2));
    int64_t length = draw_below(8) ? 2 : 2 + 2 * draw_below(20);
    int64_t lines = length > 2 ? 2 : 8;
    specimen_open_quant(self, draw_dtype(2), &attrs, attrs.axis == -1 ? lines : length,
                        attrs.axis == -1 ? length : lines);
    fill(self->call.inputs[0]);
}

judging_rules awkward_rules(void) {
    const double ulps[] = {0.25, 0.5, 1, 2, 3.75, 40};
    judging_rules rules = {.level = (accuracy_level)draw_below(3)};
    rules.ulps = rules.level == ACCURACY_ULP ? ulps[draw_below(sizeof ulps / sizeof *ulps)] : 0;
    rules.flush_subnormals = draw_below(3) == 0;
    return rules;
}
