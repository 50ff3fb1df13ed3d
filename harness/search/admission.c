#include "harness/search/admission.h"

#include "harness/case/circumstances.h"
#include "harness/case/limits.h"
#include "harness/search/breeding.h"
#include "harness/search/op_search.h"

enum { SEARCH_MEMORY = 450 << 20, SMALLEST_CALL = 4 };

int64_t admission_memory(const search_settings *settings) {
    return settings->memory_limit > 0 ? MIN(settings->memory_limit, SEARCH_MEMORY) : SEARCH_MEMORY;
}

int64_t admission_elements(const search_settings *settings) {
    return settings->max_elements > 0 ? MAX(settings->max_elements, SMALLEST_CALL) : INT64_MAX;
}

/* A control input's dtype narrows an operator that runs anyway; it selects none. */
static bool names_a_dtype_of(const search_settings *settings, const op_descriptor *op) {
    dtype_set selecting = op->dtypes;
    for (int slot = 0; slot < op->operand_count; slot++) {
        selecting |= slot >= op->input_count || op_search_is_data(op, slot) ? op_search_of(op)->own_dtypes[slot] : 0;
    }
    return settings->dtypes == 0 || (settings->dtypes & selecting) != 0;
}

/* Attributes depend on one another, so only trying tells whether the values that are left make a valid call. */
static bool domain_leaves_a_call(const search_settings *settings, const op_descriptor *op) {
    if (settings->domain.attr_count + settings->domain.range_count == 0) {
        return true;
    }
    draft d = {.settings = settings};
    bool found = breed_small(&d, op);
    case_release(&d.call);
    return found;
}

op_set search_possible_ops(const search_settings *settings) {
    op_set possible = {0};
    for (int number = 0; number < op_count(); number++) {
        if (op_set_has(settings->ops, op_at(number)) && names_a_dtype_of(settings, op_at(number)) &&
            domain_leaves_a_call(settings, op_at(number))) {
            op_set_add(&possible, op_at(number));
        }
    }
    return possible;
}

static bool keeps_dtype(const search_settings *settings, const op_case *c, int slot) {
    dtype_set allowed = op_search_dtypes(c->op, slot, settings);
    allowed = allowed == 0 && slot < c->op->input_count ? op_search_dtypes(c->op, 0, settings) : allowed;
    return (allowed & settings->dtypes) == 0 || (allowed & DTYPE_BIT(c->operands[slot].dtype)) != 0;
}

static bool has_canonical_strides(const operand *tensor) {
    operand dense;
    operand_set_shape(&dense, tensor->rank, tensor->shape);
    return memcmp(dense.strides, tensor->strides, (size_t)tensor->rank * sizeof(int64_t)) == 0;
}

static bool is_broadcast(const op_case *c, int slot) {
    const operand *tensor = &c->operands[slot];
    const op_search *hooks = op_search_of(c->op);
    if (operand_stored_count(tensor) < operand_count(tensor)) {
        return true;
    }
    return hooks->broadcasts && op_search_is_data(c->op, slot) && !c->operands[0].absent &&
           (hooks->is_stretched != NULL ? hooks->is_stretched(c, slot) : !operand_same_shape(tensor, &c->operands[0]));
}

bool admission_keeps_form(const search_settings *settings, const op_case *c) {
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        if (!c->operands[slot].absent &&
            (!keeps_dtype(settings, c, slot) || (settings->no_broadcast && is_broadcast(c, slot)) ||
             (settings->contiguous_only && !has_canonical_strides(&c->operands[slot])))) {
            return false;
        }
    }
    return op_set_has(settings->ops, c->op) && (settings->in_place || !case_is_in_place(c)) &&
           names_a_dtype_of(settings, c->op) && domain_holds(&settings->domain, c) &&
           (!settings->no_later_values || domain_omitted_later_attr(&settings->domain, c) == NULL);
}

bool search_admits(const search_settings *settings, const op_case *c) {
    return admission_keeps_form(settings, c) && case_check_size(c, admission_memory(settings), NULL) &&
           (settings->max_elements == 0 || case_work(c) <= admission_elements(settings)) &&
           (settings->invalid || case_broken_rule(c) == NULL);
}
