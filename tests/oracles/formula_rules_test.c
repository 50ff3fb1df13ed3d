/* Each row of docs/formula-rules.md, on values whose sets can be worked out by hand. */
#include "oracles/formula/derivation.h"
#include "oracles/formula/numbers.h"
#include "tests/oracles/formulas.h"
#include "tests/unit.h"

#define U UNIT_ROUNDOFF
#define OP(name, ...) "{'op': '" name "', 'args': [" #__VA_ARGS__ "]}"
#define ALONG(name, arg) "{'op': '" name "', 'args': [" #arg "], 'axis': 0}"
#define CAST(name, arg, dtype) "{'op': '" name "', 'args': [" #arg "], 'dtype': '" dtype "'}"
#define CONSTANT(value) "{'op': 'constant', 'value': " #value "}"

enum { TERMS = 4 };

typedef struct {
    const char *steps;
    double a[TERMS]; /* b and c have one value throughout */
    double b;
    double c;
    judging_rules rules;
    opfuzz_dtype dtype;
} small_case;

static oracle_workspace *workspace;

static void open_case(specimen *self, const small_case *given) {
    specimen_open_formula(self, formulas_read(formulas_of_steps(given->steps)), given->dtype, SHAPE(1),
                          (int64_t[]){TERMS});
    for (int i = 0; i < TERMS; i++) {
        formulas_set(self->call.inputs[0], i, given->a[i]);
        formulas_set(self->call.inputs[1], i, given->b);
        formulas_set(self->call.inputs[2], i, given->c);
    }
}

/* Of the last step's first element. */
static step_interval interval_of_case(small_case given) {
    specimen self;
    step_interval steps[16];
    open_case(&self, &given);
    formula_derive(workspace, &self.call, &given.rules, 0, 0, steps);
    step_interval last = steps[((const formula_graph *)self.call.context)->variants[0].step_count - 1];
    formulas_close(&self);
    return last;
}
#define INTERVAL(...) interval_of_case((small_case){.steps = __VA_ARGS__})

/* Whether the first element may hold a value. The screen and MPFR must agree. */
static bool case_admits(double value, small_case given) {
    specimen self;
    specimen_outcome outcome;
    open_case(&self, &given);
    formula_oracle.compute(workspace, &self.call);
    formulas_set(self.call.outputs[0], 0, value);
    int64_t wrong = specimen_judge(&self, workspace, given.rules, &outcome);
    given.rules.no_screen = true;
    assert_int_equal(specimen_judge(&self, workspace, given.rules, &outcome), wrong);
    formulas_close(&self);
    return wrong == 0;
}
#define ADMITS(value, ...) case_admits(value, (small_case){.steps = __VA_ARGS__})

static bool has_ends(step_interval found, double low, double high) {
    double slack = isfinite(high - low) ? (high - low) * 1e-5 : 0;
    return !found.open && (found.low == low || fabs(found.low - low) <= slack) &&
           (found.high == high || fabs(found.high - high) <= slack);
}

static bool loses(step_interval found, double value, double loss) {
    return has_ends(found, value - loss, value + loss) && !found.nan;
}

static bool is_only_nan(step_interval found) {
    return found.nan && found.low > found.high;
}

static void each_step_loses_what_the_table_says(UNUSED_STATE) {
    assert_true(loses(INTERVAL(OP("add", 0, 1), .a = {1}, .b = 2), 3, 0));
    assert_true(loses(INTERVAL(OP("sub", 0, 1), .a = {1}, .b = 0x1p-30), 1 - 0x1p-30, U));
    assert_true(loses(INTERVAL(OP("mul", 0, 1) "," OP("mul", 3, 2), .a = {3}, .b = 5, .c = 7), 105, 0));
    assert_true(loses(INTERVAL(OP("mul", 0, 1) "," OP("mul", 3, 2), .a = {4097}, .b = 4097, .c = 1), 4097.0 * 4097,
                      2 * U * 4097 * 4097));
    assert_true(loses(INTERVAL(OP("mul", 0, 1) "," OP("div", 3, 2), .a = {3}, .b = 4, .c = 2), 6, 6 * 6 * U));
    assert_true(loses(INTERVAL(CONSTANT(4) "," OP("pow", 0, 3), .a = {101}), 104060401, 104060401 * 3 * U));
    assert_true(loses(INTERVAL(ALONG("sum", 0), .a = {0.5, 0, -2, 3}), 1.5, 2 * U * 5.5));
    assert_true(loses(INTERVAL(ALONG("sum", 0), .a = {0x1p23, 1, -2, 3}), 0x1p23 + 2, 0));
    assert_true(loses(INTERVAL(ALONG("mean", 0), .a = {1, 2, 2, 3}), 2, (3 * 2 + 5 * 2 + 4 * 2 * 2) * U));
    assert_true(loses(INTERVAL(OP("sqrt", 0), .a = {9}), 3, 3 * 8 * U));
    assert_true(loses(INTERVAL(OP("exp", 0), .a = {10}), exp(10), exp(10) * (8 + 20) * U));
    assert_true(has_ends(INTERVAL(CONSTANT(0.1)), 0.1, 0.1F));
}

