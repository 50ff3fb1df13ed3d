/* The activation's set against the slow formulation, and a block's verdict against trying every choice. */
#include "benchmarks/oracle/awkward.h"
#include "oracles/core/traversal.h"
#include "oracles/swiglu_mx_quant/activation.h"
#include "tests/oracles/slow.h"
#include "tests/unit.h"

static oracle_workspace *workspace;

typedef struct {
    slow_set set;
    double vanished; /* the zero that binary32 may give, or NaN */
    bool non_finite;
} slow_activation;

static slow_activation activate(const activation_setting *setting, const judging_rules *rules, double g, double l) {
    double limit = setting->limit;
    if (setting->capped) {
        g = g == INFINITY ? 1e300 : g;
    } else {
        g = g > limit ? limit : g;
    }
    l = fabs(l) > limit ? copysign(limit, l) : l;
    if (!isfinite(g) || !isfinite(l)) {
        return (slow_activation){slow_set_of_special(NAN), NAN, true};
    }
    SLOW_REAL(s);
    SLOW_REAL(w);
    SLOW_REAL(sw);
    SLOW_REAL(v);
    SLOW_REAL(k);
    SLOW_REAL(d);
    SLOW_REAL(t);
    mpfr_set_d(s, -fmax(fmin(setting->alpha * g, 600), -600), MPFR_RNDN);
    mpfr_exp(s, s, MPFR_RNDN);
    mpfr_add_ui(s, s, 1, MPFR_RNDN);
    mpfr_ui_div(s, 1, s, MPFR_RNDN);
    mpfr_set_d(w, l, MPFR_RNDN);
    mpfr_add_d(w, w, setting->bias, MPFR_RNDN);
    mpfr_mul_d(v, w, g, MPFR_RNDN);
    mpfr_mul_d(t, v, 1 + 0x1p-24, MPFR_RNDN);
    bool overflows = isinf(mpfr_get_flt(w, MPFR_RNDN)) || isinf(mpfr_get_flt(t, MPFR_RNDN));
    mpfr_mul(v, v, s, MPFR_RNDN);
    mpfr_mul_d(t, s, g, MPFR_RNDN);
    if (setting->capped && mpfr_cmp_d(t, limit) > 0) {
        mpfr_mul_d(v, w, limit, MPFR_RNDN);
    }

    mpfr_ui_sub(k, 1, s, MPFR_RNDN);
    mpfr_mul_d(k, k, setting->clamped ? fabs(setting->alpha * g) : 0, MPFR_RNDN);
    mpfr_add_ui(k, k, setting->clamped ? 10 : 8, MPFR_RNDN);
    mpfr_div_2ui(k, k, 24, MPFR_RNDN);
    mpfr_abs(w, w, MPFR_RNDN);
    mpfr_mul(sw, s, w, MPFR_RNDN);
    mpfr_add_ui(w, w, 1, MPFR_RNDN);
    mpfr_mul_d(d, w, fabs(fmin(g, limit)), MPFR_RNDN);
    mpfr_add(d, d, w, MPFR_RNDN);
    mpfr_div_2ui(d, d, 148, MPFR_RNDN);
    mpfr_abs(t, v, MPFR_RNDN);
    mpfr_fma(d, k, t, d, MPFR_RNDN);
    mpfr_mul_2ui(w, t, 1, MPFR_RNDN);
    mpfr_min(d, d, w, MPFR_RNDN);
    mpfr_add(w, t, d, MPFR_RNDN);
    mpfr_dim(t, t, d, MPFR_RNDN);
    mpfr_copysign(w, w, v, MPFR_RNDN);
    mpfr_copysign(t, t, v, MPFR_RNDN);
    slow_activation result = {slow_set_of(setting->dtype, rules, v, t, w), NAN, false};

    mpfr_add_ui(k, k, 1, MPFR_RNDN);
    mpfr_div_2ui(k, k, 126, MPFR_RNDN);
    mpfr_mul_d(t, s, fabs(g), MPFR_RNDN);
    if (rules->level != ACCURACY_EXACT) {
        bool vanishes = mpfr_less_p(s, k) || mpfr_less_p(t, k) ||
                        (rules->flush_subnormals && !setting->capped && mpfr_less_p(sw, k));
        result.vanished = vanishes ? copysign(0, result.set.nearest) : NAN;
        result.non_finite = overflows && !setting->capped;
    }
    result.non_finite |= isinf(result.set.band[0]) || isinf(result.set.band[1]);
    return result;
}

