/* Careful binary32 arithmetic is never blamed, in any order of operations, on hardware that flushes or does not. These
 * tests know nothing of the bands: they only compute, and ask for a verdict. */
#include "benchmarks/oracle/awkward.h"
#include "oracles/swiglu_mx_quant/activation.h"
#include "tests/oracles/slow.h"
#include "tests/unit.h"

enum { CALLS = 1200 };

static oracle_workspace *workspace;
static judging_rules rules;

/* An input, or the result of an operation, as the hardware sees it. */
static float kept_as(opfuzz_dtype dtype, double value) {
    double rounded = ieee_round(ieee_format_of(dtype), value);
    return (float)(rules.flush_subnormals ? slow_flush(dtype, rounded) : rounded);
}

static float kept(float value) {
    return kept_as(OPFUZZ_FLOAT32, value);
}

static float load(const opfuzz_tensor *tensor, int64_t index) {
    return kept_as(tensor->dtype, slow_element(tensor, index));
}

static uint32_t narrow(opfuzz_dtype dtype, float value) {
    return ieee_encode(ieee_format_of(dtype), kept_as(dtype, kept(value)));
}

static void check_calls(void (*draw)(specimen *), int formulas, float (*compute)(const op_call *, int64_t, int)) {
    for (int call = 0; call < CALLS; call++) {
        specimen self;
        draw(&self);
        rules.flush_subnormals = call % 2;
        const opfuzz_tensor *result = self.call.outputs[0];
        for (int formula = 0; formula < formulas; formula++) {
            for (int64_t i = 0; i < oracle_elements(result); i++) {
                specimen_set(result, i, narrow(result->dtype, compute(&self.call, i, formula)));
            }
            specimen_outcome outcome;
            assert_int_equal(specimen_judge(&self, workspace, rules, &outcome), 0);
        }
        specimen_close(&self);
    }
}

static float xlog1py(const op_call *call, int64_t index, int in_binary64) {
    float x = load(call->inputs[0], index);
    float y = load(call->inputs[1], index);
    return x == 0 ? 0 : in_binary64 ? (float)(x * log1p((double)y)) : x * kept(log1pf(y));
}

static void products_with_a_logarithm_pass(UNUSED_STATE) {
    check_calls(awkward_xlog1py, 2, xlog1py);
}

enum { FORWARD, SHUFFLED_TREE, POSITIVES_APART, IN_BINARY64, ORDERS, MOST_TERMS = 32 };

static float sum_as_random_tree(float *terms, int count) {
    while (count > 1) {
        int first = draw_below(count);
        float term = terms[first];
        terms[first] = terms[--count];
        int second = draw_below(count);
        terms[second] = kept(terms[second] + term);
    }
    return terms[0];
}

static float routed_sum(const op_call *call, int64_t index, int order) {
    float terms[MOST_TERMS] = {0};
    float totals[2] = {0};
    double wide = 0;
    int count = 0;
    for (int64_t at = index; at < oracle_elements(call->inputs[0]); at += call->inputs[0]->shape[1]) {
        float term = load(call->inputs[1], index) >= load(call->inputs[2], at) ? load(call->inputs[0], at) : 0;
        float *total = &totals[order == POSITIVES_APART && term > 0];
        *total = kept(*total + term);
        wide += term;
        terms[count++] = term;
    }
    return order == SHUFFLED_TREE ? sum_as_random_tree(terms, count)
           : order == IN_BINARY64 ? (float)wide
                                  : totals[0] + totals[1];
}

static void sums_pass_in_every_order(UNUSED_STATE) {
    check_calls(awkward_maximum_grad, ORDERS, routed_sum);
}

enum { SWIGLU_FORMULAS = 7 };

/* A quotient, or either form of the sigmoid with each grouping of the three factors. */
static float swiglu(float g, float t, float w, int formula) {
    float e = kept(expf(t));
    float divisor = 1 + kept(expf(-t));
    float s = kept(formula % 2 != 0 && t < 0 ? e / (1 + e) : 1 / divisor);
    const float groupings[] = {kept(g * s) * w, kept(g * w) * s, g * kept(s * w), kept(g / divisor) * w};
    return groupings[formula / 2];
}

static void check_activation(const activation_setting *setting, uint32_t gate, uint32_t linear) {
    float limit = kept(setting->limit);
    float g = kept_as(setting->dtype, slow_value(setting->dtype, gate));
    float l = kept_as(setting->dtype, slow_value(setting->dtype, linear));
    g = g > limit && !setting->capped ? limit : g;
    l = fabsf(l) > limit ? copysignf(limit, l) : l;
    const admitted_set *set = activation_decide(workspace, setting, &rules, gate, linear);
    for (int formula = 0; formula < SWIGLU_FORMULAS; formula++) {
        float a = swiglu(g, kept(g * kept(setting->alpha)), kept(l + kept(setting->bias)), formula);
        if (setting->capped) {
            float activated = kept(swiglu(g, g, 1, formula));
            a = (activated > limit ? limit : activated) * l;
        }
        uint32_t bits = narrow(setting->dtype, a);
        if (!(isfinite(slow_value(setting->dtype, bits)) ? admitted_holds(set, setting->format, bits) : set->nan)) {
            fail_msg("formula %d gives %a for dtype %d, g %a, l %a, alpha %a, bias %a, flushing %d", formula, a,
                     setting->dtype, g, l, setting->alpha, setting->bias, rules.flush_subnormals);
        }
    }
}

static void activations_pass_by_every_formula(UNUSED_STATE) {
    for (int call = 0; call < CALLS; call++) {
        specimen self;
        quant_plan plan;
        const char *why;
        awkward_swiglu_mx_quant(&self);
        assert_int_equal(quant_plan_make(&plan, &self.call, &why), OPFUZZ_OK);
        rules.flush_subnormals = call % 2;
        const uint16_t *x = self.call.inputs[0]->data;
        for (int64_t i = 0; i < oracle_elements(self.call.inputs[0]); i += 2) {
            check_activation(&plan.activation, x[i], x[i + 1]);
        }
        specimen_close(&self);
    }
}

/* g = -10 and l = 2^-113: the activation is a normal number, but the sigmoid times l is not. */
static void only_flushing_hardware_may_lose_a_partial_product(UNUSED_STATE) {
    const activation_setting plain = {
        OPFUZZ_BFLOAT16, ieee_format_of(OPFUZZ_BFLOAT16), false, INFINITY, 1, -0.0F, false};
    for (int i = 0; i < 4; i++) {
        rules.flush_subnormals = i % 2;
        uint32_t linear = ieee_encode(plain.format, i < 2 ? 0x1p-113 : 0x1p-111);
        const admitted_set *set = activation_decide(workspace, &plain, &rules, ieee_encode(plain.format, -10), linear);
        assert_int_equal(admitted_holds(set, plain.format, 0x8000), i == 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_with_a_logarithm_pass),
        cmocka_unit_test(sums_pass_in_every_order),
        cmocka_unit_test(activations_pass_by_every_formula),
        cmocka_unit_test(only_flushing_hardware_may_lose_a_partial_product),
    };
    draw_seed(1);
    workspace = oracle_workspace_create();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    oracle_workspace_destroy(workspace);
    return failed;
}
