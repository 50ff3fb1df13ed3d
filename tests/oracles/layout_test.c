/* Validity, indexing, and shapes that span many pieces and tiles. */
#include "benchmarks/oracle/specimen.h"
#include "oracles/core/ieee.h"
#include "oracles/core/traversal.h"
#include "tests/unit.h"

static oracle_workspace *workspace;

static opfuzz_status status_of(const specimen *self) {
    const char *why = NULL;
    opfuzz_status status = self->oracle->validate(&self->call, &why);
    assert_int_equal(why != NULL, status != OPFUZZ_OK);
    return status;
}

static void malformed_tensors_get_their_status(UNUSED_STATE) {
    static const int64_t ones[12] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    static float data;
    const struct {
        opfuzz_tensor tensor;
        opfuzz_status status;
    } cases[] = {
        {{&data, OPFUZZ_FLOAT32, 8, ones, ones}, OPFUZZ_OK},
        {{&data, OPFUZZ_FLOAT32, 12, ones, ones}, OPFUZZ_INVALID_ARGUMENT},
        {{&data, OPFUZZ_FLOAT32, -1, ones, ones}, OPFUZZ_INVALID_ARGUMENT},
        {{&data, OPFUZZ_FLOAT32, 2, (int64_t[]){0, -1}, ones}, OPFUZZ_INVALID_ARGUMENT},
        {{&data, OPFUZZ_FLOAT32, 2, (int64_t[]){1LL << 32, 1LL << 32}, ones}, OPFUZZ_INVALID_ARGUMENT},
        {{&data, 99, 1, ones, ones}, OPFUZZ_INVALID_ARGUMENT},
        {{NULL, OPFUZZ_FLOAT32, 0, NULL, NULL}, OPFUZZ_NULL_ARGUMENT},
        {{NULL, OPFUZZ_FLOAT32, 12, ones, ones}, OPFUZZ_NULL_ARGUMENT},
        {{NULL, OPFUZZ_FLOAT32, 2, (int64_t[]){3, 0}, ones}, OPFUZZ_OK},
    };
    const oracle *const oracles[] = {&add_example_oracle, &xlog1py_oracle, &maximum_grad_oracle};
    for (size_t i = 0; i < 3 * sizeof cases / sizeof *cases; i++) {
        const opfuzz_tensor *tensor = &cases[i / 3].tensor;
        specimen self;
        specimen_open(&self, oracles[i % 3]);
        self.attrs[0].integer = 1;
        self.call = (op_call){.inputs = {tensor, tensor, tensor}, .outputs = {tensor, tensor}, .attrs = self.attrs};
        assert_int_equal(status_of(&self), cases[i / 3].status);
        self.call.outputs[0] = NULL;
        assert_int_equal(status_of(&self), OPFUZZ_NULL_ARGUMENT);
    }
}

static void open_grouped(specimen *self, int64_t rows, int64_t columns, const int64_t counts[3]) {
    opfuzz_swiglu_mx_quant_attrs attrs = specimen_quant_defaults();
    attrs.axis = -2;
    specimen_open_quant(self, OPFUZZ_BFLOAT16, &attrs, rows, columns);
    specimen_output(self, 1, OPFUZZ_FLOAT8_E8M0, SHAPE(rows / 64 + 3, columns, 2));
    memcpy(specimen_input(self, 1, OPFUZZ_INT64, SHAPE(3))->data, counts, 3 * sizeof *counts);
}

static void groups_are_read_and_bounded(UNUSED_STATE) {
    const int64_t refused[][3] = {{1, INT64_MAX, INT64_MAX}, {5, -1, 0}, {100, 100, 1}};
    specimen self;
    for (int i = 0; i < 3; i++) {
        open_grouped(&self, 200, 4, refused[i]);
        assert_int_equal(status_of(&self), OPFUZZ_INVALID_ARGUMENT);
        specimen_close(&self);
    }
    open_grouped(&self, 200, 4, (int64_t[]){65, 0, 1});
    assert_int_equal(status_of(&self), OPFUZZ_OK);
    assert_int_equal(self.oracle->specified(&self.call, 0), 66 * 4);
    assert_int_equal(self.oracle->specified(&self.call, 1), 3 * 4 * 2);
    self.strides[CALL_MAX_INPUTS][0]++;
    assert_int_equal(status_of(&self), OPFUZZ_INVALID_ARGUMENT);
    specimen_close(&self);

    open_grouped(&self, 1, 4, (int64_t[]){0, 0, 0});
    self.strides[CALL_MAX_INPUTS][0] = 77;
    assert_int_equal(status_of(&self), OPFUZZ_OK);
    assert_int_equal(self.oracle->specified(&self.call, 0), 0);
    specimen_close(&self);
}

