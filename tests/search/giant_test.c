#include "harness/case/limits.h"
#include "harness/ops/cummin/cummin.h"
#include "harness/search/op_search.h"

#include "tests/search/children.h"

static int64_t largest_bytes(const op_case *c) {
    int64_t bytes = 0;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        bytes = MAX(bytes, dtype_bytes(c->operands[slot].dtype, operand_count(&c->operands[slot])));
    }
    return bytes;
}

static void every_operator_crosses_every_border(UNUSED_STATE) {
    search_settings settings = {.ops = op_set_all()};
    g_auto(op_case) c = {0};
    op_set past_signed = {0};
    op_set past_unsigned = {0};
    op_set past_bytes = {0};
    for (guint number = 0; giant_case(&settings, number, &c); number++) {
        bool fits = case_memory(&c) < INT64_C(11) << 30;
        assert_true(case_check_size(&c, INT64_MAX, NULL) && case_check_overlap(&c, NULL) && case_check_work(&c, NULL));
        assert_null(case_broken_rule(&c));
        assert_int_not_equal(giant_borders(&c), 0);
        if (fits && case_work(&c) > INT64_C(1) << 31) {
            op_set_add(&past_signed, c.op);
        }
        if (fits && largest_bytes(&c) > INT64_C(1) << 32) {
            op_set_add(&past_bytes, c.op);
        }
        if (case_work(&c) > INT64_C(1) << 32) {
            op_set_add(&past_unsigned, c.op);
        }
    }
    assert_same_ops(op_set_common(past_signed, op_set_common(past_unsigned, past_bytes)), op_set_all());
}

static void new_borders_come_before_small_cases(UNUSED_STATE) {
    search_settings settings = {.ops = op_set_all(), .memory_limit = INT64_C(12) << 30};
    g_autoptr(GArray) giants = giant_list(&settings);
    uint32_t crossed[OP_LIMIT] = {0};
    bool repeating = false;
    bool too_large = false;
    double cost = 0;
    double whole_cost = 0;
    for (guint i = 0; i < giants->len; i++) {
        const giant_entry *entry = &g_array_index(giants, giant_entry, i);
        bool fits = entry->bytes <= settings.memory_limit;
        bool crosses = (entry->borders & ~crossed[entry->op->number]) != 0;
        assert_false(fits && (too_large || (crosses && repeating)));
        too_large = !fits;
        repeating = repeating || !crosses;
        whole_cost += fits ? entry->cost : 0;
        cost = cost == 0 && g_str_equal(entry->plan->purpose, "2^31 terms in one sum") ? whole_cost : cost;
        crossed[entry->op->number] |= entry->borders;
    }
    assert_true(repeating && too_large && cost > 0 && cost < whole_cost / 8);
}

static void inputs_are_zeros_with_a_mark_at_the_end(UNUSED_STATE) {
    search_settings settings = {.ops = op_set_all()};
    g_auto(op_case) c = {0};
    for (guint number = 0; giant_case(&settings, number, &c); number++) {
        for (int slot = 0; op_search_is_data(c.op, slot); slot++) {
            const operand *tensor = &c.operands[slot];
            assert_true(operand_is_dense(tensor) && (fill_is_zero(&tensor->elements) || operand_count(tensor) == 1));
            assert_int_not_equal(fill_element(&tensor->elements, tensor->dtype, operand_count(tensor) - 1), 0);
        }
    }
}

static void int32_indices_must_be_refused_past_their_range(UNUSED_STATE) {
    search_settings settings = {.ops = ONLY(cummin), .invalid = true};
    g_auto(op_case) c = {0};
    int refusals = 0;
    for (guint number = 0; giant_case(&settings, number, &c); number++) {
        if (case_broken_rule(&c) != NULL) {
            assert_int_equal(c.operands[CUMMIN_INDICES].dtype, OPFUZZ_INT32);
            assert_int_equal(c.operands[CUMMIN_SELF].shape[0], (INT64_C(1) << 31) + 1);
            refusals++;
        }
    }
    assert_int_equal(refusals, 1);
}

static void flags_narrow_giant_cases_too(UNUSED_STATE) {
    search_settings settings = {.ops = op_set_all(), .dtypes = DTYPE_BIT(OPFUZZ_FLOAT32), .no_broadcast = true};
    g_auto(op_case) c = {0};
    op_set seen = {0};
    for (guint number = 0; giant_case(&settings, number, &c); number++) {
        for (int slot = 0; slot < c.op->input_count; slot++) {
            assert_true(c.operands[slot].dtype == OPFUZZ_FLOAT32 && operand_same_shape(&c.operands[slot], c.operands));
        }
        op_set_add(&seen, c.op);
    }
    assert_same_ops(seen, search_possible_ops(&settings));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operator_crosses_every_border),
        cmocka_unit_test(new_borders_come_before_small_cases),
        cmocka_unit_test(inputs_are_zeros_with_a_mark_at_the_end),
        cmocka_unit_test(int32_indices_must_be_refused_past_their_range),
        cmocka_unit_test(flags_narrow_giant_cases_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
