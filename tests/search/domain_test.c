/* --attr, --range and --finite narrow what the search makes, and leave it varied. */
#include "harness/case/scalar.h"
#include "harness/ops/swiglu_mx_quant/swiglu_mx_quant.h"
#include "harness/search/op_search.h"

#include "tests/search/children.h"

static search_settings with_attrs(op_set ops, const char *const *attrs) {
    search_settings settings = {.ops = ops, .no_later_values = true, .max_elements = 4096};
    for (; *attrs != NULL; attrs++) {
        assert_true(domain_add_attr(&settings.domain, *attrs, NULL));
    }
    return settings;
}

static void attributes_that_follow_shapes_and_dtypes_are_narrowed(UNUSED_STATE) {
    const char *attrs[] = {"swiglu_mode=0,3",  "activate_dim=-1",    "axis=-1", "dst_type=41", "glu_alpha=1.25",
                           "round_mode=floor", "activate_left=true", NULL};
    search_settings settings = with_attrs(ONLY(swiglu_mx_quant), attrs);
    g_autoptr(child_source) run = child_source_create(settings);
    int capped = 0;
    int long_ones = 0;
    for (int i = 0; i < 1000; i++) {
        const op_case *c = child_source_next(run);
        assert_int_equal(c->operands[SWIGLU_Y].dtype, OPFUZZ_FLOAT4_E1M2);
        assert_int_equal(c->attrs[SWIGLU_AXIS].integer, -1);
        assert_int_equal(c->attrs[SWIGLU_ROUND_MODE].integer, OPFUZZ_ROUND_FLOOR);
        assert_true(c->attrs[SWIGLU_GLU_ALPHA].real == 1.25F && c->attrs[SWIGLU_ACTIVATE_LEFT].integer == 1);
        capped += c->attrs[SWIGLU_MODE].integer == SWIGLU_CAPPED;
        long_ones += case_work(c) > 512;
    }
    assert_in_range(capped, 150, 850);
    assert_in_range(long_ones, 100, 900);
    g_auto(op_case) giant = {0};
    assert_true(giant_case(&settings, 0, &giant));
    assert_true(case_work(&giant) > INT32_MAX && giant.operands[SWIGLU_Y].dtype == OPFUZZ_FLOAT4_E1M2);
}

static void assert_inputs_within(const op_case *c, double low, double high, int *ends) {
    for (int slot = 0; op_search_is_data(c->op, slot); slot++) {
        const operand *tensor = &c->operands[slot];
        int64_t count = operand_stored_count(tensor);
        for (int64_t i = count - 1; i >= 0; i -= 1 + i / 64) {
            double value = scalar_to_double(tensor->dtype, fill_element(&tensor->elements, tensor->dtype, i));
            assert_true(slot > 0 ? isfinite(value) : value >= low && value <= high);
            *ends += slot == 0 && value == high;
        }
    }
}

static void ranges_hold_for_every_operator(UNUSED_STATE) {
    for (int number = 0; number < op_count(); number++) {
        search_settings settings = {.ops = op_set_of(op_at(number)), .domain.finite = true};
        g_autofree char *range = g_strconcat(op_at(number)->operands[0].name, "=0.1:20", NULL);
        assert_true(domain_add_range(&settings.domain, range, NULL));
        g_autoptr(child_source) run = child_source_create(settings);
        int ends = 0;
        for (int i = 0; i < 600; i++) {
            assert_inputs_within(child_source_next(run), 0.1, 20, &ends);
        }
        assert_true(ends > 100);
        assert_true(giant_case(&settings, 2, &run->child));
        assert_inputs_within(&run->child, 0.1, 20, &ends);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attributes_that_follow_shapes_and_dtypes_are_narrowed),
        cmocka_unit_test(ranges_hold_for_every_operator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
