/* Reading a graph, and binding it to a call. */
#include "tests/oracles/formulas.h"
#include "tests/unit.h"

#include <string.h>

static void check_refusal(json_t *json, const char *cause) {
    char message[FORMULA_MESSAGE];
    assert_null(formula_graph_read(json, message));
    if (strstr(message, cause) == NULL) {
        fail_msg("\"%s\" lacks \"%s\"", message, cause);
    }
    json_decref(json);
}

static void a_damaged_step_is_named_with_its_line(UNUSED_STATE) {
    static const char *const rows[][2] = {
        {"{'op': 'gamma', 'args': [0], 'line': 7}", "small.py:7: step 3 (gamma): \"op\" is not a known step"},
        {"{'op': '\\u001b[2J'}", "step 3 (?[2J)"},
        {"{'op': 'add', 'args': [0]}", "\"args\" has 1 entries, and needs 2"},
        {"{'op': 'neg', 'args': [3]}", "an earlier step"},
        {"{'op': 'sum', 'args': [0], 'axis': 1}", "\"axis\" must be an integer from 0 to 0"},
        {"{'op': 'matmul', 'args': [0, 1]}", "fewer than 2 core axes"},
        {"{'op': 'iota', 'count': 'm'}", "no input has the extent \"m\""},
        {"{'op': 'constant', 'values': [1, 2], 'shape': [3]}", "whose product is the number of values"},
        {"{'op': 'slice', 'args': [0], 'axis': 0, 'start': 0, 'count': 1, 'step': 0}", "must not be 0"},
        {"{'op': 'astype', 'args': [0], 'dtype': 'complex64'}", "no dtype \"complex64\""},
        {"{'op': 'rounded', 'args': [0], 'dtype': 'float16', 'round_mode': 'floor'}", "a float8 or float4 type"},
        {"{'op': 'mx_codes', 'args': [0], 'axis': 0, 'dtype': 'float8_e5m2', 'round_mode': 'rint'}",
         "each be a result"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        check_refusal(formulas_of_steps(rows[i][0]), rows[i][1]);
    }
}

static void a_damaged_member_is_named(UNUSED_STATE) {
    static const char *const rows[][3] = {
        {"version", "2", "has version 2"},
        {"name", "'../x'", "ASCII letters"},
        {"outputs", "['a']", "used twice"},
        {"errors", "{'abs': {'ulp': 1}}", "no such function"},
        {"errors", "{'erf': {'ulp': -1}}", "0 or more"},
        {"parameters", "[{'name': 'e', 'kind': 'real', 'range': [1, 0]}]", "parameter e: \"range\" must run from low"},
        {"parameters", "[{'name': 'm', 'kind': 'choice', 'choices': [1, true]}]", "all bools, all integers"},
        {"variants", "[]", "\"variants\" has 0 entries, and needs 1"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        json_t *json = formulas_of_steps("{'op': 'neg', 'args': [0]}");
        json_object_set_new(json, rows[i][0], formulas_parse(rows[i][1]));
        check_refusal(json, rows[i][2]);
    }
}

static json_t *variant_of(json_t *graph) {
    return json_array_get(json_object_get(graph, "variants"), 0);
}

/* Each step takes the one before it twice, so a walk that shares nothing would never end. */
static json_t *make_chain(int length) {
    json_t *json = formulas_of_steps("{'op': 'neg', 'args': [0]}");
    for (int i = 4; i < length; i++) {
        json_array_append_new(json_object_get(variant_of(json), "steps"),
                              json_pack("{ss s[ii]}", "op", i % 100 < 90 ? "mul" : "maximum", "args", i - 1, i - 1));
    }
    json_object_set_new(variant_of(json), "results", json_pack("[i]", length - 1));
    return json;
}

static void a_graph_may_reach_its_limits_and_not_pass_them(UNUSED_STATE) {
    check_refusal(make_chain(FORMULA_MAX_STEPS + 1), "may have 1 to 4096");
    json_t *extent = json_string("n");
    for (int depth = 0; depth <= FORMULA_MAX_EXTENT_DEPTH; depth++) {
        extent = json_pack("[soi]", "+", extent, 1);
    }
    json_t *json = formulas_of_steps("{'op': 'iota'}");
    json_object_set_new(json_array_get(json_object_get(variant_of(json), "steps"), 3), "count", extent);
    check_refusal(json, "nested 32 deep");

    specimen self;
    specimen_outcome outcome;
    oracle_workspace *workspace = oracle_workspace_create();
    specimen_open_formula(&self, formulas_read(make_chain(FORMULA_MAX_STEPS)), OPFUZZ_FLOAT32, SHAPE(1),
                          (int64_t[]){2});
    formulas_set(self.call.inputs[0], 0, 1);
    assert_int_equal(specimen_judge(&self, workspace, (judging_rules){0}, &outcome), 1);
    assert_int_equal(outcome.found[0].wanted, 0x3f800000);
    formulas_close(&self);
    oracle_workspace_destroy(workspace);
}

/* Replaces one value somewhere in the JSON. */
static void damage(json_t *json) {
    static const char *const values[] = {"0",
                                         "1",
                                         "2",
                                         "-1",
                                         "9223372036854775807",
                                         "-9223372036854775808",
                                         "1e308",
                                         "null",
                                         "true",
                                         "'n'",
                                         "'sum'",
                                         "'cumsum'",
                                         "'pow'",
                                         "'mx_codes'",
                                         "'reshape'",
                                         "[]",
                                         "[0]",
                                         "[1, 0]",
                                         "{}",
                                         "['//', 'n', 0]",
                                         "['*', 2147483647, 'n']"};
    void *member = json_object_iter(json);
    size_t place = draw_below((int)(json_array_size(json) + json_object_size(json)));
    for (size_t i = 0; member != NULL && i < place; i++) {
        member = json_object_iter_next(json, member);
    }
    json_t *child = member != NULL ? json_object_iter_value(member) : json_array_get(json, place);
    if (json_array_size(child) + json_object_size(child) > 0 && draw_below(12) > 0) {
        damage(child);
        return;
    }
    json_t *value = formulas_parse(values[draw_below(sizeof values / sizeof *values)]);
    if (member != NULL) {
        json_object_iter_set_new(json, member, value);
    } else {
        json_array_set_new(json, place, value);
    }
}

static bool judge_if_small(const formula_graph *graph, oracle_workspace *workspace) {
    const int64_t extents[FORMULA_MAX_NAMES] = {3, 2, 4, 2, 1, 1};
    for (int i = 0; i < graph->input_count; i++) {
        oracle_shape shape;
        if (!formula_input_shape(graph, i, extents, &SHAPE(2), -1, &shape) ||
            (uint64_t)oracle_product(shape.extents, shape.rank) > 1000) {
            return false;
        }
    }
    specimen self;
    specimen_outcome outcome;
    specimen_open_formula(&self, graph, OPFUZZ_FLOAT16, SHAPE(2), extents);
    bool binds = self.call.outputs[0] != NULL;
    if (binds) {
        formula_oracle.compute(workspace, &self.call);
        assert_int_equal(specimen_judge(&self, workspace, (judging_rules){0}, &outcome), 0);
    }
    specimen_close(&self);
    return binds;
}

static void random_damage_is_refused_or_judged(UNUSED_STATE) {
    static const char *const names[] = {"attention", "rope", "var", "layer_norm", "mx_quantize"};
    oracle_workspace *workspace = oracle_workspace_create();
    int judged = 0;
    int refused = 0;
    for (int i = 0; i < 1500; i++) {
        char message[FORMULA_MESSAGE] = "";
        json_t *json = formulas_of_catalogue(names[i % 5]);
        damage(i % 4 == 0 ? json : json_object_get(variant_of(json), "steps"));
        formula_graph *graph = formula_graph_read(json, message);
        json_decref(json);
        refused += graph == NULL && message[0] != '\0';
        judged += graph != NULL && judge_if_small(graph, workspace);
        formula_graph_destroy(graph);
    }
    assert_true(refused > 500 && judged > 200);
    oracle_workspace_destroy(workspace);
}

static void check_invalid(const specimen *self, opfuzz_status status, const char *cause) {
    const char *why = "";
    assert_int_equal(formula_oracle.validate(&self->call, &why), status);
    assert_non_null(strstr(why, cause));
}

static void a_call_must_fit_the_declarations(UNUSED_STATE) {
    specimen self;
    specimen_open_formula(&self, formulas_read(formulas_of_catalogue("matmul")), OPFUZZ_FLOAT16, SHAPE(5),
                          (int64_t[]){2, 300, 7});
    assert_true(oracle_has_shape(self.call.outputs[0], &SHAPE(5, 2, 7)));
    formula_binding binding;
    assert_int_equal(formula_bind(&binding, &self.call, &(const char *){NULL}), OPFUZZ_OK);
    assert_int_equal(binding.cost, 5 * (2 * 300 * 7 + 2 * 300 + 300 * 7));
    formula_binding_release(&binding);
    check_invalid(&self, OPFUZZ_OK, "");
    specimen_output(&self, 0, OPFUZZ_FLOAT32, SHAPE(5, 2, 7));
    check_invalid(&self, OPFUZZ_INVALID_ARGUMENT, "dtype that the formula gives");
    specimen_input(&self, 1, OPFUZZ_FLOAT16, SHAPE(5, 299, 7));
    check_invalid(&self, OPFUZZ_INVALID_ARGUMENT, "named extent differs");
    specimen_input(&self, 1, OPFUZZ_FLOAT16, SHAPE(1, 300, 7));
    check_invalid(&self, OPFUZZ_INVALID_ARGUMENT, "batch axes differ");
    specimen_input(&self, 1, OPFUZZ_BFLOAT16, SHAPE(5, 300, 7));
    check_invalid(&self, OPFUZZ_INVALID_ARGUMENT, "share one dtype");
    formulas_close(&self);
}

static void a_small_call_with_a_vast_step_is_declined(UNUSED_STATE) {
    specimen self;
    json_t *json = formulas_of_steps("{'op': 'iota', 'count': 1099511627776}, {'op': 'sum', 'args': [3], 'axis': 0}");
    specimen_open_formula(&self, formulas_read(json), OPFUZZ_FLOAT32, SHAPE(1), (int64_t[]){1});
    specimen_output(&self, 0, OPFUZZ_FLOAT32, SHAPE(1));
    check_invalid(&self, OPFUZZ_UNSUPPORTED, "too long to judge");
    formulas_close(&self);
}

int main(void) {
    draw_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_damaged_step_is_named_with_its_line),
        cmocka_unit_test(a_damaged_member_is_named),
        cmocka_unit_test(a_graph_may_reach_its_limits_and_not_pass_them),
        cmocka_unit_test(random_damage_is_refused_or_judged),
        cmocka_unit_test(a_call_must_fit_the_declarations),
        cmocka_unit_test(a_small_call_with_a_vast_step_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
