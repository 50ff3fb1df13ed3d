/* Each test gives the judge an int32 AddExample that is right but for one misdeed. */
#include "harness/case/memory/view.h"
#include "harness/judge/trial.h"
#include "harness/ops/add_example/add_example.h"
#include "harness/ops/ops.h"
#include "tests/unit.h"

typedef void (*misdeed)(const op_call *call, target_reply *reply);

typedef struct {
    target base;
    misdeed after_adding;
    int64_t left_out; /* an element that it does not write, or -1 */
} flawed_target;

static int32_t *data_of(const opfuzz_tensor *view) {
    return view->data;
}

static bool call_flawed(target *self, const target_request *request, target_reply *reply,
                        G_GNUC_UNUSED GError **error) {
    const flawed_target *flawed = (flawed_target *)self;
    const op_call *call = request->call;
    for (int64_t i = 0; request->valid && i < view_count(call->outputs[0]); i++) {
        if (i != flawed->left_out) {
            view_store(call->outputs[0], i, view_load(call->inputs[0], i) + view_load(call->inputs[1], i));
        }
    }
    reply->status = request->valid ? OPFUZZ_OK : OPFUZZ_INVALID_ARGUMENT;
    if (flawed->after_adding != NULL) {
        flawed->after_adding(call, reply);
    }
    return true;
}

typedef struct {
    misdeed after_adding;
    bool leave_out_last;
    uint32_t sum;
    int64_t stride; /* of every tensor; 0 means dense */
    bool invalid;
    bool strict;
} scenario;

static const verdict *run(scenario story) {
    static verdict result;
    static check_settings settings;
    static call_status current;
    g_auto(op_case) c = {0};
    case_reset(&c, &add_example_descriptor);
    for (int slot = ADD_X1; slot <= ADD_Y; slot++) {
        operand *tensor = &c.operands[slot];
        tensor->dtype = OPFUZZ_INT32;
        operand_set_shape(tensor, 1, (int64_t[]){story.invalid && slot == ADD_X2 ? 4 : 5});
        tensor->strides[0] = MAX(story.stride, 1);
        fill_reset(&tensor->elements, slot == ADD_Y ? FILL_NONE : FILL_CYCLE, OPFUZZ_INT32, 1);
        fill_set_value(&tensor->elements, 0, slot == ADD_X1 ? story.sum - 1 : 1);
    }
    flawed_target flawed = {{.ops = op_set_all(), .strict = story.strict, .call = call_flawed},
                            story.after_adding,
                            story.leave_out_last ? 4 : -1};
    g_autoptr(trial) running = trial_create(&settings, &current);
    assert_true(trial_run(running, &c, &(trial_plan){.target = &flawed.base, .repeat = story.sum == 0}, &result, NULL));
    return &result;
}

static void expect(scenario story, finding_kind kind, int slot, int64_t index) {
    const verdict *result = run(story);
    assert_int_equal(result->outcome, OUTCOME_FAIL);
    assert_int_equal(result->finding_count, 1);
    assert_string_equal(finding_kind_name(result->findings[0].kind), finding_kind_name(kind));
    assert_int_equal(result->findings[0].slot, slot);
    assert_int_equal(result->findings[0].index, index);
}

static const int64_t strides[] = {1, 3, INT64_C(1) << 31};

static void whatever_the_right_value_only_an_unwritten_one_fails(UNUSED_STATE) {
    for (size_t i = 0; i < G_N_ELEMENTS(strides); i++) {
        for (uint32_t nibble = 0; nibble < 16; nibble++) {
            scenario story = {.sum = nibble * 0x11111111U, .stride = strides[i]};
            assert_int_equal(run(story)->outcome, OUTCOME_PASS);
            assert_int_equal(run(story)->judged[0], 5);
            story.leave_out_last = true;
            expect(story, KIND_UNWRITTEN, ADD_Y, 4);
        }
    }
}

static void miscount(const op_call *call, G_GNUC_UNUSED target_reply *reply) {
    view_store(call->outputs[0], 2, 77);
}

