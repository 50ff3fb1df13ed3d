#include "harness/case/prototype.h"

#include "harness/case/registry.h"

op_parameter op_parameter_at(const op_descriptor *op, int place) {
    uint32_t attrs = op->attr_places != 0 ? op->attr_places : ((UINT32_C(1) << op->attr_count) - 1) << op->input_count;
    int attrs_before = __builtin_popcount(attrs & ((UINT32_C(1) << place) - 1));
    bool is_attr = (attrs >> place & 1) != 0;
    return (op_parameter){is_attr, is_attr ? attrs_before : place - attrs_before};
}

char *op_prototype(const op_descriptor *op, bool named) {
    static const char *const types[] = {
        [ATTR_INTEGER] = "int64_t ", [ATTR_BOOL] = "bool ", [ATTR_REAL] = "float ", [ATTR_CHOICE] = "int64_t "};
    GString *text = g_string_new(NULL);
    g_string_printf(text, "opfuzz_status opfuzz_%s(", op->snake_name);
    for (int place = 0; place < op->operand_count + op->attr_count; place++) {
        op_parameter parameter = op_parameter_at(op, place);
        if (!parameter.is_attr) {
            g_string_append_printf(text, "const opfuzz_tensor *%s, ", named ? op->operands[parameter.number].name : "");
        } else if (!op->attrs_in_struct) {
            const attr_spec *spec = &op->attrs[parameter.number];
            g_string_append_printf(text, "%s%s, ", types[spec->type], named ? spec->name : "");
        } else if (parameter.number == 0) {
            g_string_append_printf(text, "const opfuzz_%s_attrs *%s, ", op->snake_name, named ? "attrs" : "");
        }
    }
    return g_string_free(g_string_append_c(g_string_truncate(text, text->len - 2), ')'), FALSE);
}

bool op_owns_its_name(const op_descriptor *op) {
    for (int number = 0; number < op->number; number++) {
        const op_descriptor *first = op_at(number);
        if (first->definition != NULL && g_str_equal(first->snake_name, op->snake_name)) {
            g_autofree char *ours = op_prototype(op, true);
            g_autofree char *theirs = op_prototype(first, true);
            return g_str_equal(ours, theirs);
        }
    }
    return true;
}

char *op_formula_prototypes(bool for_message) {
    GString *text = g_string_new("");
    for (int number = 0; number < op_count(); number++) {
        g_autofree char *prototype = op_prototype(op_at(number), for_message);
        if (op_at(number)->definition != NULL && op_owns_its_name(op_at(number)) &&
            strstr(text->str, prototype) == NULL) {
            g_string_append_printf(text, "%s%s;", for_message ? "\n    " : "", prototype);
        }
    }
    return g_string_free(text, FALSE);
}