static bool slow_activation_admits(const slow_activation *readings, int count, opfuzz_dtype dtype, double a) {
    bool admitted = false;
    for (int i = 0; i < count; i++) {
        admitted |= isnan(a) ? readings[i].non_finite
                             : slow_admits(&readings[i].set, dtype, a) || slow_same(a, readings[i].vanished);
    }
    return admitted;
}

static uint32_t operand(const quant_plan *plan, int which, int64_t index) {
    return (uint32_t)oracle_element(plan->call->inputs[0], quant_plan_source(plan, which, index));
}

static int read_every_way(const activation_setting *setting, const judging_rules *rules, const uint32_t bits[2],
                          slow_activation *readings) {
    int count = 0;
    for (int reading = 0; reading < (rules->flush_subnormals ? 32 : 1); reading++) {
        double inputs[] = {slow_value(setting->dtype, bits[0]), slow_value(setting->dtype, bits[1]), setting->limit,
                           setting->alpha, setting->bias};
        bool is_new = true;
        for (int i = 0; i < 5; i++) {
            double flushed = slow_flush(i < 2 ? setting->dtype : OPFUZZ_FLOAT32, inputs[i]);
            is_new &= !(reading >> i & 1) || !slow_same(flushed, inputs[i]);
            inputs[i] = reading >> i & 1 ? flushed : inputs[i];
        }
        activation_setting read = {setting->dtype,   setting->format,  setting->clamped, (float)inputs[2],
                                   (float)inputs[3], (float)inputs[4], setting->capped};
        if (is_new) {
            readings[count++] = activate(&read, rules, inputs[0], inputs[1]);
        }
    }
    return count;
}

static void check_activation(const activation_setting *setting, const judging_rules *rules, const uint32_t bits[2]) {
    slow_activation readings[32];
    int count = read_every_way(setting, rules, bits, readings);
    const admitted_set *set = activation_decide(workspace, setting, rules, bits[0], bits[1]);
    admitted_set proved = {0};
    if (rules->level != ACCURACY_EXACT) {
        activation_screen(setting, rules, bits[0], bits[1], &proved);
    }
    uint32_t candidates[4 * ADMITTED_MAX_SPANS + 4] = {0, 0x8000, 0x7fff,
                                                       ieee_encode(setting->format, readings[0].set.nearest)};
    for (int i = 0; i < 4 * set->count; i++) {
        ordinal_span span = set->spans[i / 4];
        candidates[4 + i] = ieee_at_ordinal(setting->format, (i % 4 < 2 ? span.low - 1 : span.high) + i % 2);
    }
    for (int i = 0; i < 4 * set->count + 4; i++) {
        bool admitted =
            slow_activation_admits(readings, count, setting->dtype, slow_value(setting->dtype, candidates[i]));
        assert_int_equal(admitted_holds(set, setting->format, candidates[i]), admitted);
        assert_true(admitted || !admitted_holds(&proved, setting->format, candidates[i]));
    }
}

static void draw_call(specimen *self, quant_plan *plan) {
    const char *why;
    awkward_swiglu_mx_quant(self);
    assert_int_equal(quant_plan_make(plan, &self->call, &why), OPFUZZ_OK);
}

static void activation_sets_match(UNUSED_STATE) {
    for (int call = 0; call < 2500; call++) {
        specimen self;
        quant_plan plan;
        draw_call(&self, &plan);
        judging_rules rules = awkward_rules();
        for (int index = 0; index < 4; index++) {
            check_activation(&plan.activation, &rules,
                             (uint32_t[]){operand(&plan, 0, index), operand(&plan, 1, index)});
        }
        specimen_close(&self);
    }
}

/* A block of two as one number: its scale, and then its codes. */
static uint32_t quantise_pair(const quant_plan *plan, const judging_rules *rules, const double a[2], int vendor) {
    if (!isfinite(a[0] + a[1])) {
        return 255 << 16;
    }
    double maximum = fmax(fabs(a[0]), fabs(a[1]));
    bool is_bfloat16 = plan->activation.dtype == OPFUZZ_BFLOAT16;
    bool all_zero = vendor == 4 && is_bfloat16 && !plan->quantiser.rounds_scale_up && maximum < 0x1p-126;
    uint32_t scale = microscaling_scale(&plan->quantiser, maximum);
    uint32_t block = scale;
    for (int i = 0; i < 2; i++) {
        double product = ldexp(a[i], 127 - (int)scale);
        bool tiny = (is_bfloat16 && fabs(product) <= 0x1p-134) || (rules->flush_subnormals && fabs(product) < 0x1p-126);
        block = block << 8 |
                microscaling_code(&plan->quantiser, all_zero || (tiny && vendor >> i & 1) ? product * 0 : product);
    }
    return block;
}

