/* Works out the activations of the mutator's children, and checks where they land. */
#include "harness/case/scalar.h"
#include "harness/ops/swiglu_mx_quant/swiglu_mx_quant.h"

#include "tests/search/children.h"

#include <math.h>

enum { MOST_CODES = 128, BELOW = 1, ON = 2, ABOVE = 4 };

typedef struct {
    uint8_t midpoints[MOST_CODES]; /* by the code below: where activations fell around it */
    int blocks;
    int non_finite;
    int zero;
    int saturated;
    int rounded_up_to_a_power;
    int lowest_scale;
    int highest_scale;
} landings;

static double exact_activation(const op_case *c, int64_t row, int64_t column) {
    const operand *x = &c->operands[SWIGLU_X];
    const attr_value *attrs = c->attrs;
    int64_t width = x->shape[x->rank - 1];
    int64_t mode = attrs[SWIGLU_MODE].integer;
    int64_t first = mode == 1 ? 2 * column : column;
    int64_t second = mode == 1 ? first + 1 : first + width / 2;
    bool left = mode == 1 || attrs[SWIGLU_ACTIVATE_LEFT].integer != 0;
    double g = scalar_to_double(x->dtype, fill_element(&x->elements, x->dtype, row * width + (left ? first : second)));
    double l = scalar_to_double(x->dtype, fill_element(&x->elements, x->dtype, row * width + (left ? second : first)));
    if (mode == 0) {
        return g / (1 + exp(-g)) * l;
    }
    double limit = attrs[SWIGLU_CLAMP_LIMIT].real;
    if (mode == 3) {
        return MIN(g / (1 + exp(-g)), limit) * CLAMP(l, -limit, limit);
    }
    g = g > limit ? limit : g;
    return g / (1 + exp(-attrs[SWIGLU_GLU_ALPHA].real * g)) * (CLAMP(l, -limit, limit) + attrs[SWIGLU_GLU_BIAS].real);
}

static void note_member(landings *seen, const op_case *c, double scale, uint64_t bits) {
    opfuzz_dtype dtype = c->operands[SWIGLU_X].dtype;
    opfuzz_dtype format = c->operands[SWIGLU_Y].dtype;
    double scaled = scalar_to_double(dtype, bits) / scale;
    uint64_t largest = dtype_describe(format)->largest;
    uint64_t code = MIN(scalar_from_double(format, scaled), largest);
    code -= scalar_to_double(format, code) > scaled;
    if (code == largest) {
        seen->saturated += scaled > scalar_to_double(format, largest);
        return;
    }
    double midpoint = (scalar_to_double(format, code) + scalar_to_double(format, code + 1)) / 2 * scale;
    seen->midpoints[code] |= (scalar_to_double(dtype, bits + 1) == midpoint ? BELOW : 0) |
                             (scalar_to_double(dtype, bits) == midpoint ? ON : 0) |
                             (bits > 0 && scalar_to_double(dtype, bits - 1) == midpoint ? ABOVE : 0);
}

/* The first block of a row, under scale_alg 0. */
static void note_block(landings *seen, const op_case *c, int64_t row) {
    opfuzz_dtype dtype = c->operands[SWIGLU_X].dtype;
    opfuzz_dtype format = c->operands[SWIGLU_Y].dtype;
    int64_t size = MIN(c->operands[SWIGLU_Y].shape[c->operands[SWIGLU_Y].rank - 1], SWIGLU_BLOCK);
    uint64_t members[SWIGLU_BLOCK];
    uint64_t top = 0;
    double exact_top = 0;
    for (int64_t i = 0; i < size; i++) {
        double exact = fabs(exact_activation(c, row, i));
        members[i] = scalar_from_double(dtype, exact);
        top = MAX(top, members[i]);
        exact_top = fmax(exact_top, exact);
    }
    double maximum = scalar_to_double(dtype, top);
    seen->blocks++;
    seen->non_finite += !isfinite(maximum);
    seen->zero += maximum == 0;
    if (isfinite(maximum) && maximum > 0) {
        int exponent = MAX(ilogb(maximum) - ilogb(scalar_to_double(format, dtype_describe(format)->largest)), -127);
        seen->rounded_up_to_a_power += exact_top * (1 + 1e-5) < ldexp(1, ilogb(maximum));
        seen->lowest_scale = MIN(seen->lowest_scale, exponent);
        seen->highest_scale = MAX(seen->highest_scale, exponent);
        for (int64_t i = 0; i < size; i++) {
            note_member(seen, c, ldexp(1, exponent), members[i]);
        }
    }
}

static landings observe(opfuzz_dtype dtype, opfuzz_dtype format) {
    g_autoptr(child_source) run = child_source_create((search_settings){.ops = ONLY(swiglu_mx_quant),
                                                                        .dtypes = DTYPE_BIT(dtype) | DTYPE_BIT(format),
                                                                        .contiguous_only = true,
                                                                        .max_elements = 1024});
    landings seen = {.blocks = 0};
    for (int i = 0; i < 8000; i++) {
        const op_case *c = child_source_child_of(run, (engine_input){0});
        bool by_rows = swiglu_names_rows(c, SWIGLU_AXIS) || swiglu_names_rows(c, SWIGLU_ACTIVATE_DIM);
        const operand *x = &c->operands[SWIGLU_X];
        if (!by_rows && c->attrs[SWIGLU_SCALE_ALG].integer == 0) {
            for (int64_t row = 0; row < operand_count(x) / x->shape[x->rank - 1]; row++) {
                note_block(&seen, c, row);
            }
        }
    }
    return seen;
}

static void expect_boundaries(const landings *seen, opfuzz_dtype format) {
    for (uint64_t code = 0; code < dtype_describe(format)->largest; code++) {
        if (seen->midpoints[code] != (BELOW | ON | ABOVE)) {
            fail_msg("%s, after code %d: only %d", dtype_name(format), (int)code, seen->midpoints[code]);
        }
    }
    assert_true(seen->saturated > 0 && seen->zero > 0 && seen->rounded_up_to_a_power > 0);
    assert_in_range(seen->non_finite, 1, seen->blocks / 8);
}

static void activations_land_on_and_beside_every_midpoint(UNUSED_STATE) {
    static const opfuzz_dtype formats[] = {OPFUZZ_FLOAT4_E2M1, OPFUZZ_FLOAT8_E4M3FN, OPFUZZ_FLOAT8_E5M2};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        landings seen = observe(i == 2 ? OPFUZZ_BFLOAT16 : OPFUZZ_FLOAT16, formats[i]);
        expect_boundaries(&seen, formats[i]);
    }
}

static void scales_reach_both_ends_of_their_range(UNUSED_STATE) {
    landings seen = observe(OPFUZZ_BFLOAT16, OPFUZZ_FLOAT4_E1M2);
    expect_boundaries(&seen, OPFUZZ_FLOAT4_E1M2);
    assert_int_equal(seen.lowest_scale, -127);
    assert_int_equal(seen.highest_scale, 127);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(activations_land_on_and_beside_every_midpoint),
        cmocka_unit_test(scales_reach_both_ends_of_their_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
