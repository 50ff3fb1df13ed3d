/* Random calls of every operator and variant, against the oracles. */
#include <string.h>

#include "tests/kernels/verdict.h"

enum { SEEDS = 400 }; /* the calls that scripts/test-arm repeats */

/* The oracle writes only what is specified, so a byte that it leaves under two prefills must be left alone. */
static void assert_rest_untouched(oracle_workspace *workspace, trial *t) {
    for (trial_tensor *output = t->outputs; output < t->outputs + TRIAL_OUTPUTS && output->storage; output++) {
        assert_int_equal(trial_run(t, OPFUZZ_VARIANT_AUTOMATIC), OPFUZZ_OK);
        uint8_t *ours = test_malloc(output->bytes);
        uint8_t *written = test_malloc(output->bytes);
        memcpy(ours, output->storage, output->bytes);
        memset(output->storage, 0, output->bytes);
        oracle_of(t)->compute(workspace, &t->call);
        memcpy(written, output->storage, output->bytes);
        memset(output->storage, 0xff, output->bytes);
        oracle_of(t)->compute(workspace, &t->call);
        for (size_t byte = 0; byte < output->bytes; byte++) {
            assert_true(written[byte] == output->storage[byte] || ours[byte] == TRIAL_PREFILL);
        }
        test_free(ours);
        test_free(written);
    }
}

static void check_operator(oracle_workspace *workspace, trial_operator op) {
    int64_t judged = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        trial *t = trial_create_random(op, seed, seed % 10 == 0 ? 5000 : 300);
        judged += assert_admitted(workspace, t, ACCURACY_FP32, seed);
        if (seed % 5 == 1) {
            assert_rest_untouched(workspace, t);
        }
        trial_destroy(t);
    }
    assert_true(judged > 50000);
}

static void add_example_is_admitted(void **state) {
    check_operator(*state, ADD_EXAMPLE);
}

static void xlog1py_is_admitted(void **state) {
    check_operator(*state, XLOG1PY);
}

static void maximum_grad_is_admitted(void **state) {
    check_operator(*state, MAXIMUM_GRAD);
}

static void cummin_is_admitted(void **state) {
    check_operator(*state, CUMMIN);
}

static void swiglu_mx_quant_is_admitted(void **state) {
    check_operator(*state, SWIGLU_MX_QUANT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(add_example_is_admitted),     cmocka_unit_test(xlog1py_is_admitted),
        cmocka_unit_test(maximum_grad_is_admitted),    cmocka_unit_test(cummin_is_admitted),
        cmocka_unit_test(swiglu_mx_quant_is_admitted),
    };
    return cmocka_run_group_tests(tests, create_workspace, destroy_workspace);
}
