#include "harness/formats/case_file/value.h"

#include "harness/base/names.h"
#include "harness/case/scalar.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <opfuzz/half.h>
#include <stdlib.h>

static const char pattern_prefix[] = "bits:";

static char *excerpt(const json_t *value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    char *start = text == NULL ? g_strdup("nothing") : g_strdup_printf("%.40s%s", text, strlen(text) > 40 ? "..." : "");
    free(text);
    return start;
}

bool value_unexpected(const json_t *value, const char *what, GError **error) {
    g_autofree char *text = excerpt(value);
    return fail(error, STATUS_BAD_INPUT, "expected %s, not %s", what, text);
}

bool value_check_keys(const json_t *object, const char *const *keys, GError **error) {
    if (!json_is_object(object)) {
        return value_unexpected(object, "an object", error);
    }
    const char *key = NULL;
    const json_t *member = NULL;
    json_object_foreach((json_t *)object, key, member) {
        if (!g_strv_contains(keys, key)) {
            return fail_suggesting(error, key, keys, "unknown key \"%.60s\"", key);
        }
    }
    return true;
}

static bool is_hexadecimal(const char *text) {
    return g_ascii_strncasecmp(text + (text[0] == '-' || text[0] == '+'), "0x", 2) == 0;
}

/* A finite number that is past binary64 comes back as infinity, with `finite` set. */
static bool as_double(const json_t *value, double *number, bool *finite) {
    *finite = true;
    if (!json_is_string(value)) {
        *number = json_number_value(value);
        return json_is_number(value);
    }
    const char *text = json_string_value(value);
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    *finite = isfinite(*number) || errno == ERANGE;
    return end != text && *end == '\0' && strchr(text, '(') == NULL;
}

static bool as_integer(const json_t *value, int64_t *number) {
    if (json_is_integer(value)) {
        *number = json_integer_value(value);
        return true;
    }
    if (json_is_string(value) &&
        g_ascii_string_to_signed(json_string_value(value), 10, INT64_MIN, INT64_MAX, number, NULL)) {
        return true;
    }
    /* From 2^53 on, reading it as a float may already have changed it. */
    double real = 0;
    bool finite = false;
    bool whole = as_double(value, &real, &finite) && fabs(real) < 0x1p53 && real == rint(real);
    *number = whole ? (int64_t)real : 0;
    return whole;
}

bool value_read_integer(const json_t *value, int64_t *number, GError **error) {
    return as_integer(value, number) || value_unexpected(value, "a whole number that fits 64 bits", error);
}

static bool parse_pattern(const char *text, opfuzz_dtype dtype, uint64_t *bits, GError **error) {
    const dtype_info *info = dtype_describe(dtype);
    const char *digits = g_ascii_strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
    return g_ascii_string_to_unsigned(digits, 16, 0, UINT64_MAX >> (64 - info->bits), bits, NULL) ||
           fail(error, STATUS_BAD_INPUT, "\"%.40s\" is not a hexadecimal pattern of %s, which has %d bits", text,
                info->name, info->bits);
}

bool value_read_pattern(const json_t *value, opfuzz_dtype dtype, uint64_t *bits, GError **error) {
    return json_is_string(value) ? parse_pattern(json_string_value(value), dtype, bits, error)
                                 : value_unexpected(value, "a hexadecimal pattern in quotes", error);
}

static bool is_pattern(const json_t *value) {
    return json_is_string(value) && g_str_has_prefix(json_string_value(value), pattern_prefix);
}

static bool cannot_hold(const json_t *value, const dtype_info *info, GError **error) {
    g_autofree char *text = excerpt(value);
    bool whole = info->family != DTYPE_FLOAT && info->family != DTYPE_POWER_OF_TWO;
    return fail(error, STATUS_BAD_INPUT, "%s cannot hold %s; its range is %sfrom %s to %s", info->name, text,
                whole ? "the whole numbers " : "",
                scalar_format(info->dtype, scalar_from_ordinal(info->dtype, INT64_MIN)).text,
                scalar_format(info->dtype, info->largest).text);
}

/* Whether it would round to a value past the dtype's ends, if the exponent went on. */
static bool is_past_range(const dtype_info *info, double number) {
    double top = scalar_to_double(info->dtype, info->largest);
    if (info->family == DTYPE_POWER_OF_TWO) {
        return number > 1.5 * top || number < 0.75 * scalar_to_double(info->dtype, 0);
    }
    double excess = fabs(number) - top;
    double half_step = (top - scalar_to_double(info->dtype, info->largest - 1)) / 2;
    return excess > half_step || (excess == half_step && info->largest % 2 != 0);
}

static bool read_whole_element(const json_t *value, const dtype_info *info, uint64_t *bits, GError **error) {
    int64_t number = json_is_true(value);
    bool whole = (info->family == DTYPE_BOOL && json_is_boolean(value)) || as_integer(value, &number);
    *bits = scalar_from_ordinal(info->dtype, number);
    return (whole && scalar_ordinal(info->dtype, *bits) == number) || cannot_hold(value, info, error);
}

