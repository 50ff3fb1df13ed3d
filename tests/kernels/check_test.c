/* Invalid calls get the oracle's status and a message that names the argument, and write nothing. */
#include <math.h>
#include <string.h>

#include "tests/kernels/verdict.h"

static const char *const names[TRIAL_OPERATORS][TRIAL_INPUTS + TRIAL_OUTPUTS] = {
    {"x1", "x2", NULL, "y"},
    {"x", "y", NULL, "z"},
    {"grads", "x1", "x2", "y1", "y2"},
    {"self", NULL, NULL, "values", "indices"},
    {"x", "group_index", NULL, "y", "mxscale"},
};

static trial *valid_call(trial_operator op) {
    const trial_shape shape = {2, {4, 8}};
    trial *t = trial_create(op);
    if (op == SWIGLU_MX_QUANT) {
        t->attrs[ACTIVATE_DIM].integer = t->attrs[AXIS].integer = -1;
        t->attrs[SWIGLU_MODE].integer = 1;
        t->attrs[CLAMP_LIMIT].real = 7;
        t->attrs[DST_TYPE].integer = OPFUZZ_FLOAT8_E4M3FN;
        trial_input(t, 0, OPFUZZ_FLOAT16, shape, NULL);
        trial_put(trial_input(t, 1, OPFUZZ_INT64, (trial_shape){1, {2}}, NULL), 0, 3);
        trial_swiglu_outputs(t);
    }
    for (int slot = 0; slot < TRIAL_INPUTS + TRIAL_OUTPUTS && op != SWIGLU_MX_QUANT; slot++) {
        if (names[op][slot] != NULL && slot < TRIAL_INPUTS) {
            trial_input(t, slot, op == XLOG1PY ? OPFUZZ_FLOAT32 : OPFUZZ_INT32, shape, NULL);
        } else if (names[op][slot] != NULL) {
            trial_output(t, slot - TRIAL_INPUTS, t->inputs[0].view.dtype, shape, NULL);
        }
    }
    t->attrs[GRAD_X].integer |= op == MAXIMUM_GRAD;
    assert_int_equal(trial_run(t, OPFUZZ_VARIANT_AUTOMATIC), OPFUZZ_OK);
    return t;
}

/* Takes the trial. */
static void assert_refused(trial *t, opfuzz_status status, const char *name) {
    assert_int_equal(trial_run(t, OPFUZZ_VARIANT_AUTOMATIC), status);
    const char *message = opfuzz_last_error();
    if (strncmp(message, name, strlen(name)) != 0 || message[strlen(name)] != ':') {
        fail_msg("\"%s\" does not name %s", message, name);
    }
    for (int i = 0; i < TRIAL_OUTPUTS; i++) {
        for (size_t byte = 0; byte < t->outputs[i].bytes; byte++) {
            assert_int_equal(t->outputs[i].storage[byte], TRIAL_PREFILL);
        }
    }
    const char *why = NULL;
    if (oracle_of(t)->validate(&t->call, &why) != status) {
        fail_msg("the oracle has another status for \"%s\"", message);
    }
    trial_destroy(t);
}

typedef enum { NO_TENSOR, NO_DATA, RANK_NINE, NEGATIVE_RANK, NEGATIVE_EXTENT, WRONG_DTYPE, NO_DTYPE, FLAWS } flaw;

static void add_flaw(trial *t, int slot, flaw kind) {
    bool input = slot < TRIAL_INPUTS;
    trial_tensor *tensor = input ? &t->inputs[slot] : &t->outputs[slot - TRIAL_INPUTS];
    if (kind == NO_TENSOR) {
        *(input ? &t->call.inputs[slot] : &t->call.outputs[slot - TRIAL_INPUTS]) = NULL;
    } else if (kind == NO_DATA) {
        tensor->view.data = NULL;
    } else if (kind == RANK_NINE) {
        while (tensor->view.rank < 9) {
            tensor->shape[tensor->view.rank++] = 1;
        }
    } else if (kind == NEGATIVE_RANK) {
        tensor->view.rank = -1;
    } else if (kind == NEGATIVE_EXTENT) {
        tensor->shape[0] = -1;
    } else {
        tensor->view.dtype = kind == NO_DTYPE ? 64 + tensor->view.dtype : 5;
    }
}

static void each_flaw_of_each_tensor_is_named(UNUSED_STATE) {
    for (trial_operator op = 0; op < TRIAL_OPERATORS; op++) {
        for (int slot = 0; slot < TRIAL_INPUTS + TRIAL_OUTPUTS; slot++) {
            bool optional = op == SWIGLU_MX_QUANT && slot == 1;
            for (flaw kind = optional ? NO_DATA : NO_TENSOR; kind < FLAWS && names[op][slot] != NULL; kind++) {
                trial *t = valid_call(op);
                add_flaw(t, slot, kind);
                assert_refused(t, kind <= NO_DATA ? OPFUZZ_NULL_ARGUMENT : OPFUZZ_INVALID_ARGUMENT, names[op][slot]);
            }
        }
    }
}

