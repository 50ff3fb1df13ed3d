#include "harness/case/domain.h"

#include "harness/case/scalar.h"

#include <float.h>

static bool read_attr_value(const attr_spec *spec, const char *text, attr_value *value) {
    *value = (attr_value){0};
    if (spec->type == ATTR_REAL) {
        char *end = NULL;
        value->real = (float)g_ascii_strtod(text, &end);
        return *end == '\0' && !isnan(value->real);
    }
    for (const char *word = NULL; (word = attr_choice_name(spec, value->integer)) != NULL; value->integer++) {
        if (g_ascii_strcasecmp(word, text) == 0 || (spec->type == ATTR_BOOL && value->integer == 1)) {
            return g_ascii_strcasecmp(word, text) == 0;
        }
    }
    return spec->type == ATTR_INTEGER &&
           g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &value->integer, NULL);
}

int domain_attr_values(const call_domain *domain, const attr_spec *spec, attr_value values[DOMAIN_MAX_VALUES]) {
    for (const attr_limit *limit = domain->attrs; limit < domain->attrs + domain->attr_count; limit++) {
        if (g_str_equal(limit->name, spec->name)) {
            int count = 0;
            for (int i = 0; i < limit->count; i++) {
                attr_value value;
                if (read_attr_value(spec, limit->values[i], &value)) {
                    values[count++] = value;
                }
            }
            return count;
        }
    }
    return -1;
}

bool domain_has_attr_value(const call_domain *domain, const attr_spec *spec, attr_value value) {
    attr_value values[DOMAIN_MAX_VALUES];
    int count = domain_attr_values(domain, spec, values);
    for (int i = 0; i < count; i++) {
        if (spec->type == ATTR_REAL ? values[i].real == value.real : values[i].integer == value.integer) {
            return true;
        }
    }
    return count < 0;
}

bool domain_omits_later_value(const call_domain *domain, const attr_spec *spec, attr_value value) {
    attr_value values[DOMAIN_MAX_VALUES];
    return spec->later_values != 0 && (uint64_t)value.integer < 32 && (spec->later_values >> value.integer & 1) != 0 &&
           (domain_attr_values(domain, spec, values) < 0 || !domain_has_attr_value(domain, spec, value));
}

const attr_spec *domain_omitted_later_attr(const call_domain *domain, const op_case *c) {
    for (int i = 0; i < c->op->attr_count; i++) {
        if (domain_omits_later_value(domain, &c->op->attrs[i], c->attrs[i])) {
            return &c->op->attrs[i];
        }
    }
    return NULL;
}

bool domain_input_range(const call_domain *domain, const op_descriptor *op, int slot, double *low, double *high) {
    bool limited = domain->finite;
    *high = domain->finite ? DBL_MAX : INFINITY;
    *low = -*high;
    for (const range_limit *limit = domain->ranges; limit < domain->ranges + domain->range_count; limit++) {
        if (g_str_equal(limit->name, op->operands[slot].name)) {
            *low = MAX(*low, limit->low);
            *high = MIN(*high, limit->high);
            limited = true;
        }
    }
    return limited;
}

static bool is_within(opfuzz_dtype dtype, uint64_t bits, double low, double high) {
    double value = scalar_to_double(dtype, bits);
    return value >= low && value <= high;
}

bool operand_is_within(const operand *tensor, double low, double high) {
    const fill *recipe = &tensor->elements;
    opfuzz_dtype dtype = tensor->dtype;
    int64_t stored = operand_stored_count(tensor);
    bool within = true;
    if (recipe->kind == FILL_RAMP && stored > 0) {
        fill unpatched = *recipe;
        unpatched.patch_count = 0;
        within = is_within(dtype, fill_element(&unpatched, dtype, stored - 1), low, high);
    }
    int64_t used = recipe->kind == FILL_CYCLE || stored == 0 ? MIN(recipe->count, stored) : recipe->count;
    /* A sweep lists every value, so its dtype gets a loop that the compiler can widen. */
    bool single = dtype == OPFUZZ_FLOAT32 && recipe->width == sizeof(float);
    for (int64_t i = 0; single && i < used; i++) {
        float value = 0;
        memcpy(&value, recipe->values + i * (int64_t)sizeof value, sizeof value);
        within &= (value >= low) & (value <= high);
    }
    for (int64_t i = 0; !single && within && i < used; i++) {
        within = is_within(dtype, fill_value(recipe, i), low, high);
    }
    for (int i = 0; within && i < recipe->patch_count; i++) {
        within = recipe->patches[i].index >= stored || is_within(dtype, recipe->patches[i].bits, low, high);
    }
    return within;
}

bool domain_holds(const call_domain *domain, const op_case *c) {
    bool holds = true;
    for (int i = 0; holds && i < c->op->attr_count; i++) {
        holds = domain_has_attr_value(domain, &c->op->attrs[i], c->attrs[i]);
    }
    for (int slot = 0; holds && slot < c->op->input_count; slot++) {
        double low = 0;
        double high = 0;
        holds =
            !domain_input_range(domain, c->op, slot, &low, &high) || operand_is_within(&c->operands[slot], low, high);
    }
    return holds;
}
