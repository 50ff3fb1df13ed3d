/* Cummin and MaximumGrad's device form, against trying every way of reading their subnormals. */
#include "benchmarks/oracle/specimen.h"
#include "tests/oracles/slow.h"
#include "tests/unit.h"

#include <math.h>

enum { LENGTH = 4, KINDS = 8 };

/* float16: -1, two negative subnormals, -0, +0, two positive subnormals, and a NaN with a payload. */
static const uint16_t kinds[KINDS] = {0xbc00, 0x8002, 0x8001, 0x8000, 0, 1, 2, 0x7c01};
static oracle_workspace *workspace;

static uint16_t read_bits(uint16_t bits, bool flushed) {
    return flushed && (bits & 0x7c00) == 0 ? bits & 0x8000 : bits;
}

static double read_value(uint16_t bits, bool flushed) {
    return slow_value(OPFUZZ_FLOAT16, read_bits(bits, flushed));
}

static int last_winner(const uint16_t *line, int reading) {
    int held = 0;
    for (int j = 1; j < LENGTH; j++) {
        double value = read_value(line[j], reading >> j & 1);
        held = isnan(value) || value <= read_value(line[held], reading >> held & 1) ? j : held;
    }
    return held;
}

static void check_line(const specimen *self, judging_rules rules) {
    const uint16_t *line = self->call.inputs[0]->data;
    self->oracle->compute(workspace, &self->call);
    element_explanation explanation;
    self->oracle->explain(workspace, &self->call, &rules, 1, LENGTH - 1, &explanation);
    assert_int_equal(explanation.got, last_winner(line, 0));
    for (int row = -1; row <= LENGTH; row++) {
        bool wins = false;
        for (int reading = 0; reading < (rules.flush_subnormals ? 1 << LENGTH : 1); reading++) {
            wins |= last_winner(line, reading) == row;
        }
        assert_int_equal(slow_in_ranges(&explanation, (uint32_t)row), wins);
        specimen_set(self->call.outputs[1], LENGTH - 1, (uint32_t)row);
        for (int kind = 0; kind < KINDS; kind++) {
            specimen_set(self->call.outputs[0], LENGTH - 1, kinds[kind]);
            bool admitted =
                wins && (kinds[kind] == line[row] || kinds[kind] == read_bits(line[row], rules.flush_subnormals));
            specimen_outcome outcome;
            assert_int_equal(specimen_judge(self, workspace, rules, &outcome) == 0, admitted);
        }
    }
}

static void cummin_admits_just_what_some_reading_gives(UNUSED_STATE) {
    specimen self;
    specimen_open(&self, &cummin_oracle);
    uint16_t *line = specimen_input(&self, 0, OPFUZZ_FLOAT16, SHAPE(LENGTH))->data;
    specimen_output(&self, 0, OPFUZZ_FLOAT16, SHAPE(LENGTH));
    specimen_output(&self, 1, OPFUZZ_INT32, SHAPE(LENGTH));
    for (int choice = 0; choice < KINDS * KINDS * KINDS * KINDS; choice++) {
        for (int j = 0; j < LENGTH; j++) {
            line[j] = kinds[choice >> 3 * j & 7];
        }
        check_line(&self, (judging_rules){0});
        check_line(&self, (judging_rules){.flush_subnormals = true});
    }
    specimen_close(&self);
}

static void check_routing(const specimen *self, const uint16_t *inputs, int output, judging_rules rules) {
    self->oracle->compute(workspace, &self->call);
    element_explanation explanation;
    self->oracle->explain(workspace, &self->call, &rules, output, 0, &explanation);
    for (int kind = 0; kind < KINDS; kind++) {
        bool admitted = false;
        for (int reading = 0; reading < (rules.flush_subnormals ? 8 : 1); reading++) {
            bool to_first = read_value(inputs[1], reading & 2) >= read_value(inputs[2], reading & 4);
            admitted |= kinds[kind] == (to_first == (output == 0) ? read_bits(inputs[0], reading & 1) : 0);
        }
        specimen_set(self->call.outputs[output], 0, kinds[kind]);
        specimen_outcome outcome;
        assert_int_equal(specimen_judge(self, workspace, rules, &outcome), !admitted);
        assert_int_equal(slow_in_ranges(&explanation, kinds[kind]), admitted);
    }
}

static void maximum_grad_admits_just_what_some_reading_gives(UNUSED_STATE) {
    specimen self;
    specimen_open(&self, &maximum_grad_oracle);
    self.attrs[0].integer = self.attrs[1].integer = 1;
    specimen_output(&self, 0, OPFUZZ_FLOAT16, SHAPE(1));
    specimen_output(&self, 1, OPFUZZ_FLOAT16, SHAPE(1));
    for (int choice = 0; choice < KINDS * KINDS * KINDS * 4; choice++) {
        uint16_t inputs[3];
        for (int i = 0; i < 3; i++) {
            inputs[i] = kinds[choice >> (2 + 3 * i) & 7];
            specimen_set(specimen_input(&self, i, OPFUZZ_FLOAT16, SHAPE(1)), 0, inputs[i]);
        }
        check_routing(&self, inputs, choice & 1, (judging_rules){.flush_subnormals = choice & 2});
    }
    specimen_close(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cummin_admits_just_what_some_reading_gives),
        cmocka_unit_test(maximum_grad_admits_just_what_some_reading_gives),
    };
    workspace = oracle_workspace_create();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    oracle_workspace_destroy(workspace);
    return failed;
}
