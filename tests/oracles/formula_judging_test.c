/* Whole calls of formulas: tallies, layouts, long axes, blocks, and the probe's mistakes. */
#include "oracles/core/elementary.h"
#include "oracles/core/traversal.h"
#include "oracles/formula/derivation.h"
#include "oracles/formula/numbers.h"
#include "oracles/formula/plain_functions.h"
#include "oracles/formula/probe.h"
#include "tests/oracles/formulas.h"
#include "tests/unit.h"

static oracle_workspace *workspace;
static specimen self;
static specimen_outcome outcome;

static void open_named(const char *name, opfuzz_dtype dtype, oracle_shape batch, const int64_t *extents) {
    specimen_open_formula(&self, formulas_read(formulas_of_catalogue(name)), dtype, batch, extents);
}

static int64_t judge(void) {
    return specimen_judge(&self, workspace, (judging_rules){0}, &outcome);
}

static void open_elements_are_counted_apart(UNUSED_STATE) {
    open_named("softmax", OPFUZZ_FLOAT32, SHAPE(3), (int64_t[]){4});
    formulas_set(self.call.inputs[0], 5, INFINITY);
    for (int i = 0; i < 12; i++) {
        formulas_set(self.call.outputs[0], i, i / 4 == 1 ? -7 : 0.25);
    }
    assert_int_equal(judge(), 0);
    assert_int_equal(outcome.tally.open, 4);
    assert_int_equal(outcome.tally.judged, 8);
    assert_int_equal(outcome.tally.widths[3], 8); /* 37u each way is 37 ulp at 1/4 */
    assert_int_equal(outcome.tally.audited, 1);
    formulas_close(&self);

    open_named("rope", OPFUZZ_FLOAT16, SHAPE(1), (int64_t[]){1, 2});
    formulas_set(self.call.inputs[1], 0, 1.5); /* outside the range of a cosine */
    assert_int_equal(judge(), 0);
    assert_int_equal(outcome.tally.open, 2);
    formulas_close(&self);
}

static void an_axis_attribute_places_the_core(UNUSED_STATE) {
    open_named("cumsum", OPFUZZ_FLOAT32, SHAPE(2, 3), (int64_t[]){4});
    self.attrs[0].integer = -2;
    opfuzz_tensor *x = specimen_input(&self, 0, OPFUZZ_FLOAT32, SHAPE(2, 3, 4));
    x->strides = (int64_t[]){1, 2, 6};
    for (int i = 0; i < 24; i++) {
        int row = i / 4 % 3;
        formulas_set(x, i, i);
        formulas_set(self.call.outputs[0], i, (row + 1) * (i - 2 * row) + (i == 18));
    }
    assert_int_equal(judge(), 1);
    assert_int_equal(outcome.found[0].index, 18);
    element_explanation explanation;
    formula_oracle.explain(workspace, &self.call, &(judging_rules){0}, 0, 18, &explanation);
    assert_false(explanation.admitted);
    assert_string_equal(explanation.exact, "32");
    assert_int_equal(explanation.source_total, 2);
    assert_int_equal(explanation.sources[0].index, 18);
    formulas_close(&self);
}

static void batch_axes_may_broadcast(UNUSED_STATE) {
    json_t *json = formulas_of_steps("{'op': 'sub', 'args': [0, 1]}");
    json_object_set_new(json, "broadcast", json_true());
    specimen_open_formula(&self, formulas_read(json), OPFUZZ_FLOAT32, SHAPE(2, 1), (int64_t[]){1});
    specimen_input(&self, 1, OPFUZZ_FLOAT32, SHAPE(3, 1));
    assert_true(specimen_infer_outputs(&self) && oracle_has_shape(self.call.outputs[0], &SHAPE(2, 3, 1)));
    formulas_set(self.call.inputs[0], 1, 10);
    formulas_set(self.call.inputs[1], 2, 1);
    for (int i = 0; i < 6; i++) {
        formulas_set(self.call.outputs[0], i, 10 * (i >= 3) - (i % 3 == 2));
    }
    assert_int_equal(judge(), 0);
    assert_int_equal(outcome.tally.judged, 6);
    formulas_close(&self);
}

static void one_lost_term_shows_on_a_long_axis(UNUSED_STATE) {
    const int64_t length = (1 << 22) + 3;
    open_named("sum", OPFUZZ_FLOAT32, SHAPE(1), &length);
    for (int64_t i = length - 1; i >= 0; i -= 99991) {
        formulas_set(self.call.inputs[0], i, 0.5);
    }
    formulas_set(self.call.outputs[0], 0, 21);
    assert_int_equal(judge(), 0);
    formulas_set(self.call.outputs[0], 0, 20.5);
    assert_int_equal(judge(), 1);
    formulas_close(&self);
}

static void repeated_cells_are_counted_and_a_different_one_is_seen(UNUSED_STATE) {
    open_named("rms_norm", OPFUZZ_FLOAT16, SHAPE(20000), (int64_t[]){8});
    assert_int_equal(judge(), 0);
    assert_int_equal(outcome.tally.judged, 160000);
    formulas_set(self.call.outputs[0], 100001, 1);
    assert_int_equal(judge(), 1);
    assert_int_equal(outcome.found[0].index, 100001);
    formulas_close(&self);
}

