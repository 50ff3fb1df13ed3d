#include "harness/formats/case_file/recipe.h"

#include "harness/formats/case_file/value.h"

#include <inttypes.h>

static const char *const kind_names[] = {[FILL_CYCLE] = "cycle", [FILL_SCATTER] = "scatter", [FILL_RAMP] = "ramp"};

static bool read_values(const json_t *values, fill_kind kind, operand *tensor, GError **error) {
    if (kind != FILL_RAMP && json_array_size(values) == 0) {
        return value_unexpected(values, "a list of at least one value", error);
    }
    fill_reset(&tensor->elements, kind, tensor->dtype, kind == FILL_RAMP ? 1 : (int64_t)json_array_size(values));
    for (int64_t i = 0; i < tensor->elements.count; i++) {
        uint64_t bits = 0;
        if (!value_read_element(kind == FILL_RAMP ? values : json_array_get(values, i), tensor->dtype, &bits, error)) {
            return false;
        }
        fill_set_value(&tensor->elements, i, bits);
    }
    return true;
}

static bool read_patches(const json_t *patches, operand *tensor, GError **error) {
    if (!json_is_array(patches)) {
        return value_unexpected(patches, "a list of [index, value] pairs", error);
    }
    for (size_t i = 0; i < json_array_size(patches); i++) {
        const json_t *pair = json_array_get(patches, i);
        fill_patch patch = {0};
        if (json_array_size(pair) != 2) {
            return value_unexpected(pair, "[index, value]", error);
        }
        if (!value_read_integer(json_array_get(pair, 0), &patch.index, error) ||
            !value_read_element(json_array_get(pair, 1), tensor->dtype, &patch.bits, error)) {
            return false;
        }
        if (patch.index < 0 || patch.index >= operand_stored_count(tensor)) {
            return fail(error, STATUS_BAD_INPUT, "index %" PRId64 " is outside the %" PRId64 " elements", patch.index,
                        operand_stored_count(tensor));
        }
        if (!fill_add_patch(&tensor->elements, patch.index, patch.bits)) {
            return fail(error, STATUS_BAD_INPUT, "more than the limit of %d patches", FILL_MAX_PATCHES);
        }
    }
    return true;
}

static bool read_seed(const json_t *value, uint64_t *seed, GError **error) {
    int64_t number = 0;
    bool plain = value_read_integer(value, &number, NULL) && number >= 0;
    *seed = (uint64_t)number;
    return plain ||
           (json_is_string(value) &&
            g_ascii_string_to_unsigned(json_string_value(value), 10, 0, UINT64_MAX, seed, NULL)) ||
           value_unexpected(value, "a whole number from 0 to 2^64 - 1", error);
}

static bool read_options(const json_t *recipe, operand *tensor, GError **error) {
    fill *elements = &tensor->elements;
    const json_t *member = json_object_get(recipe, "run");
    if (member != NULL && (!value_read_integer(member, &elements->run, NULL) || elements->run < 1)) {
        value_unexpected(member, "a whole number from 1 up", error);
        return fail_in(error, "run");
    }
    elements->step = elements->kind == FILL_RAMP;
    if ((member = json_object_get(recipe, "step")) != NULL && !value_read_integer(member, &elements->step, error)) {
        return fail_in(error, "step");
    }
    if ((member = json_object_get(recipe, "seed")) != NULL && !read_seed(member, &elements->seed, error)) {
        return fail_in(error, "seed");
    }
    member = json_object_get(recipe, "patches");
    return member == NULL || read_patches(member, tensor, error) || fail_in(error, "patches");
}

bool recipe_read(const json_t *recipe, operand *tensor, GError **error) {
    static const char *const any_keys[] = {"cycle", "scatter", "ramp", "run", "patches", "seed", "step", NULL};
    static const char *const own_key[] = {[FILL_SCATTER] = "seed", [FILL_RAMP] = "step"};
    for (fill_kind kind = FILL_CYCLE; kind <= FILL_RAMP; kind++) {
        const json_t *values = json_object_get(recipe, kind_names[kind]);
        const char *const keys[] = {kind_names[kind], "run", "patches", own_key[kind], NULL};
        if (values != NULL) {
            return value_check_keys(recipe, keys, error) &&
                   (read_values(values, kind, tensor, error) || fail_in(error, kind_names[kind])) &&
                   read_options(recipe, tensor, error);
        }
    }
    return value_check_keys(recipe, any_keys, error) &&
           fail(error, STATUS_BAD_INPUT, "a recipe needs one of \"cycle\", \"ramp\" and \"scatter\"");
}

static void append_patches(GString *out, const operand *tensor) {
    int written = 0;
    for (int i = 0; i < tensor->elements.patch_count; i++) {
        const fill_patch *patch = &tensor->elements.patches[i];
        if (patch->index >= 0 && patch->index < operand_stored_count(tensor)) {
            g_string_append_printf(out, "%s[%" PRId64 ", ", written++ == 0 ? ", \"patches\": [" : ", ", patch->index);
            value_append_element(out, tensor->dtype, patch->bits);
            g_string_append_c(out, ']');
        }
    }
    g_string_append(out, written > 0 ? "]" : "");
}

void recipe_append(GString *out, const operand *tensor) {
    const fill *recipe = &tensor->elements;
    bool zeros = recipe->kind == FILL_NONE || recipe->count == 0;
    fill_kind kind = zeros ? FILL_CYCLE : recipe->kind;
    g_string_append_printf(out, "{\"%s\": %s", kind_names[kind], kind == FILL_RAMP ? "" : "[");
    for (int64_t i = 0; i < (zeros || kind == FILL_RAMP ? 1 : recipe->count); i++) {
        g_string_append(out, i > 0 ? ", " : "");
        value_append_element(out, tensor->dtype, zeros ? 0 : fill_value(recipe, i));
    }
    if (kind == FILL_RAMP) {
        g_string_append_printf(out, ", \"step\": %" PRId64, recipe->step);
    } else if (kind == FILL_SCATTER) {
        /* In quotes where a tool that reads numbers as floats would change it. */
        g_string_append_printf(out, recipe->seed >> 53 != 0 ? "], \"seed\": \"%" PRIu64 "\"" : "], \"seed\": %" PRIu64,
                               recipe->seed);
    } else {
        g_string_append_c(out, ']');
    }
    if (recipe->run > 1) {
        g_string_append_printf(out, ", \"run\": %" PRId64, recipe->run);
    }
    append_patches(out, tensor);
    g_string_append_c(out, '}');
}
