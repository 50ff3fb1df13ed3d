#include "harness/formats/case_file/case_file.h"

#include "tests/search/children.h"

static bool seen[FEATURE_COUNT];
static int news;

static void hit(uint32_t feature) {
    assert_true(feature < FEATURE_COUNT);
    news += !seen[feature];
    seen[feature] = true;
}

static int count_news(const op_case *c, const verdict *result) {
    news = 0;
    features_collect(c, result, hit);
    return news;
}

static verdict *start(outcome ending) {
    verdict *result = g_new0(verdict, 1);
    result->outcome = ending;
    result->valid = true;
    memset(seen, 0, sizeof seen);
    return result;
}

static void each_step_toward_the_edge_is_new(UNUSED_STATE) {
    static const float margins[] = {0, 0.3F, 0.6F, 0.9F, 0.97F, 0.99F, 1};
    g_autofree verdict *result = start(OUTCOME_PASS);
    g_auto(op_case) c = {0};
    assert_true(case_file_read(SOURCE_ROOT "/corpora/seeds/xlog1py/vector.json", INT64_MAX, &c, NULL, NULL));
    result->tally.rules_reached = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(margins); i++) {
        result->tally.worst_margin[0] = margins[i];
        assert_int_not_equal(count_news(&c, result), 0);
        assert_int_equal(count_news(&c, result), 0);
    }
    c.operands[0].offset = 1;
    assert_int_not_equal(count_news(&c, result), 0);
    fill_set_value(&c.operands[1].elements, 3, 1);
    assert_int_not_equal(count_news(&c, result), 0);
}

/* Each change is the only thing that tells its case from those before it. */
static void each_family_tells_its_own_difference(UNUSED_STATE) {
    g_autofree verdict *result = start(OUTCOME_PASS);
    g_auto(op_case) c = {0};
    case_reset(&c, &cummin_descriptor);
    c.operands[0].dtype = OPFUZZ_FLOAT32;
    operand_set_shape(&c.operands[0], 2, (int64_t[]){4, 4});
    fill_reset(&c.operands[0].elements, FILL_CYCLE, OPFUZZ_FLOAT32, 2);
    fill_set_value(&c.operands[0].elements, 0, 0);
    fill_set_value(&c.operands[0].elements, 1, 1);
    case_infer_outputs(&c);
    count_news(&c, result);
    fill_set_value(&c.operands[0].elements, 0, 1); /* the same classes of value, with another one last */
    fill_set_value(&c.operands[0].elements, 1, 0);
    assert_int_equal(count_news(&c, result), 1);
    c.attrs[0].integer = 0; /* the operator's own */
    assert_int_not_equal(count_news(&c, result), 0);
    c.operands[2].strides[0] = 5; /* its layout, and the rank and tail of a call that is not plain */
    assert_int_equal(count_news(&c, result), 3);
    result->tally.rules_reached = 2; /* a rule, and its margin */
    assert_int_equal(count_news(&c, result), 2);
    result->tally.worst_ulps = 0.9;
    assert_int_equal(count_news(&c, result), 1);
    result->valid = false;
    for (int i = 0; i < 2; i++) {
        g_snprintf(result->reason, sizeof result->reason, "rule %d", i);
        assert_int_equal(count_news(&c, result), 1);
    }
}

static void skipped_cases_earn_one_feature_an_operator(UNUSED_STATE) {
    g_autoptr(child_source) run = child_source_create((search_settings){0});
    g_autofree verdict *result = start(OUTCOME_SKIP);
    int total = 0;
    for (int i = 0; i < 500; i++) {
        total += count_news(child_source_next(run), result);
    }
    assert_int_equal(total, op_count());
}

static void the_corpus_stays_small(UNUSED_STATE) {
    g_autoptr(child_source) run = child_source_create((search_settings){0});
    g_autofree verdict *result = start(OUTCOME_PASS);
    int kept = 0;
    int large = 0;
    for (int i = 0; i < 20000; i++) {
        const op_case *c = child_source_next(run);
        bool novel = count_news(c, result) > 0;
        kept += novel;
        large += novel && case_work(c) > 1 << 13;
    }
    assert_in_range(kept, 500, 2500);
    assert_in_range(large, 1, 5 * op_count());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_toward_the_edge_is_new),
        cmocka_unit_test(each_family_tells_its_own_difference),
        cmocka_unit_test(skipped_cases_earn_one_feature_an_operator),
        cmocka_unit_test(the_corpus_stays_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
