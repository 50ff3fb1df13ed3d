#include "harness/case/case.h"

#include "harness/case/circumstances.h"
#include "harness/case/descriptor.h"
#include "harness/case/scalar.h"

#include <inttypes.h>

static void drop_unused_slots(op_case *c) {
    for (int slot = c->op->operand_count; slot < CASE_MAX_OPERANDS; slot++) {
        c->operands[slot].absent = true;
    }
}

void case_reset(op_case *c, const op_descriptor *op) {
    c->op = op;
    circumstances_clear(&c->around);
    for (int i = 0; i < CALL_MAX_ATTRS; i++) {
        c->attrs[i] = op->attrs[i].initial;
    }
    drop_unused_slots(c);
    for (int slot = 0; slot < op->operand_count; slot++) {
        operand *tensor = &c->operands[slot];
        tensor->absent = op->operands[slot].optional;
        tensor->null_data = false;
        tensor->dtype = OPFUZZ_FLOAT32;
        operand_set_shape(tensor, 0, NULL);
        fill_reset(&tensor->elements, FILL_NONE, tensor->dtype, 0);
    }
}

void case_copy(op_case *to, const op_case *from) {
    to->op = from->op;
    circumstances_copy(&to->around, &from->around);
    memcpy(to->attrs, from->attrs, sizeof to->attrs);
    drop_unused_slots(to);
    for (int slot = 0; slot < from->op->operand_count; slot++) {
        operand_copy(&to->operands[slot], &from->operands[slot]);
    }
}

void case_release(op_case *c) {
    circumstances_clear(&c->around);
    for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
        fill_release(&c->operands[slot].elements);
    }
}

void case_infer_outputs(op_case *c) {
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        c->operands[slot].absent = false;
        c->operands[slot].null_data = false;
    }
    c->op->infer(c);
    case_drop_recordings(c);
}

void case_drop_recordings(op_case *c) {
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        fill_reset(&c->operands[slot].elements, FILL_NONE, c->operands[slot].dtype, 0);
    }
}

void case_copy_call(op_case *to, const op_case *from) {
    case_copy(to, from);
    case_drop_recordings(to);
}

bool case_has_recordings(const op_case *c) {
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        if (op_output_enabled(c, slot) && c->operands[slot].elements.kind == FILL_NONE) {
            return false;
        }
    }
    return true;
}

bool case_has_any_recording(const op_case *c) {
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        if (c->operands[slot].elements.kind != FILL_NONE) {
            return true;
        }
    }
    return false;
}

bool case_is_plain(const op_case *c) {
    bool plain = true;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        plain = plain && operand_is_plain(&c->operands[slot]);
    }
    return plain;
}

static int64_t count_slots(const op_case *c, int first, int end) {
    int64_t total = 0;
    for (int slot = first; slot < end; slot++) {
        if (__builtin_add_overflow(total, operand_count(&c->operands[slot]), &total)) {
            return INT64_MAX;
        }
    }
    return total;
}

int64_t case_input_count(const op_case *c) {
    return count_slots(c, 0, c->op->input_count);
}

int64_t case_output_count(const op_case *c) {
    return count_slots(c, c->op->input_count, c->op->operand_count);
}

int64_t case_work(const op_case *c) {
    if (c->op->work != NULL) {
        return c->op->work(c);
    }
    operand broadcast;
    broadcast.absent = false;
    int64_t work =
        operand_set_broadcast_shape(&broadcast, c->operands, c->op->input_count) ? operand_count(&broadcast) : 0;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        int64_t count = operand_count(&c->operands[slot]);
        work = MAX(work, count);
    }
    return work;
}

static void summarize_operand(GString *line, const operand_spec *spec, const operand *tensor) {
    if (tensor->absent) {
        if (!spec->optional) {
            g_string_append_printf(line, " %s NULL,", spec->name);
        }
        return;
    }
    g_string_append_printf(line, " %s %s%s", spec->name, dtype_name(tensor->dtype),
                           format_list(tensor->shape, tensor->rank).text);
    if (!operand_is_dense(tensor)) {
        g_string_append_printf(line, " strides %s", format_list(tensor->strides, tensor->rank).text);
    }
    if (tensor->offset != 0) {
        g_string_append_printf(line, " offset %" PRId64, tensor->offset);
    }
    g_string_append(line, tensor->null_data ? " with NULL data," : ",");
}

static void summarize_attr(GString *line, const attr_spec *spec, attr_value value) {
    const char *choice = attr_choice_name(spec, value.integer);
    if (spec->type == ATTR_REAL && value.real != spec->initial.real) {
        g_string_append_printf(line, " %s=%s,", spec->name,
                               scalar_format(OPFUZZ_FLOAT32, scalar_from_double(OPFUZZ_FLOAT32, value.real)).text);
    } else if (spec->type != ATTR_REAL && value.integer != spec->initial.integer && choice != NULL) {
        g_string_append_printf(line, " %s=%s,", spec->name, choice);
    } else if (spec->type != ATTR_REAL && value.integer != spec->initial.integer) {
        g_string_append_printf(line, " %s=%" PRId64 ",", spec->name, value.integer);
    }
}

char *case_summarize(const op_case *c) {
    GString *line = g_string_new(c->op->name);
    g_string_append_c(line, ':');
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        summarize_operand(line, &c->op->operands[slot], &c->operands[slot]);
        if (case_in_place_input(c, slot) >= 0) {
            g_string_truncate(line, line->len - 1);
            g_string_append_printf(line, " in place of %s,", c->op->operands[case_in_place_input(c, slot)].name);
        }
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        summarize_attr(line, &c->op->attrs[i], c->attrs[i]);
    }
    g_string_truncate(line, line->len - 1);
    return g_string_free(line, FALSE);
}
