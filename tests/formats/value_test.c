/* How numbers and Python literals are read. */
#include "harness/formats/case_file/value.h"
#include "harness/formats/literal.h"
#include "harness/formats/source_text.h"
#include "tests/unit.h"

#include <stdlib.h>

static bool read_element(const char *json, opfuzz_dtype dtype, uint64_t *bits) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "[%s]", json);
    g_autoptr(json_t) list = source_parse_json(text, NULL);
    assert_non_null(list);
    return value_read_element(json_array_get(list, 0), dtype, bits, NULL);
}

static void values_round_to_nearest_even(UNUSED_STATE) {
    static const struct {
        const char *json;
        opfuzz_dtype dtype;
        uint64_t bits;
    } rows[] = {
        {"-0", OPFUZZ_FLOAT16, 0x8000},
        {"-0.0", OPFUZZ_FLOAT16, 0x8000},
        {"\"-0\"", OPFUZZ_INT8, 0},
        {"NaN", OPFUZZ_FLOAT32, 0x7fc00000},
        {"-Infinity", OPFUZZ_BFLOAT16, 0xff80},
        {"\"0x1.8p1\"", OPFUZZ_FLOAT32, 0x40400000},
        {"\"bits:7fa00001\"", OPFUZZ_FLOAT32, 0x7fa00001},
        {"2049", OPFUZZ_FLOAT16, 0x6800},
        {"2051", OPFUZZ_FLOAT16, 0x6802},
        {"2049.00001", OPFUZZ_FLOAT16, 0x6801}, /* through binary32 it would be a tie */
        {"65519.9", OPFUZZ_FLOAT16, 0x7bff},
        {"1e-30", OPFUZZ_FLOAT16, 0},
        {"18446744073709551616", OPFUZZ_FLOAT32, 0x5f800000},
        {"9007199254740993", OPFUZZ_INT64, 0x20000000000001},
        {"-9223372036854775808", OPFUZZ_INT64, UINT64_C(1) << 63},
        {"3.0", OPFUZZ_INT32, 3},
        {"true", OPFUZZ_BOOL, 1},
        {"464", OPFUZZ_FLOAT8_E4M3FN, 0x7e},
        {"0.25", OPFUZZ_FLOAT8_E8M0, 125},
        {"-6.9", OPFUZZ_FLOAT4_E2M1, 0xf},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        uint64_t bits = 0;
        assert_true(read_element(rows[i].json, rows[i].dtype, &bits));
        assert_int_equal(bits, rows[i].bits);
    }
}

static void values_past_a_dtype_are_refused(UNUSED_STATE) {
    static const struct {
        const char *json;
        opfuzz_dtype dtype;
    } rows[] = {
        {"65520", OPFUZZ_FLOAT16},
        {"1e39", OPFUZZ_FLOAT32},
        {"1e999", OPFUZZ_FLOAT64},
        {"465", OPFUZZ_FLOAT8_E4M3FN},
        {"\"inf\"", OPFUZZ_FLOAT8_E4M3FN},
        {"7", OPFUZZ_FLOAT4_E2M1},
        {"NaN", OPFUZZ_FLOAT4_E1M2},
        {"0", OPFUZZ_FLOAT8_E8M0},
        {"128", OPFUZZ_INT8},
        {"-1", OPFUZZ_UINT8},
        {"1.5", OPFUZZ_INT32},
        {"2", OPFUZZ_BOOL},
        {"null", OPFUZZ_FLOAT32},
        {"\"1,5\"", OPFUZZ_FLOAT32},
        {"\"0x3f800000\"", OPFUZZ_FLOAT32},
        {"\"bits:10\"", OPFUZZ_FLOAT4_E2M1},
        {"9223372036854775808", OPFUZZ_INT64},
        {"9007199254740993.0", OPFUZZ_INT64},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        uint64_t bits = 0;
        if (read_element(rows[i].json, rows[i].dtype, &bits)) {
            fail_msg("%s was taken", rows[i].json);
        }
    }
}

static void literals_read_as_in_python(UNUSED_STATE) {
    static const char *const rows[][2] = {
        {"((2, 64), None,)", "[[2,64],null]"},
        {"((2, 64))", "[2,64]"},
        {"(3,), ()", "[[3],[]]"},
        {"{'a': True, \"b\": [1.00E+02, -0, 7L]}", "{\"a\":true,\"b\":[100.0,\"-0\",7]}"},
        {"(-inf, float('inf'), nan)", "[\"-inf\",\"inf\",\"nan\"]"},
        {"'it\\'s'", "\"it's\""},
        {"2*3", NULL},
        {"len('a')", NULL},
        {"(1 2)", NULL},
        {"(1,", NULL},
        {"{1: 2}", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(json_t) value = literal_parse(rows[i][0], NULL);
        char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
        assert_string_equal(text != NULL ? text : "refused", rows[i][1] != NULL ? rows[i][1] : "refused");
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_round_to_nearest_even),
                                       cmocka_unit_test(values_past_a_dtype_are_refused),
                                       cmocka_unit_test(literals_read_as_in_python)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
