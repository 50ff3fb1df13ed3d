#include "harness/targets/python/question.h"

#include <inttypes.h>
#include <stdio.h>

/* The question is written as text: under AddressSanitizer, a tree of JSON values costs more than the rest of the call.
 * Names need no escaping, and a choice, which is a user's text, goes in hexadecimal. */

static void append_number(GString *text, int64_t number) {
    if (number >= 0 && number < 10) { /* most are, and snprintf is slow under the sanitizer */
        g_string_append_c(g_string_append_c(text, (char)('0' + number)), ',');
        return;
    }
    char digits[24];
    g_string_append_len(text, digits, snprintf(digits, sizeof digits, "%" PRId64 ",", number));
}

static void append_name(GString *text, const char *name) {
    g_string_append(g_string_append(g_string_append_c(text, '"'), name), "\",");
}

static void append_text(GString *text, const char *words) {
    g_string_append_c(text, '"');
    for (const char *byte = words; *byte != '\0'; byte++) {
        g_string_append_printf(text, "%02x", (unsigned char)*byte);
    }
    g_string_append(text, "\",");
}

static void open_list(GString *text) {
    g_string_append_c(text, '[');
}

/* Every item ends with a comma, which the last must lose. */
static void close_list(GString *text) {
    g_string_append(g_string_truncate(text, text->len - (text->str[text->len - 1] == ',')), "],");
}

static void append_numbers(GString *text, const int64_t *numbers, int32_t count) {
    open_list(text);
    for (int i = 0; i < count; i++) {
        append_number(text, numbers[i]);
    }
    close_list(text);
}

static void append_input(GString *text, const operand *tensor, const mirror_place *place) {
    if (tensor->absent) {
        g_string_append(text, "null,");
        return;
    }
    open_list(text);
    append_name(text, dtype_name(tensor->dtype));
    append_numbers(text, tensor->shape, tensor->rank);
    append_numbers(text, tensor->strides, tensor->rank);
    append_number(text, operand_count(tensor) > 0 ? tensor->offset : 0);
    append_number(text, place->storage);
    close_list(text);
}

/* Starts [name, form, value] if the function takes the keyword. `form` names the value's converter in the worker. */
static bool open_keyword(GString *text, const json_t *taken, const char *name, const char *form) {
    if (!function_takes(taken, name)) {
        return false;
    }
    open_list(text);
    append_name(text, name);
    append_name(text, form);
    return true;
}

static void append_attribute(GString *text, const json_t *taken, const attr_spec *spec, attr_value value) {
    const char *form = spec->type == ATTR_REAL ? "real" : spec->type == ATTR_CHOICE ? "text" : "plain";
    if (!open_keyword(text, taken, spec->name, form)) {
        return;
    }
    const char *word = attr_choice_name(spec, value.integer);
    if (spec->type == ATTR_REAL) {
        g_string_append_printf(text, "\"%a\"", (double)value.real); /* JSON has no NaN or infinity */
    } else if (spec->type == ATTR_CHOICE) {
        append_text(text, word != NULL ? word : "invalid");
    } else if (spec->type == ATTR_BOOL) {
        g_string_append(text, word);
    } else {
        append_number(text, value.integer);
    }
    close_list(text);
}

static void append_keywords(GString *text, const op_case *c, const json_t *taken, const mirror *copies) {
    open_list(text);
    for (int slot = 0; slot < c->op->input_count; slot++) {
        if (c->op->operands[slot].optional && open_keyword(text, taken, c->op->operands[slot].name, "tensor")) {
            append_input(text, &c->operands[slot], &copies->places[slot]);
            close_list(text);
        }
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        append_attribute(text, taken, &c->op->attrs[i], c->attrs[i]);
    }
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        if (open_keyword(text, taken, output_keyword(c->op, slot, "shape").text, "shape")) {
            append_numbers(text, c->operands[slot].shape, c->operands[slot].rank);
            close_list(text);
        }
        if (open_keyword(text, taken, output_keyword(c->op, slot, "dtype").text, "dtype")) {
            append_name(text, dtype_name(c->operands[slot].dtype));
            close_list(text);
        }
    }
    close_list(text);
}

static void append_output(GString *text, const op_case *c, int slot, const mirror_place *place) {
    if (!op_output_enabled(c, slot)) {
        g_string_append(text, "null,");
        return;
    }
    open_list(text);
    append_name(text, c->op->operands[slot].name);
    append_name(text, dtype_name(c->operands[slot].dtype));
    append_numbers(text, c->operands[slot].shape, c->operands[slot].rank);
    append_number(text, place->begin);
    close_list(text);
}

void question_write(GString *text, const target_request *request, const json_t *taken, const mirror *copies) {
    const op_case *c = request->source;
    open_list(g_string_truncate(text, 0));
    append_name(text, c->op->snake_name);
    append_number(text, request->valid);
    append_number(text, MAX(copies->used, MIRROR_KEPT_BYTES));
    open_list(text);
    for (int slot = 0; slot < c->op->input_count; slot++) {
        if (!c->op->operands[slot].optional) {
            append_input(text, &c->operands[slot], &copies->places[slot]);
        }
    }
    close_list(text);
    append_keywords(text, c, taken, copies);
    open_list(text);
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        append_output(text, c, slot, &copies->places[slot]);
    }
    close_list(text);
    text->str[text->len - 1] = ']';
}