static void an_output_after_a_function_loses_more(UNUSED_STATE) {
    assert_true(ADMITS(1 + 24 * U, OP("sqrt", 0), .a = {1}));
    assert_false(ADMITS(1 + 26 * U, OP("sqrt", 0), .a = {1}));
    assert_false(ADMITS(1 + 2 * U, OP("add", 0, 1), .a = {1}));
}

static void the_range_holds_for_every_order(UNUSED_STATE) {
    const char *product = OP("mul", 0, 1) "," OP("mul", 3, 2);
    assert_true(has_ends(INTERVAL(product, .a = {0x1p-70}, .b = 0x1p60, .c = 0x1p-70), 0, 0x1p-80 + 0x1p-88));
    assert_true(has_ends(INTERVAL(product, .a = {0x1p70}, .b = 0x1p-60, .c = -0x1p70), -INFINITY, -0x1p80));
    assert_true(INTERVAL(product, .a = {0x1p70}, .b = 0, .c = 0x1p70).open);
    assert_true(has_ends(INTERVAL(OP("mul", 0, 0), .a = {0x1p-100}), 0, 0x1p-149));
    assert_true(has_ends(INTERVAL(OP("exp", 0), .a = {-88}), 0, exp(-88) * (1 + 184 * U) + 0x1p-149));
    step_interval sum = INTERVAL(ALONG("sum", 0), .a = {3e38, -3e38, 3e38});
    assert_true(sum.nan && sum.high == INFINITY && sum.low > 2e38);
}

static void special_values_follow_ieee(UNUSED_STATE) {
    assert_true(is_only_nan(INTERVAL(OP("log", 0), .a = {-1})));
    assert_true(is_only_nan(INTERVAL(ALONG("max", 0), .a = {1, NAN, INFINITY})));
    assert_true(is_only_nan(INTERVAL(OP("sub", 0, 0) "," OP("mul", 3, 1), .a = {INFINITY}, .b = NAN)));
    assert_true(loses(INTERVAL(OP("div", 1, 0), .a = {-0.0}, .b = 1), -INFINITY, 0));
    assert_true(loses(INTERVAL(ALONG("sum", 0), .a = {1, INFINITY}), INFINITY, 0));
    assert_true(loses(INTERVAL(OP("where", 2, 0, 1), .a = {NAN}, .b = 5), 5, 0));
    assert_true(loses(INTERVAL(ALONG("argmax", 0), .a = {1, 3, 3, 2}), 1, 0));
    assert_true(loses(INTERVAL(ALONG("argmin", 0), .a = {1, -3, NAN, NAN}), 2, 0));
    assert_true(INTERVAL(OP("div", 0, 1)).open && INTERVAL(OP("mul", 0, 1), .b = INFINITY).open);
    assert_true(ADMITS(-0.0, OP("sub", 0, 1), .a = {1}, .b = 1));
    assert_false(ADMITS(-0.0, OP("sub", 0, 1), .a = {1}, .b = 1, .rules.level = ACCURACY_EXACT));
}