static void indices_pass_32_bits(UNUSED_STATE) {
    int32_t data[] = {10, 11, 12, 13, 14, 15};
    const opfuzz_tensor view = {data, OPFUZZ_INT32, 3, (int64_t[]){2, 1LL << 33, 3}, (int64_t[]){1, 0, 2}};
    traversal walk;
    traversal_open(&walk, &view);
    uint32_t bits[4];
    traversal_read(&walk, (3LL << 33) - 2, 4, bits);
    assert_memory_equal(bits, ((uint32_t[]){12, 14, 11, 13}), sizeof bits);

    specimen self;
    specimen_open(&self, &cummin_oracle);
    self.call = (op_call){.inputs = {&view}, .outputs = {&view, &view}, .attrs = self.attrs};
    assert_int_equal(status_of(&self), OPFUZZ_OK);
    self.attrs[0].integer = 1;
    assert_int_equal(status_of(&self), OPFUZZ_INVALID_ARGUMENT);
}

/* Spoils elements one at a time: the judge must name each and no other, and the explanation must agree. */
static void check_each_spoilt_element_is_found(specimen *self) {
    assert_int_equal(status_of(self), OPFUZZ_OK);
    self->oracle->compute(workspace, &self->call);
    for (int round = 0; round < 12; round++) {
        int output = self->call.outputs[1] != NULL ? round % 2 : 0;
        const opfuzz_tensor *tensor = self->call.outputs[output];
        int64_t count = self->oracle->specified(&self->call, output);
        int64_t index = round < 2 ? count - 1 : draw_below((int)count);
        uint64_t right = oracle_element(tensor, index);
        specimen_set(tensor, index, right ^ 4);
        const judging_rules exact = {.level = ACCURACY_EXACT};
        specimen_outcome outcome;
        assert_in_range(specimen_judge(self, workspace, exact, &outcome), 1,
                        tensor->dtype == OPFUZZ_FLOAT8_E8M0 ? 33 : 1);
        assert_true(outcome.found[0].output == output && outcome.found[0].index == index);
        element_explanation explanation;
        self->oracle->explain(workspace, &self->call, &exact, output, index, &explanation);
        assert_true(!explanation.admitted && explanation.wanted == right && outcome.found[0].wanted == right);
        specimen_set(tensor, index, right);
    }
    specimen_close(self);
}

static int32_t *fill_small_integers(const opfuzz_tensor *tensor) {
    for (int64_t i = 0; i < oracle_elements(tensor); i++) {
        int value = draw_below(99) - 49;
        const ieee_format *format = ieee_format_of(tensor->dtype);
        specimen_set(tensor, i, format != NULL ? ieee_encode(format, value / 8.0) : (uint32_t)value);
    }
    return tensor->data;
}

static const int64_t line_shapes[][3] = {{3, 700, 1}, {50, 3, 7}, {2, 5, 256}, {2, 3, 600}};

static void scans_cross_pieces(UNUSED_STATE) {
    for (int i = 0; i < 4; i++) {
        const int64_t length = line_shapes[i][1];
        const int64_t inner = line_shapes[i][2];
        oracle_shape shape = SHAPE(line_shapes[i][0], length, inner);
        specimen self;
        specimen_open(&self, &cummin_oracle);
        self.attrs[0].integer = -2;
        const int32_t *x = fill_small_integers(specimen_input(&self, 0, OPFUZZ_INT32, shape));
        const int32_t *values = specimen_output(&self, 0, OPFUZZ_INT32, shape)->data;
        const int64_t *indices = specimen_output(&self, 1, OPFUZZ_INT64, shape)->data;
        self.oracle->compute(workspace, &self.call);
        for (int64_t at = 0; at < oracle_elements(self.call.inputs[0]); at++) {
            int64_t row = at / inner % length;
            bool takes = row == 0 || x[at] <= values[at - inner];
            assert_int_equal(values[at], takes ? x[at] : values[at - inner]);
            assert_int_equal(indices[at], takes ? row : indices[at - inner]);
        }
        check_each_spoilt_element_is_found(&self);
    }
}

