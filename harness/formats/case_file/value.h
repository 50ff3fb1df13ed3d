/* Single values in JSON: elements, attributes and whole numbers. */
#ifndef OPFUZZ_FORMATS_CASE_FILE_VALUE_H
#define OPFUZZ_FORMATS_CASE_FILE_VALUE_H

#include "harness/base/json.h"
#include "harness/case/registry.h"

/* Fails with "expected WHAT, not" and the start of the value. */
bool value_unexpected(const json_t *value, const char *what, GError **error);

/* Fails unless `object` is one, with no keys but the NULL-terminated `keys`. */
bool value_check_keys(const json_t *object, const char *const *keys, GError **error);

bool value_read_integer(const json_t *value, int64_t *number, GError **error);

/* A member of `data`, or a value in a recipe. */
bool value_read_element(const json_t *value, opfuzz_dtype dtype, uint64_t *bits, GError **error);

/* A member of `bits`. */
bool value_read_pattern(const json_t *value, opfuzz_dtype dtype, uint64_t *bits, GError **error);

bool value_read_attr(const json_t *value, const attr_spec *spec, attr_value *attr, GError **error);

/* Whether `data` can spell it with no bit pattern. */
bool value_is_plain(opfuzz_dtype dtype, uint64_t bits);

/* These append JSON that reads back bit for bit. */
void value_append_element(GString *out, opfuzz_dtype dtype, uint64_t bits);
void value_append_pattern(GString *out, opfuzz_dtype dtype, uint64_t bits);
void value_append_attr(GString *out, const attr_spec *spec, attr_value attr);

#endif