static void casts_and_alternatives_give_hulls(UNUSED_STATE) {
    assert_true(has_ends(INTERVAL(CAST("astype", 0, "bfloat16"), .a = {1 + 0x1p-9}), 1, 1 + 0x1p-9));
    assert_true(has_ends(INTERVAL(CAST("rounded", 0, "bfloat16"), .a = {1 + 0x1p-9}), 1, 1));
    assert_true(has_ends(INTERVAL(OP("either", 0, 1, 2), .a = {2}, .b = 1, .c = 4), 1, 4));
    assert_true(has_ends(INTERVAL(OP("sqrt", 0) "," OP("lt", 3, 1), .a = {9}, .b = 3), 0, 1));
    assert_true(ADMITS(-2, CAST("astype", 0, "int8"), .a = {-2.9}) && ADMITS(7, CAST("astype", 0, "int8"), .a = {200}));
    assert_false(ADMITS(-3, CAST("astype", 0, "int8"), .a = {-2.9}));
    assert_true(ADMITS(NAN, CAST("astype", 0, "float8_e4m3fn"), .a = {500}) &&
                ADMITS(448, CAST("astype", 0, "float8_e4m3fn"), .a = {500}));
    const char *down = "{'op': 'rounded', 'args': [0], 'dtype': 'float8_e4m3fn', 'round_mode': 'floor'}";
    assert_true(ADMITS(1, down, .a = {1.12}) && ADMITS(448, down, .a = {500}));
    assert_false(ADMITS(1.125, down, .a = {1.12}) || ADMITS(NAN, down, .a = {500}));
}

static void levels_and_allowances_move_the_edge(UNUSED_STATE) {
    const char *root = OP("sqrt", 0);
    assert_true(ADMITS(sqrtf(2), root, .a = {2}, .rules.level = ACCURACY_EXACT));
    assert_false(ADMITS(nextafterf(sqrtf(2), 2), root, .a = {2}, .rules.level = ACCURACY_EXACT));
    assert_true(ADMITS(3 + 200 * U, root, .a = {9}, .rules = {ACCURACY_ULP, .ulps = 50}));
    assert_false(ADMITS(3 + 204 * U, root, .a = {9}, .rules = {ACCURACY_ULP, .ulps = 50}));
    assert_true(ADMITS(3.009, root, .a = {9}, .rules.absolute = 0.01));
    assert_false(ADMITS(3.011, root, .a = {9}, .rules.absolute = 0.01));
    assert_true(loses(INTERVAL(root, .a = {9}, .rules.functions[MATH_SQRT].ulps = 16), 3, 3 * 32 * U));
    assert_true(loses(INTERVAL(root, .a = {9}, .rules.functions[MATH_SQRT].absolute = 0.25), 3, 0.25 + 24 * U));
    assert_true(loses(INTERVAL(root, .a = {9}, .rules.functions[MATH_TANH].ulps = 16), 3, 3 * 8 * U));

    const char *back = OP("add", 0, 1) "," OP("sub", 3, 1);
    assert_true(ADMITS(0, back, .a = {1}, .b = 4096, .dtype = OPFUZZ_FLOAT16, .rules.level = ACCURACY_STORAGE));
    assert_false(ADMITS(0, back, .a = {1}, .b = 4096, .dtype = OPFUZZ_FLOAT16));
    assert_true(ADMITS(0, OP("mul", 0, 1), .a = {0x1p-130}, .b = 0x1p100, .rules.flush_subnormals = true));
    assert_false(ADMITS(0, OP("mul", 0, 1), .a = {0x1p-130}, .b = 0x1p100));
}

/* sigmoid(1) + sigmoid(-1) is exactly 1, and no precision proves it. */
static void an_undecided_end_is_rounded_outward(UNUSED_STATE) {
    const char *steps = OP("sigmoid", 0) "," OP("sigmoid", 1) "," OP("add", 3, 4) "," OP("floor", 5);
    assert_true(has_ends(INTERVAL(steps, .a = {1}, .b = -1, .rules.level = ACCURACY_EXACT), 0, 1));
    steps = OP("add", 0, 1) "," OP("log", 3);
    assert_true(ADMITS(0x1p-100, steps, .a = {0x1p-100}, .b = 1, .rules.level = ACCURACY_EXACT));
    assert_false(ADMITS(0, steps, .a = {0x1p-100}, .b = 1, .rules.level = ACCURACY_EXACT));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_loses_what_the_table_says), cmocka_unit_test(an_output_after_a_function_loses_more),
        cmocka_unit_test(the_range_holds_for_every_order),     cmocka_unit_test(special_values_follow_ieee),
        cmocka_unit_test(casts_and_alternatives_give_hulls),   cmocka_unit_test(levels_and_allowances_move_the_edge),
        cmocka_unit_test(an_undecided_end_is_rounded_outward),
    };
    workspace = oracle_workspace_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    oracle_workspace_destroy(workspace);
    return failures;
}
