#include "harness/case/descriptor.h"

#include "harness/base/names.h"

const op_descriptor *const op_table[OP_COUNT] = {
#define OPFUZZ_OPERATOR(name) &name##_descriptor,
#include <opfuzz/operators.inc>
#undef OPFUZZ_OPERATOR
};

int op_number(const op_descriptor *op) {
    int number = 0;
    while (number < OP_COUNT - 1 && op_table[number] != op) {
        number++;
    }
    return number;
}

bool op_set_has(op_set set, const op_descriptor *op) {
    return (set >> op_number(op) & 1) != 0;
}

const op_descriptor *op_find(const char *name, GError **error) {
    const char *names[OP_COUNT + 1] = {NULL};
    for (int i = 0; i < OP_COUNT; i++) {
        if (names_match(name, op_table[i]->name)) {
            return op_table[i];
        }
        names[i] = op_table[i]->name;
    }
    g_autofree char *hint = names_suggest(name, names);
    fail(error, STATUS_BAD_INPUT, "unknown operator \"%s\"; %s", name, hint);
    return NULL;
}

bool op_output_enabled(const op_case *c, int slot) {
    return c->op->output_enabled == NULL || c->op->output_enabled(c, slot);
}

const char *attr_choice_name(const attr_spec *spec, int64_t value) {
    if (spec->type == ATTR_BOOL) {
        return value != 0 ? "true" : "false";
    }
    bool listed = spec->type == ATTR_CHOICE && value >= 0 && value < g_strv_length((char **)spec->choices);
    return listed ? spec->choices[value] : NULL;
}

bool attr_holds(const attr_spec *spec, int64_t value) {
    if (spec->type == ATTR_BOOL) {
        return value == 0 || value == 1;
    }
    return spec->type != ATTR_CHOICE || (value >= INT32_MIN && value <= INT32_MAX);
}

char *op_set_format(op_set set) {
    GString *text = g_string_new("");
    for (int op = 0; op < OP_COUNT; op++) {
        if (op_set_has(set, op_table[op])) {
            g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", op_table[op]->name);
        }
    }
    return g_string_free(text, FALSE);
}