static void a_null_pointer_outranks_other_flaws(UNUSED_STATE) {
    for (trial_operator op = 0; op < TRIAL_OPERATORS; op++) {
        for (flaw null = NO_TENSOR; null <= NO_DATA; null++) {
            trial *t = valid_call(op);
            add_flaw(t, 0, RANK_NINE);
            add_flaw(t, TRIAL_INPUTS, null);
            assert_refused(t, OPFUZZ_NULL_ARGUMENT, names[op][TRIAL_INPUTS]);
        }
    }
}

/* The first input sets the shape, so the others get the blame. */
static void a_tensor_of_another_shape_is_named(UNUSED_STATE) {
    for (trial_operator op = 0; op < TRIAL_OPERATORS; op++) {
        for (int slot = op == SWIGLU_MX_QUANT ? 2 : 1; slot < TRIAL_INPUTS + TRIAL_OUTPUTS; slot++) {
            if (names[op][slot] != NULL) {
                trial *t = valid_call(op);
                (slot < TRIAL_INPUTS ? &t->inputs[slot] : &t->outputs[slot - TRIAL_INPUTS])->shape[0] = 3;
                assert_refused(t, OPFUZZ_INVALID_ARGUMENT, names[op][slot]);
            }
        }
    }
}

static void an_output_of_another_dtype_is_named(UNUSED_STATE) {
    for (trial_operator op = 0; op < SWIGLU_MX_QUANT; op++) {
        trial *t = valid_call(op);
        t->outputs[0].view.dtype = op == XLOG1PY ? OPFUZZ_FLOAT16 : OPFUZZ_FLOAT32;
        assert_refused(t, OPFUZZ_INVALID_ARGUMENT, names[op][TRIAL_INPUTS]);
    }
}

