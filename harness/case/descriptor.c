#include "harness/case/descriptor.h"

bool op_output_enabled(const op_case *c, int slot) {
    return c->op->output_enabled == NULL || c->op->output_enabled(c, slot);
}

int op_slot_named(const op_descriptor *op, const char *name) {
    int slot = op->operand_count - 1;
    while (slot >= 0 && !g_str_equal(op->operands[slot].name, name)) {
        slot--;
    }
    return slot;
}

int op_attr_named(const op_descriptor *op, const char *name) {
    int attr = op->attr_count - 1;
    while (attr >= 0 && !g_str_equal(op->attrs[attr].name, name)) {
        attr--;
    }
    return attr;
}

const char *attr_choice_name(const attr_spec *spec, int64_t value) {
    if (spec->type == ATTR_BOOL) {
        return value != 0 ? "true" : "false";
    }
    bool listed = spec->type == ATTR_CHOICE && value >= 0 && value < g_strv_length((char **)spec->choices);
    return listed ? spec->choices[value] : NULL;
}

bool attr_is_default(const attr_spec *spec, attr_value value) {
    return spec->type == ATTR_REAL ? value.real == spec->initial.real : value.integer == spec->initial.integer;
}

bool attr_holds(const attr_spec *spec, int64_t value) {
    if (spec->type == ATTR_BOOL) {
        return value == 0 || value == 1;
    }
    return spec->type != ATTR_CHOICE || (value >= INT32_MIN && value <= INT32_MAX);
}