bool value_read_element(const json_t *value, opfuzz_dtype dtype, uint64_t *bits, GError **error) {
    const dtype_info *info = dtype_describe(dtype);
    const char *text = json_string_value(value);
    if (is_pattern(value)) {
        return parse_pattern(text + strlen(pattern_prefix), dtype, bits, error);
    }
    if (info->family != DTYPE_FLOAT && info->family != DTYPE_POWER_OF_TWO) {
        return read_whole_element(value, info, bits, error);
    }
    double number = 0;
    bool finite = false;
    if (!as_double(value, &number, &finite)) {
        return value_unexpected(value, "a number, \"nan\", \"inf\" or \"-inf\"", error);
    }
    if (text != NULL && is_hexadecimal(text) && strpbrk(text, "pP.") == NULL) {
        return value_unexpected(value, "a hexadecimal float such as \"0x1.8p3\" (patterns go in \"bits\")", error);
    }
    *bits = scalar_from_double(dtype, number);
    bool held = finite ? !is_past_range(info, number) : isnan(number) ? info->quiet_nan != 0 : info->has_infinity;
    return held || cannot_hold(value, info, error);
}

static bool read_real_attr(const json_t *value, float *real, GError **error) {
    uint64_t bits = 0;
    double number = 0;
    bool finite = false;
    if (as_double(value, &number, &finite)) {
        bits = scalar_from_double(OPFUZZ_FLOAT32, number);
    } else if (!value_read_element(value, OPFUZZ_FLOAT32, &bits, error)) {
        return false;
    }
    *real = opfuzz_bits_to_float((uint32_t)bits);
    return true;
}

bool value_read_attr(const json_t *value, const attr_spec *spec, attr_value *attr, GError **error) {
    const char *text = json_string_value(value);
    opfuzz_dtype dtype = 0;
    if (spec->type == ATTR_REAL) {
        return read_real_attr(value, &attr->real, error);
    }
    if (spec->type == ATTR_BOOL && json_is_boolean(value)) {
        attr->integer = json_is_true(value);
    } else if (spec->type == ATTR_CHOICE && text != NULL) {
        /* An unknown word ends one past the list, which makes the call invalid. */
        attr->integer = 0;
        while (spec->choices[attr->integer] != NULL && strcmp(spec->choices[attr->integer], text) != 0) {
            attr->integer++;
        }
    } else if (text != NULL && g_str_has_suffix(spec->name, "type") && dtype_parse(text, &dtype, NULL)) {
        attr->integer = dtype;
    } else if (!as_integer(value, &attr->integer) || !attr_holds(spec, attr->integer)) {
        return value_unexpected(value,
                                spec->type == ATTR_BOOL     ? "true or false"
                                : spec->type == ATTR_CHOICE ? "a word in quotes"
                                                            : "a whole number that fits 64 bits",
                                error);
    }
    return true;
}

bool value_is_plain(opfuzz_dtype dtype, uint64_t bits) {
    return dtype == OPFUZZ_BOOL ? bits <= 1 : !scalar_is_nan(dtype, bits) || bits == dtype_describe(dtype)->quiet_nan;
}

void value_append_element(GString *out, opfuzz_dtype dtype, uint64_t bits) {
    if (!value_is_plain(dtype, bits)) {
        g_string_append_printf(out, "\"%s%0*" PRIx64 "\"", pattern_prefix, dtype_describe(dtype)->bits / 4, bits);
        return;
    }
    scalar_text value = scalar_format(dtype, bits);
    bool quoted = strchr(value.text, 'n') != NULL || strcmp(value.text, "-0") == 0;
    g_string_append_printf(out, quoted ? "\"%s\"" : "%s", value.text);
}

void value_append_pattern(GString *out, opfuzz_dtype dtype, uint64_t bits) {
    g_string_append_printf(out, "\"%0*" PRIx64 "\"", dtype_describe(dtype)->bits / 4, bits);
}

void value_append_attr(GString *out, const attr_spec *spec, attr_value attr) {
    const char *word = attr_choice_name(spec, attr.integer);
    if (spec->type == ATTR_REAL) {
        value_append_element(out, OPFUZZ_FLOAT32, opfuzz_float_to_bits(attr.real));
    } else if (word != NULL) {
        g_autoptr(json_t) value = spec->type == ATTR_BOOL ? json_boolean(attr.integer) : json_string(word);
        g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
        g_string_append(out, text);
    } else if (spec->type == ATTR_CHOICE && attr.integer == g_strv_length((char **)spec->choices)) {
        g_string_append(out, "\"unknown\"");
    } else {
        g_string_append_printf(out, "%" PRId64, attr.integer);
    }
}