static void overrun(const op_call *call, G_GNUC_UNUSED target_reply *reply) {
    data_of(call->outputs[0])[5] = data_of(call->inputs[0])[5];
}

static void underrun(const op_call *call, G_GNUC_UNUSED target_reply *reply) {
    data_of(call->inputs[1])[-1] = 0;
}

static void write_gap(const op_call *call, G_GNUC_UNUSED target_reply *reply) {
    data_of(call->outputs[0])[1] = 0;
}

static void write_input(const op_call *call, G_GNUC_UNUSED target_reply *reply) {
    view_store(call->inputs[0], 3, 77);
}

static void stray_writes_are_named(UNUSED_STATE) {
    expect((scenario){.after_adding = overrun}, KIND_WRITE_OUTSIDE, ADD_Y, 5);
    for (size_t i = 0; i < G_N_ELEMENTS(strides); i++) {
        expect((scenario){.after_adding = miscount, .stride = strides[i]}, KIND_WRONG_VALUE, ADD_Y, 2);
        expect((scenario){.after_adding = underrun, .stride = strides[i]}, KIND_WRITE_OUTSIDE, ADD_X2, -1);
        expect((scenario){.after_adding = write_input, .stride = strides[i]}, KIND_WRITE_INPUT, ADD_X1, 3);
        if (strides[i] > 1) {
            expect((scenario){.after_adding = write_gap, .stride = strides[i]}, KIND_WRITE_GAP, ADD_Y, 1);
        }
    }
}

static void shorten_output(const op_call *call, target_reply *reply) {
    miscount(call, reply);
    *(int64_t *)call->outputs[0]->shape = 1;
}

static void a_target_cannot_hide_elements_from_the_oracle(UNUSED_STATE) {
    expect((scenario){.after_adding = shorten_output}, KIND_WRONG_VALUE, ADD_Y, 2);
}

static void waver(const op_call *call, G_GNUC_UNUSED target_reply *reply) {
    static int calls;
    view_store(call->outputs[0], 0, ++calls == 2);
}

static void two_answers_are_a_finding(UNUSED_STATE) {
    expect((scenario){.after_adding = waver}, KIND_NONDETERMINISTIC, ADD_Y, 0);
}

static void accept(G_GNUC_UNUSED const op_call *call, target_reply *reply) {
    reply->status = OPFUZZ_OK;
}

static void decline(G_GNUC_UNUSED const op_call *call, target_reply *reply) {
    reply->status = OPFUZZ_UNSUPPORTED;
}

static void break_down(G_GNUC_UNUSED const op_call *call, target_reply *reply) {
    reply->status = OPFUZZ_RUNTIME_ERROR;
}

static void statuses_are_judged(UNUSED_STATE) {
    assert_int_equal(run((scenario){.invalid = true, .strict = true})->outcome, OUTCOME_PASS);
    assert_int_equal(run((scenario){.after_adding = decline, .invalid = true})->outcome, OUTCOME_PASS);
    assert_int_equal(run((scenario){.after_adding = decline})->outcome, OUTCOME_SKIP);
    expect((scenario){.after_adding = decline, .strict = true}, KIND_REFUSED_VALID, -1, 0);
    expect((scenario){.after_adding = break_down}, KIND_REFUSED_VALID, -1, 0);
    expect((scenario){.after_adding = accept, .invalid = true}, KIND_ACCEPTED_INVALID, -1, 0);
    expect((scenario){.after_adding = decline, .invalid = true, .strict = true}, KIND_WRONG_STATUS, -1, 0);
    expect((scenario){.after_adding = miscount, .invalid = true}, KIND_WROTE_ON_REFUSAL, ADD_Y, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whatever_the_right_value_only_an_unwritten_one_fails),
        cmocka_unit_test(stray_writes_are_named),
        cmocka_unit_test(a_target_cannot_hide_elements_from_the_oracle),
        cmocka_unit_test(two_answers_are_a_finding),
        cmocka_unit_test(statuses_are_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
