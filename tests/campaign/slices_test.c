#include "harness/cli/campaign/slices.h"
#include "tests/unit.h"

static void operators_that_gain_get_more_and_none_starves(UNUSED_STATE) {
    g_autoptr(fuzz_summary) last = fuzz_summary_create();
    last->ops[1].new_entries = 90;
    last->ops[2].new_entries = 30;
    uint16_t weights[OP_LIMIT];
    slices_reweigh(last, weights);
    assert_true(weights[0] > 0);
    assert_int_equal(weights[1], 4 * weights[0]);
    assert_int_equal(weights[2], 2 * weights[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(operators_that_gain_get_more_and_none_starves)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