static void a_quantised_block_needs_its_scale_and_codes(UNUSED_STATE) {
    open_named("mx_quantize", OPFUZZ_FLOAT32, SHAPE(1), (int64_t[]){33});
    assert_true(oracle_has_shape(self.call.outputs[1], &SHAPE(1, 2, 2)));
    formulas_set(self.call.inputs[0], 33, -3);   /* -384 times 2^-7 */
    formulas_set(self.call.inputs[0], 34, 0.25); /* 32 times 2^-7 */
    specimen_set(self.call.outputs[0], 33, 0xfc);
    specimen_set(self.call.outputs[0], 34, 0x60);
    specimen_set(self.call.outputs[1], 1, 120);
    assert_int_equal(judge(), 0);
    assert_int_equal(outcome.tally.judged, 70);
    specimen_set(self.call.outputs[0], 34, 0x61);
    specimen_set(self.call.outputs[1], 3, 1);
    assert_int_equal(judge(), 2);
    assert_true(outcome.found[0].index == 34 && outcome.found[0].wanted == 0x60 && outcome.found[1].output == 1);
    element_explanation explanation;
    formula_oracle.explain(workspace, &self.call, &(judging_rules){0}, 0, 34, &explanation);
    assert_true(!explanation.admitted && explanation.block.scale_index == 1 && explanation.ranges[0].high == 0x60);
    formula_oracle.compute(workspace, &self.call);
    assert_int_equal(judge(), 0);
    formulas_close(&self);
}

static double probed(probe_setting setting) {
    formula_probe *probe = formula_probe_create(&self.call, &setting);
    double value = number_decode(self.call.outputs[0]->dtype, formula_probe_output(probe, 0, 0));
    formula_probe_destroy(probe);
    return value;
}

static void the_probe_makes_each_mistake(UNUSED_STATE) {
    const char *steps =
        "{'op': 'mul', 'args': [0, 0]}, {'op': 'maximum', 'args': [3, 1]}, {'op': 'sum', 'args': [4], 'axis': 0}";
    specimen_open_formula(&self, formulas_read(formulas_of_steps(steps)), OPFUZZ_FLOAT32, SHAPE(1), (int64_t[]){3});
    for (int i = 0; i < 3; i++) {
        formulas_set(self.call.inputs[0], i, (double[]){17, 300, 1}[i]);
    }
    assert_true(probed((probe_setting){0}) == 90290);
    assert_true(probed((probe_setting){true, PROBE_ROUNDED_STEP, 3, OPFUZZ_BFLOAT16, 0}) == 288 + 90112 + 1);
    assert_true(probed((probe_setting){true, PROBE_ROUNDED_ACCUMULATOR, 5, OPFUZZ_BFLOAT16, 0}) == 90112);
    assert_true(probed((probe_setting){true, PROBE_LOST_TAIL, 5, 0, 2}) == 289);
    assert_true(probed((probe_setting){true, PROBE_OVERFLOW, 3, OPFUZZ_FLOAT16, 0}) == INFINITY);
    step_interval intervals[6];
    formula_derive(workspace, &self.call, &(judging_rules){0}, 0, 0, intervals);
    assert_true(intervals[3].feeds && intervals[3].index == 1 && intervals[3].exact == 90000 && !intervals[2].feeds);
    formulas_set(self.call.inputs[0], 1, NAN);
    assert_true(isnan(probed((probe_setting){0})) && probed((probe_setting){true, PROBE_DROPPED_NAN, -1, 0, 0}) == 290);
    formulas_close(&self);
}

static void errors_are_measured_on_request(UNUSED_STATE) {
    open_named("sqrt", OPFUZZ_FLOAT32, SHAPE(40), (int64_t[]){0});
    for (int i = 0; i < 40; i++) {
        formulas_set(self.call.inputs[0], i, i == 0 ? -1 : 9);
        formulas_set(self.call.outputs[0], i, i == 0 ? NAN : i < 4 ? 3 + i * 0x1p-22 : 3);
    }
    assert_int_equal(specimen_judge(&self, workspace, (judging_rules){.measures_errors = true}, &outcome), 0);
    assert_int_equal(outcome.tally.misrounded, 3);
    assert_true(outcome.tally.worst_ulps == 3);
    formulas_close(&self);
}

static void the_vectorised_functions_agree_with_the_c_library(UNUSED_STATE) {
    static const double specials[] = {0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 0x1p-1070, 709.7, 710, -746, 0x1p1023};
    for (int turn = 0; turn < 200 * MATH_POW; turn++) {
        math_function function = (math_function)(turn % MATH_POW);
        double arguments[PIECE];
        double values[PIECE];
        for (int i = 0; i < PIECE; i++) {
            arguments[i] = values[i] =
                i < 12 ? specials[i] : ldexp(draw_between(-1, 1), i % 2 ? draw_below(12) : draw_below(400) - 200);
        }
        plain_function_all(function, PIECE, values);
        for (int i = 0; i < PIECE; i++) {
            double wanted = plain_function(function, arguments[i]);
            bool near = values[i] == wanted || fabs(values[i] - wanted) <= fabs(wanted) * SCREEN_ERROR / 8 + 0x1p-1022;
            assert_true(isnan(wanted) ? isnan(values[i]) : near && same_sign(wanted, values[i]));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_elements_are_counted_apart),
        cmocka_unit_test(an_axis_attribute_places_the_core),
        cmocka_unit_test(batch_axes_may_broadcast),
        cmocka_unit_test(one_lost_term_shows_on_a_long_axis),
        cmocka_unit_test(repeated_cells_are_counted_and_a_different_one_is_seen),
        cmocka_unit_test(a_quantised_block_needs_its_scale_and_codes),
        cmocka_unit_test(the_probe_makes_each_mistake),
        cmocka_unit_test(errors_are_measured_on_request),
        cmocka_unit_test(the_vectorised_functions_agree_with_the_c_library),
    };
    draw_seed(1);
    workspace = oracle_workspace_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    oracle_workspace_destroy(workspace);
    return failures;
}
