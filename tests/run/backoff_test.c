#include "harness/ops/ops.h"
#include "harness/run/job/backoff.h"

#include "harness/base/random.h"
#include "harness/case/descriptor.h"

#include "tests/unit.h"

static void draw_case(op_case *c, rng *random) {
    case_reset(c, random_one_in(random, 2) ? &cummin_descriptor : &add_example_descriptor);
    int64_t shape[] = {1 + random_below(random, 3), 1 + random_below(random, 100)};
    opfuzz_dtype dtype = random_one_in(random, 2) ? OPFUZZ_FLOAT32 : OPFUZZ_INT32;
    for (int slot = 0; slot < c->op->input_count; slot++) {
        c->operands[slot].dtype = dtype;
        operand_set_shape(&c->operands[slot], 2, shape);
    }
    case_infer_outputs(c);
}

static void test_only_the_deadly_class_is_held_back_and_never_for_good(UNUSED_STATE) {
    g_autofree backoff *learnt = g_new0(backoff, 1);
    g_auto(op_case) c = {0};
    rng random = {1};
    int proposed[2] = {0};
    int admitted[2] = {0};
    for (int i = 0; i < 100000; i++) {
        draw_case(&c, &random);
        bool deadly = c.op == &cummin_descriptor && c.operands[0].dtype == OPFUZZ_INT32;
        bool runs = backoff_admits(learnt, &c, 0);
        proposed[deadly]++;
        admitted[deadly] += runs;
        if (runs && deadly) {
            backoff_charge(learnt, &c, COST_CRASH);
        }
    }
    assert_in_range(admitted[true], 10, (proposed[true] + proposed[false]) * 2 / COST_CRASH);
    assert_in_range(admitted[false], proposed[false] * 9 / 10, proposed[false]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_only_the_deadly_class_is_held_back_and_never_for_good)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
