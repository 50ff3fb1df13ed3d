/* What each mutator is for. A change of one thing must bring its own kind of result, and leave the rest alone. */
#include "harness/case/scalar.h"
#include "harness/search/breeding.h"
#include "harness/search/op_search.h"
#include "harness/search/values/fills.h"

#include "tests/search/children.h"

static const search_settings settings;
static draft d = {.settings = &settings};

static void start(const op_descriptor *op, int64_t rows, int64_t columns) {
    draft_start(&d, op);
    for (int slot = 0; slot < op->input_count; slot++) {
        draft_set_dtype(&d, slot, OPFUZZ_FLOAT32);
    }
    d.frame = (frame){2, {rows, columns}};
    draft_settle(&d);
}

static float element(int slot, int64_t index) {
    return (float)scalar_to_double(OPFUZZ_FLOAT32,
                                   fill_element(&d.call.operands[slot].elements, OPFUZZ_FLOAT32, index));
}

/* The share of 20,000 fresh elements, in thousandths, at which the test holds. */
static int per_mille(const op_descriptor *op, bool (*holds)(int64_t index)) {
    int count = 0;
    for (int call = 0; call < 500; call++) {
        start(op, 1, 40);
        fills_generate(&d);
        for (int64_t i = 0; i < 40; i++) {
            count += holds(i);
        }
    }
    return count / 20;
}

static bool is_odd_number(float value) {
    return isnormal(value) && (scalar_from_double(OPFUZZ_FLOAT32, value) & 0xff) != 0 && fabsf(value) < 1e38F;
}

static bool cancels(int64_t i) {
    return is_odd_number(element(0, i)) && element(0, i) == -element(1, i);
}

static bool is_just_above_minus_one(int64_t i) {
    return element(1, i) > -0.99999F && element(1, i) < -0.99F;
}

static bool ties(int64_t i) {
    return is_odd_number(element(1, i)) && element(1, i) == element(2, i) && element(1, 0) != element(1, 1);
}

static bool is_a_late_minimum(int64_t i) {
    bool least = i >= 30;
    for (int64_t before = 0; least && before < i; before++) {
        least = element(0, i) < element(0, before);
    }
    return least;
}

static void each_operator_gets_the_values_that_its_arithmetic_needs(UNUSED_STATE) {
    assert_in_range(per_mille(&add_example_descriptor, cancels), 5, 300);
    assert_in_range(per_mille(&xlog1py_descriptor, is_just_above_minus_one), 8, 300);
    assert_in_range(per_mille(&maximum_grad_descriptor, ties), 25, 300);
    assert_in_range(per_mille(&cummin_descriptor, is_a_late_minimum), 20, 200);
}

static void values_move_by_small_steps_change_lanes_and_turn_special(UNUSED_STATE) {
    int nudged = 0;
    int moved = 0;
    int scaled = 0;
    int special = 0;
    for (int call = 0; call < 1000; call++) {
        start(&add_example_descriptor, 1, 16);
        for (int slot = 0; slot < 2; slot++) {
            fill_reset(&d.call.operands[slot].elements, FILL_CYCLE, OPFUZZ_FLOAT32, 16);
            for (int i = 0; i < 16; i++) {
                fill_set_value(&d.call.operands[slot].elements, i, scalar_from_double(OPFUZZ_FLOAT32, 101 + 2 * i));
            }
        }
        fills_mutate(&d);
        nudged += element(0, 0) != 101 && fabsf(element(0, 0) - 101) < 0.01F && fabsf(element(0, 15) - 131) < 0.01F;
        moved += element(0, 0) == 103 && element(0, 15) == 101 && element(1, 0) == 103;
        scaled += element(0, 0) != 101 && element(0, 0) * 131 == element(0, 15) * 101;
        special += !isfinite(element(0, 15)) && element(0, 1) == 103;
    }
    assert_true(nudged > 10 && moved > 2 && scaled > 10 && special > 5);
}

static void a_child_may_take_one_part_from_a_second_parent(UNUSED_STATE) {
    reservoir *parents = reservoir_create();
    for (int which = 0; which < 2; which++) {
        start(&add_example_descriptor, 3, which == 0 ? 43 : 59);
        for (int slot = 0; slot < 2; slot++) {
            fills_constant(&d.call.operands[slot], scalar_from_double(OPFUZZ_FLOAT32, 1234 + which));
        }
        d.call.operands[0].offset = 77 * (int64_t)which;
        g_autoptr(GBytes) bytes = wire_encode_bytes(&d.call);
        reservoir_offer(parents, (engine_input){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)});
    }
    draft second = {.settings = &settings};
    int values_crossed = 0;
    int layouts_crossed = 0;
    int one_longer = 0;
    for (int i = 0; i < 3000; i++) {
        breed(&d, &second, parents, &(work_order){&add_example_descriptor, SHARE_SMALL, 1, 512, 0});
        bool first_shape = d.frame.rank == 2 && d.frame.extents[0] == 3 && d.frame.extents[1] == 43;
        values_crossed += first_shape && d.call.operands[0].offset == 0 && element(0, 0) == 1235;
        layouts_crossed += first_shape && d.call.operands[0].offset == 77 && element(0, 0) == 1234;
        one_longer += d.frame.rank == 2 && d.frame.extents[0] == 3 && d.frame.extents[1] == 44;
    }
    assert_true(values_crossed > 2 && layouts_crossed > 2 && one_longer > 2);
    case_release(&second.call);
    reservoir_destroy(parents);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operator_gets_the_values_that_its_arithmetic_needs),
        cmocka_unit_test(values_move_by_small_steps_change_lanes_and_turn_special),
        cmocka_unit_test(a_child_may_take_one_part_from_a_second_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