enum { MOST_CHOICES = 48 };

/* Lists an element's admitted activations, and then some that lie just outside. */
static int list_choices(const quant_plan *plan, const judging_rules *rules, int64_t index, double *choices,
                        int *admitted) {
    const ieee_format *format = plan->activation.format;
    const admitted_set *set =
        activation_decide(workspace, &plan->activation, rules, operand(plan, 0, index), operand(plan, 1, index));
    int count = 0;
    for (int i = 0; i < set->count; i++) {
        for (int32_t at = set->spans[i].low; at <= set->spans[i].high && count < MOST_CHOICES; at++) {
            choices[count++] = ieee_decode(format, ieee_at_ordinal(format, at));
        }
    }
    choices[count] = NAN;
    *admitted = count + set->nan;
    count++;
    for (int i = 0; i < set->count; i++) {
        choices[count++] = ieee_decode(format, ieee_at_ordinal(format, set->spans[i].low - 1));
        choices[count++] = ieee_decode(format, ieee_at_ordinal(format, set->spans[i].high + 1));
    }
    return count;
}

static void check_first_block(const specimen *self, const quant_plan *plan, const judging_rules *rules,
                              int verdicts[2]) {
    const int64_t places[] = {0, plan->blocks_run_down ? plan->columns : 1};
    double choices[2][MOST_CHOICES + 1 + 2 * ADMITTED_MAX_SPANS];
    int admitted[2];
    const int counts[] = {list_choices(plan, rules, places[0], choices[0], &admitted[0]),
                          list_choices(plan, rules, places[1], choices[1], &admitted[1])};
    for (int probe = 0; probe < 12 && admitted[0] < MOST_CHOICES && admitted[1] < MOST_CHOICES; probe++) {
        /* The scale and each code may come from different choices. */
        uint32_t block = 0;
        for (uint32_t mask = 0xffffff; mask != 0; mask >>= draw_below(3) ? 24 : 8) {
            const double a[] = {choices[0][draw_below(counts[0])], choices[1][draw_below(counts[1])]};
            block = (block & ~mask) | (quantise_pair(plan, rules, a, draw_below(5)) & mask);
        }
        bool reachable = false;
        for (int i = 0; i < admitted[0] * admitted[1] * 5; i++) {
            const double a[] = {choices[0][i / 5 % admitted[0]], choices[1][i / 5 / admitted[0]]};
            reachable |= quantise_pair(plan, rules, a, i % 5) == block;
        }
        specimen_set(self->call.outputs[1], 0, block >> 16);
        specimen_set(self->call.outputs[0], places[0], block >> 8 & 255);
        specimen_set(self->call.outputs[0], places[1], block & 255);
        specimen_outcome outcome;
        assert_int_equal(specimen_judge(self, workspace, *rules, &outcome) == 0, reachable);
        verdicts[reachable]++;
        if (!reachable) {
            element_explanation explanation;
            self->oracle->explain(workspace, &self->call, rules, outcome.found[0].output, outcome.found[0].index,
                                  &explanation);
            assert_false(explanation.admitted);
            assert_int_equal(explanation.wanted, outcome.found[0].wanted);
            assert_int_not_equal(explanation.wanted, explanation.got);
        }
    }
}

static void a_block_passes_only_if_some_choice_gives_it(UNUSED_STATE) {
    int verdicts[2] = {0};
    for (int call = 0; call < 2000; call++) {
        specimen self;
        quant_plan plan;
        draw_call(&self, &plan);
        judging_rules rules = awkward_rules();
        self.oracle->compute(workspace, &self.call);
        if (plan.shape.extents[!plan.blocks_run_down] == 2) {
            check_first_block(&self, &plan, &rules, verdicts);
        }
        specimen_close(&self);
    }
    assert_true(verdicts[0] > 2000 && verdicts[1] > 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(activation_sets_match),
        cmocka_unit_test(a_block_passes_only_if_some_choice_gives_it),
    };
    draw_seed(1);
    workspace = oracle_workspace_create();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    oracle_workspace_destroy(workspace);
    return failed;
}