static void sums_cross_pieces(UNUSED_STATE) {
    for (int i = 0; i < 8; i++) {
        const int64_t outer = line_shapes[i / 2][0];
        const int64_t length = line_shapes[i / 2][1];
        const int64_t inner = line_shapes[i / 2][2];
        opfuzz_dtype dtype = i % 2 ? OPFUZZ_INT32 : OPFUZZ_FLOAT32;
        specimen self;
        specimen_open(&self, &maximum_grad_oracle);
        self.attrs[0].integer = self.attrs[1].integer = 1;
        const int32_t *grads = fill_small_integers(specimen_input(&self, 0, dtype, SHAPE(outer, length, inner)));
        const int32_t *x1 = fill_small_integers(specimen_input(&self, 1, dtype, SHAPE(outer, 1, inner)));
        const int32_t *x2 = fill_small_integers(specimen_input(&self, 2, dtype, SHAPE(length, 1)));
        specimen_output(&self, 0, dtype, SHAPE(outer, 1, inner));
        specimen_output(&self, 1, dtype, SHAPE(length, 1));
        element_estimate sums[2][1200];
        self.oracle->estimate(workspace, &self.call, 0, sums[0]);
        self.oracle->estimate(workspace, &self.call, 1, sums[1]);
        for (int64_t at = 0; dtype == OPFUZZ_INT32 && at < outer * length * inner; at++) {
            int64_t first = at / inner / length * inner + at % inner;
            int64_t second = at / inner % length;
            (x1[first] >= x2[second] ? &sums[0][first] : &sums[1][second])->exact -= grads[at];
        }
        for (int output = 0; dtype == OPFUZZ_INT32 && output < 2; output++) {
            for (int64_t at = 0; at < oracle_elements(self.call.outputs[output]); at++) {
                assert_true(sums[output][at].exact == 0);
            }
        }
        check_each_spoilt_element_is_found(&self);
    }
}

/* With x all alike, every piece or tile but the spoilt one repeats the last. */
static void blocks_cross_tiles(UNUSED_STATE) {
    const int64_t shapes[][2] = {{3, 4200}, {700, 2}, {130, 70}, {1, 600}};
    for (int i = 0; i < 16; i++) {
        opfuzz_swiglu_mx_quant_attrs attrs = specimen_quant_defaults();
        attrs.axis = -1 - i % 2;
        specimen self;
        specimen_open_quant(&self, OPFUZZ_BFLOAT16, &attrs, shapes[i / 4][0], shapes[i / 4][1]);
        if (i & 2) {
            fill_small_integers(self.call.inputs[0]);
        }
        check_each_spoilt_element_is_found(&self);
    }
    specimen self;
    open_grouped(&self, 200, 40, (int64_t[]){65, 0, 97});
    fill_small_integers(self.call.inputs[0]);
    check_each_spoilt_element_is_found(&self);
}

static void repeated_pieces_hide_nothing(UNUSED_STATE) {
    for (int i = 0; i < 2; i++) {
        opfuzz_dtype dtype = i ? OPFUZZ_INT32 : OPFUZZ_FLOAT32;
        specimen self;
        specimen_open(&self, &add_example_oracle);
        specimen_input(&self, 0, dtype, SHAPE(3000));
        specimen_input(&self, 1, dtype, SHAPE(3000));
        specimen_set(self.call.inputs[0], 1000, 1);
        specimen_set(self.call.inputs[1], 2000, 1);
        specimen_output(&self, 0, dtype, SHAPE(3000));
        specimen_outcome outcome;
        assert_int_equal(specimen_judge(&self, workspace, (judging_rules){0}, &outcome), 2);
        assert_int_equal(outcome.tally.judged, 3000);
        check_each_spoilt_element_is_found(&self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(malformed_tensors_get_their_status),
        cmocka_unit_test(groups_are_read_and_bounded),
        cmocka_unit_test(indices_pass_32_bits),
        cmocka_unit_test(scans_cross_pieces),
        cmocka_unit_test(sums_cross_pieces),
        cmocka_unit_test(blocks_cross_tiles),
        cmocka_unit_test(repeated_pieces_hide_nothing),
    };
    draw_seed(1);
    workspace = oracle_workspace_create();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    oracle_workspace_destroy(workspace);
    return failed;
}
