#include "harness/case/step_text.h"

#include "harness/case/dtype.h"

/* A move that has one operand only picks and orders elements, so it goes by that operand's name. */
static void append_name(GString *text, const formula_binding *binding, int number) {
    const formula_step *steps = binding->variant->steps;
    while (formula_op_is_move(steps[number].op) && steps[number].op != STEP_CONCATENATE) {
        number = steps[number].args[0];
    }
    const formula_step *step = &steps[number];
    if (step->op == STEP_PARAMETER) {
        g_string_append(text, binding->graph->parameters[step->parameter].name);
    } else if (step->op == STEP_CONSTANT && step->value_count == 1) {
        g_string_append_printf(text, "%g", step->values[0]);
    } else if (step->op == STEP_EXTENT) {
        g_string_append_printf(text, "%" G_GINT64_FORMAT, binding->steps[number].start);
    } else {
        g_string_append_printf(text, "t%d", number);
    }
}

char *step_text(const formula_binding *binding, int step) {
    static const char *const signs[STEP_KINDS] = {
        [STEP_ADD] = "+", [STEP_SUB] = "-", [STEP_MUL] = "*", [STEP_DIV] = "/",   [STEP_POW] = "**",
        [STEP_LT] = "<",  [STEP_LE] = "<=", [STEP_GT] = ">",  [STEP_GE] = ">=",   [STEP_EQ] = "==",
        [STEP_NE] = "!=", [STEP_AND] = "&", [STEP_OR] = "|",  [STEP_MATMUL] = "@"};
    const formula_step *own = &binding->variant->steps[step];
    const char *sign = signs[own->op];
    GString *text = g_string_new(NULL);
    append_name(text, binding, step);
    if (own->op == STEP_PARAMETER || own->op == STEP_EXTENT || (own->op == STEP_CONSTANT && own->value_count == 1)) {
        return g_string_free(text, FALSE);
    }
    g_string_append_printf(text, sign != NULL ? " = " : " = %s(", formula_op_name(own->op));
    for (int i = 0; i < own->arg_count; i++) {
        if (i > 0) {
            g_string_append_printf(text, sign != NULL ? " %s " : ", ", sign);
        }
        append_name(text, binding, own->args[i]);
    }
    if (own->op == STEP_ASTYPE || own->op == STEP_ROUNDED) {
        g_string_append_printf(text, ", %s",
                               dtype_name(own->dtype == FORMULA_CALL_DTYPE ? binding->dtype : own->dtype));
    }
    g_string_append(text, sign != NULL ? "" : ")");
    return g_string_free(text, FALSE);
}

char *step_text_with_line(const formula_binding *binding, int step) {
    g_autofree char *text = step_text(binding, step);
    int line = binding->variant->steps[step].line;
    return line > 0 ? g_strdup_printf("%s (%s:%d)", text, binding->graph->source, line) : g_steal_pointer(&text);
}
