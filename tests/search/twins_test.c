/* Each kind of twin that a stale cache may mistake for the call before it is made. */
#include "harness/case/limits.h"
#include "harness/ops/cummin/cummin.h"
#include "harness/search/twins.h"

#include "tests/search/children.h"

enum { CALLS = 20000, LEAST = 15 };

typedef bool (*twin_test)(const op_case *first, const op_case *twin);

static bool same_count_in_another_shape(const op_case *first, const op_case *twin) {
    const operand *a = first->operands;
    const operand *b = twin->operands;
    return a->rank == b->rank && operand_count(a) == operand_count(b) && !operand_same_shape(a, b);
}

static bool same_rows_in_another_number(const op_case *first, const op_case *twin) {
    const operand *a = first->operands;
    const operand *b = twin->operands;
    return a->rank > 1 && a->rank == b->rank && a->shape[0] != b->shape[0] &&
           memcmp(a->shape + 1, b->shape + 1, (size_t)(a->rank - 1) * sizeof *a->shape) == 0;
}

static bool another_dtype(const op_case *first, const op_case *twin) {
    return operand_same_shape(first->operands, twin->operands) && first->operands[0].dtype != twin->operands[0].dtype;
}

static bool another_layout(const op_case *first, const op_case *twin) {
    return operand_same_shape(first->operands, twin->operands) &&
           operand_is_dense(first->operands) != operand_is_dense(twin->operands);
}

static bool another_attribute(const op_case *first, const op_case *twin) {
    return operand_same_shape(first->operands, twin->operands) &&
           first->attrs[CUMMIN_DIM].integer != twin->attrs[CUMMIN_DIM].integer;
}

/* `then_first` asks that the first call comes again after the twin. */
static void expect_twins(twin_test wanted, bool then_first) {
    g_autoptr(child_source) run =
        child_source_create((search_settings){.ops = ONLY(cummin), .memory_limit = 1 << 20, .max_elements = 1 << 12});
    twin_maker *maker = twin_maker_create(&run->settings, 1);
    int count = 0;
    for (int i = 0; i < CALLS && count < LEAST; i++) {
        const op_case *first = child_source_next(run);
        const op_case *twin = twin_maker_next(maker, (engine_input){run->bytes, run->size});
        bool is_wanted = twin != NULL && wanted(first, twin);
        const op_case *third = twin != NULL ? twin_maker_next(maker, (engine_input){0}) : NULL;
        count += is_wanted && (!then_first || (third != NULL && operand_same_shape(third->operands, first->operands)));
    }
    twin_maker_destroy(maker);
    assert_int_equal(count, LEAST);
}

static bool larger(const op_case *first, const op_case *twin) {
    return case_work(twin) >= 2 * case_work(first);
}

static void a_twin_keeps_the_count_or_the_rows(UNUSED_STATE) {
    expect_twins(same_count_in_another_shape, false);
    expect_twins(same_rows_in_another_number, false);
}

static void a_twin_keeps_the_whole_shape(UNUSED_STATE) {
    expect_twins(another_dtype, false);
    expect_twins(another_layout, false);
    expect_twins(another_attribute, false);
}

static void calls_go_small_large_small(UNUSED_STATE) {
    expect_twins(larger, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_twin_keeps_the_count_or_the_rows),
        cmocka_unit_test(a_twin_keeps_the_whole_shape),
        cmocka_unit_test(calls_go_small_large_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
