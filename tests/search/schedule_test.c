#include "tests/search/children.h"

typedef struct {
    double spent[OP_LIMIT];
    int longest[OP_LIMIT];
    int64_t most_elements;
} work_done;

/* Follows a schedule with cases that cost 30 us and 10 ns an element. */
static work_done follow(schedule *plan, double seconds) {
    work_done total = {{0}, {0}, 0};
    for (double now = 0; now < seconds * 1e9;) {
        work_order order = schedule_next(plan);
        double cost = 30000 + 10.0 * MAX(plan->settings->slowness, 1) * (double)MIN(4 * order.low, order.high);
        schedule_charge(plan, &order, cost);
        total.spent[order.op->number] += cost;
        total.longest[order.op->number] += order.kind == SHARE_LONGEST;
        total.most_elements = MAX(total.most_elements, order.high);
        now += cost;
    }
    return total;
}

static work_done follow_anew(search_settings settings, double seconds) {
    schedule plan;
    schedule_init(&plan, &settings);
    return follow(&plan, seconds);
}

static void weights_share_the_work(UNUSED_STATE) {
    work_done total = follow_anew((search_settings){.ops = {{7}}, .weights = {3, 1, 0, 5}, .max_elements = 1 << 16}, 2);
    assert_in_range((int)(100 * total.spent[0] / total.spent[1]), 295, 305);
    assert_true(total.spent[2] == 0 && total.spent[3] == 0);
}

static void the_first_second_is_cheap(UNUSED_STATE) {
    assert_true(follow_anew((search_settings){.ops = op_set_all()}, 1).most_elements < 1 << 24);
}

static void every_operator_meets_several_of_the_longest_cases(UNUSED_STATE) {
    work_done total = follow_anew((search_settings){.ops = op_set_all()}, 30);
    for (int op = 0; op < op_count(); op++) {
        assert_in_range(total.longest[op], 3, 20);
    }
}

static void a_slow_target_gets_them_later(UNUSED_STATE) {
    assert_true(follow_anew((search_settings){.ops = op_set_all(), .slowness = 20}, 15).most_elements < 1 << 24);
}

static void workers_that_die_young_still_meet_them(UNUSED_STATE) {
    search_settings settings = {.ops = ONLY(cummin)};
    rng random = {1};
    int longest = 0;
    for (int life = 0; life < 200; life++) {
        schedule plan;
        schedule_init(&plan, &settings);
        schedule_scramble(&plan, &random);
        longest += follow(&plan, 0.05).longest[cummin_descriptor.number];
    }
    assert_in_range(longest, 8, 60);
}

static void concurrent_runs_start_with_calls_that_read_something(UNUSED_STATE) {
    for (int concurrent = 0; concurrent < 2; concurrent++) {
        g_autoptr(child_source) run =
            child_source_create((search_settings){.ops = ONLY(add_example), .concurrent = concurrent});
        int empty = 0;
        for (int i = 0; i < 200; i++) {
            empty += case_work(child_source_next(run)) == 0;
        }
        assert_int_equal(empty == 0, concurrent);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concurrent_runs_start_with_calls_that_read_something),
        cmocka_unit_test(weights_share_the_work),
        cmocka_unit_test(the_first_second_is_cheap),
        cmocka_unit_test(every_operator_meets_several_of_the_longest_cases),
        cmocka_unit_test(a_slow_target_gets_them_later),
        cmocka_unit_test(workers_that_die_young_still_meet_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
