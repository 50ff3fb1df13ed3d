#include "harness/case/dtype.h"

#include "harness/base/names.h"

#include <string.h>

const dtype_info dtype_table[DTYPE_COUNT] = {
    {"float32", {"fp32", "f32", "float"}, OPFUZZ_FLOAT32, DTYPE_FLOAT, 32, 23, 127, true, 0x7f7fffff, 0x7fc00000},
    {"float16", {"fp16", "f16", "half"}, OPFUZZ_FLOAT16, DTYPE_FLOAT, 16, 10, 15, true, 0x7bff, 0x7e00},
    {"bfloat16", {"bf16"}, OPFUZZ_BFLOAT16, DTYPE_FLOAT, 16, 7, 127, true, 0x7f7f, 0x7fc0},
    {"float64",
     {"fp64", "f64", "double"},
     OPFUZZ_FLOAT64,
     DTYPE_FLOAT,
     64,
     52,
     1023,
     true,
     0x7fefffffffffffff,
     0x7ff8000000000000},
    {"int8", {"i8"}, OPFUZZ_INT8, DTYPE_SIGNED, 8, 0, 0, false, INT8_MAX, 0},
    {"uint8", {"u8"}, OPFUZZ_UINT8, DTYPE_UNSIGNED, 8, 0, 0, false, UINT8_MAX, 0},
    {"int16", {"i16", "short"}, OPFUZZ_INT16, DTYPE_SIGNED, 16, 0, 0, false, INT16_MAX, 0},
    {"int32", {"i32", "int"}, OPFUZZ_INT32, DTYPE_SIGNED, 32, 0, 0, false, INT32_MAX, 0},
    {"int64", {"i64", "long"}, OPFUZZ_INT64, DTYPE_SIGNED, 64, 0, 0, false, INT64_MAX, 0},
    {"bool", {"boolean"}, OPFUZZ_BOOL, DTYPE_BOOL, 8, 0, 0, false, 1, 0},
    {"float8_e4m3fn", {"fp8_e4m3fn", "e4m3fn", "e4m3"}, OPFUZZ_FLOAT8_E4M3FN, DTYPE_FLOAT, 8, 3, 7, false, 0x7e, 0x7f},
    {"float8_e5m2", {"fp8_e5m2", "e5m2"}, OPFUZZ_FLOAT8_E5M2, DTYPE_FLOAT, 8, 2, 15, true, 0x7b, 0x7e},
    {"float8_e8m0",
     {"fp8_e8m0", "e8m0", "float8_e8m0fnu"},
     OPFUZZ_FLOAT8_E8M0,
     DTYPE_POWER_OF_TWO,
     8,
     0,
     127,
     false,
     0xfe,
     0xff},
    {"float4_e2m1", {"fp4_e2m1", "e2m1", "float4_e2m1fn"}, OPFUZZ_FLOAT4_E2M1, DTYPE_FLOAT, 4, 1, 1, false, 7, 0},
    {"float4_e1m2", {"fp4_e1m2", "e1m2"}, OPFUZZ_FLOAT4_E1M2, DTYPE_FLOAT, 4, 2, 1, false, 7, 0},
};

const dtype_info *dtype_describe(opfuzz_dtype dtype) {
    for (const dtype_info *info = dtype_table; info < dtype_table + DTYPE_COUNT; info++) {
        if (info->dtype == dtype) {
            return info;
        }
    }
    return NULL;
}

const char *dtype_name(opfuzz_dtype dtype) {
    return dtype_describe(dtype)->name;
}

int dtype_size(opfuzz_dtype dtype) {
    return (dtype_describe(dtype)->bits + 7) / 8;
}

bool dtype_is_float(opfuzz_dtype dtype) {
    return dtype_describe(dtype)->family == DTYPE_FLOAT;
}

bool dtype_is_wide_float(opfuzz_dtype dtype) {
    return dtype_is_float(dtype) && dtype_size(dtype) > 1;
}

int64_t dtype_bytes(opfuzz_dtype dtype, int64_t count) {
    return dtype_is_packed(dtype) ? (count + 1) / 2 : count * dtype_size(dtype);
}

int64_t dtype_offset_of_byte(opfuzz_dtype dtype, int64_t byte) {
    int64_t size = dtype_size(dtype);
    return dtype_is_packed(dtype) ? 2 * byte : (byte < 0 ? byte - size + 1 : byte) / size;
}

static const char *without_prefix(const char *text) {
    static const char *const prefixes[] = {"DT_", "ACL_", "torch.", "np.", "numpy."};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_ascii_strncasecmp(text, prefixes[i], strlen(prefixes[i])) == 0) {
            return text + strlen(prefixes[i]);
        }
    }
    return text;
}

static bool goes_by(const dtype_info *info, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(info->aliases) && info->aliases[i] != NULL; i++) {
        if (names_match(name, info->aliases[i])) {
            return true;
        }
    }
    return names_match(name, info->name);
}

bool dtype_parse(const char *text, opfuzz_dtype *dtype, GError **error) {
    const char *name = without_prefix(text);
    const char *names[DTYPE_COUNT + 1] = {NULL};
    for (int i = 0; i < DTYPE_COUNT; i++) {
        if (goes_by(&dtype_table[i], name)) {
            *dtype = dtype_table[i].dtype;
            return true;
        }
        names[i] = dtype_table[i].name;
    }
    return fail_suggesting(error, name, names, "unknown dtype \"%s\"", text);
}