static void a_bad_attribute_is_named(UNUSED_STATE) {
    static const struct {
        trial_operator op;
        int attr;
        attr_value value;
        const char *name;
    } cases[] = {
        {MAXIMUM_GRAD, GRAD_X, {0, 0}, "grad_x"},
        {CUMMIN, DIM, {2, 0}, "dim"},
        {CUMMIN, DIM, {-3, 0}, "dim"},
        {CUMMIN, DIM, {INT64_MIN, 0}, "dim"},
        {SWIGLU_MX_QUANT, ACTIVATE_DIM, {2, 0}, "activate_dim"},
        {SWIGLU_MX_QUANT, ACTIVATE_DIM, {-2, 0}, "swiglu_mode"},
        {SWIGLU_MX_QUANT, AXIS, {-3, 0}, "axis"},
        {SWIGLU_MX_QUANT, AXIS, {INT64_MAX, 0}, "axis"},
        {SWIGLU_MX_QUANT, SWIGLU_MODE, {4, 0}, "swiglu_mode"},
        {SWIGLU_MX_QUANT, CLAMP_LIMIT, {0, 0}, "clamp_limit"},
        {SWIGLU_MX_QUANT, CLAMP_LIMIT, {0, INFINITY}, "clamp_limit"},
        {SWIGLU_MX_QUANT, GLU_ALPHA, {0, NAN}, "glu_alpha"},
        {SWIGLU_MX_QUANT, GLU_BIAS, {0, -INFINITY}, "glu_bias"},
        {SWIGLU_MX_QUANT, GROUP_MODE, {-1, 0}, "group_mode"},
        {SWIGLU_MX_QUANT, GROUP_MODE, {1, 0}, "group_index"}, /* the totals 3, 0 fall */
        {SWIGLU_MX_QUANT, DST_TYPE, {OPFUZZ_FLOAT8_E5M2, 0}, "dst_type"},
        {SWIGLU_MX_QUANT, ROUND_MODE, {OPFUZZ_ROUND_FLOOR, 0}, "round_mode"},
        {SWIGLU_MX_QUANT, SCALE_ALG, {2, 0}, "scale_alg"},
        {SWIGLU_MX_QUANT, MAX_DTYPE_VALUE, {0, -1}, "max_dtype_value"},
        {SWIGLU_MX_QUANT, MAX_DTYPE_VALUE, {0, NAN}, "max_dtype_value"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        trial *t = valid_call(cases[i].op);
        t->attrs[cases[i].attr] = cases[i].value;
        assert_refused(t, OPFUZZ_INVALID_ARGUMENT, cases[i].name);
    }
}

static void bad_groups_are_named(UNUSED_STATE) {
    const int64_t second_counts[] = {-1, 2, INT64_MAX, INT64_MIN};
    for (int i = 0; i < 4; i++) {
        trial *t = valid_call(SWIGLU_MX_QUANT);
        trial_put(&t->inputs[1], 1, second_counts[i]);
        assert_refused(t, OPFUZZ_INVALID_ARGUMENT, "group_index");
    }
    const trial_shape shapes[] = {{0}, {1, {0}}, {1, {257}}, {2, {1, 1}}};
    for (int i = 0; i < 4; i++) {
        trial *t = valid_call(SWIGLU_MX_QUANT);
        trial_input(t, 1, OPFUZZ_INT32, shapes[i], NULL);
        assert_refused(t, OPFUZZ_INVALID_ARGUMENT, "group_index");
    }
}

static void bad_swiglu_geometry_is_named(UNUSED_STATE) {
    const trial_shape shapes[] = {{1, {8}}, {2, {0, 8}}, {2, {4, 7}}, {8, {1, 1, 1, 1, 1, 1, 4, 8}}};
    for (int i = 0; i < 4; i++) {
        trial *t = valid_call(SWIGLU_MX_QUANT);
        trial_input(t, 0, OPFUZZ_FLOAT16, shapes[i], NULL);
        assert_refused(t, OPFUZZ_INVALID_ARGUMENT, "x");
    }
    for (int output = 0; output < 2; output++) {
        trial *t = valid_call(SWIGLU_MX_QUANT);
        t->outputs[output].strides[0]++;
        assert_refused(t, OPFUZZ_INVALID_ARGUMENT, names[SWIGLU_MX_QUANT][TRIAL_INPUTS + output]);
    }
    trial *odd = valid_call(SWIGLU_MX_QUANT);
    odd->attrs[DST_TYPE].integer = OPFUZZ_FLOAT4_E2M1;
    trial_input(odd, 0, OPFUZZ_FLOAT16, (trial_shape){2, {4, 6}}, NULL);
    trial_swiglu_outputs(odd);
    assert_refused(odd, OPFUZZ_INVALID_ARGUMENT, "y");
}

/* Empty tensors are checked like any other, and need no data. */
static void int32_indices_end_at_two_to_the_31(UNUSED_STATE) {
    trial *t = valid_call(CUMMIN);
    for (int64_t length = INT64_C(1) << 31; length <= (INT64_C(1) << 31) + 1; length++) {
        assert_int_equal(trial_run(t, OPFUZZ_VARIANT_AUTOMATIC), OPFUZZ_OK);
        trial_shape shape = {2, {length, 0}};
        trial_input(t, 0, OPFUZZ_INT32, shape, NULL)->view.data = NULL;
        trial_output(t, 0, OPFUZZ_INT32, shape, NULL)->view.data = NULL;
        trial_output(t, 1, OPFUZZ_INT32, shape, NULL)->view.data = NULL;
    }
    assert_refused(t, OPFUZZ_INVALID_ARGUMENT, "indices");
}

static void a_count_past_64_bits_is_refused(UNUSED_STATE) {
    trial *t = valid_call(MAXIMUM_GRAD);
    t->inputs[0].shape[0] = t->inputs[0].shape[1] = INT64_C(1) << 32;
    t->inputs[0].strides[0] = t->inputs[0].strides[1] = 0;
    assert_refused(t, OPFUZZ_INVALID_ARGUMENT, "grads");
}

static void null_attrs_and_layouts_are_refused(UNUSED_STATE) {
    trial *t = valid_call(SWIGLU_MX_QUANT);
    assert_int_equal(opfuzz_swiglu_mx_quant(t->call.inputs[0], NULL, NULL, t->call.outputs[0], t->call.outputs[1]),
                     OPFUZZ_NULL_ARGUMENT);
    assert_string_equal(opfuzz_last_error(), "attrs: it is NULL");
    t->inputs[0].view.strides = NULL;
    assert_int_equal(trial_run(t, OPFUZZ_VARIANT_AUTOMATIC), OPFUZZ_NULL_ARGUMENT);
    assert_string_equal(opfuzz_last_error(), "x: shape or strides is NULL");
    trial_destroy(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flaw_of_each_tensor_is_named),  cmocka_unit_test(a_null_pointer_outranks_other_flaws),
        cmocka_unit_test(a_tensor_of_another_shape_is_named), cmocka_unit_test(an_output_of_another_dtype_is_named),
        cmocka_unit_test(a_bad_attribute_is_named),           cmocka_unit_test(bad_groups_are_named),
        cmocka_unit_test(bad_swiglu_geometry_is_named),       cmocka_unit_test(int32_indices_end_at_two_to_the_31),
        cmocka_unit_test(a_count_past_64_bits_is_refused),    cmocka_unit_test(null_attrs_and_layouts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
