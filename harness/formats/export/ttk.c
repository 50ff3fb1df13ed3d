#include "harness/formats/export/ttk.h"

#include "harness/base/files.h"
#include "harness/case/descriptor.h"
#include "harness/case/memory/arena.h"
#include "harness/case/scalar.h"
#include "harness/case/validity.h"
#include "harness/formats/export/arrays.h"
#include "harness/formats/ttk_names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const char ttk_header[] = "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes,"
                          "precision_tolerances,absolute_precision,remark\n";

static void append_cell(GString *csv, const GString *cell) {
    g_autoptr(GString) escaped = g_string_new(cell->str);
    g_string_replace(escaped, "\"", "\"\"", 0);
    g_string_append_printf(csv, ",\"%s\"", escaped->str);
}

static void append_shape(GString *cell, const operand *tensor) {
    g_string_append_c(cell, '(');
    for (int axis = 0; axis < tensor->rank; axis++) {
        g_string_append_printf(cell, "%s%" PRId64, axis > 0 ? ", " : "", tensor->shape[axis]);
    }
    g_string_append(cell, tensor->rank == 1 ? ",)" : ")");
}

static void append_dtype(GString *cell, const operand *tensor) {
    g_string_append_printf(cell, "'%s'", dtype_name(tensor->dtype));
}

static void append_tuple(GString *csv, const op_case *c, int first, int end,
                         void (*append)(GString *, const operand *)) {
    g_autoptr(GString) cell = g_string_new("(");
    for (int slot = first; slot < end; slot++) {
        g_string_append(cell, slot > first ? ", " : "");
        if (c->operands[slot].absent) {
            g_string_append(cell, "None");
        } else {
            append(cell, &c->operands[slot]);
        }
    }
    append_cell(csv, g_string_append(cell, end - first == 1 ? ",)" : ")"));
}

static void append_attr(GString *cell, const attr_spec *spec, attr_value value) {
    if (spec->type == ATTR_REAL) {
        scalar_text real = scalar_format(OPFUZZ_FLOAT32, scalar_from_double(OPFUZZ_FLOAT32, value.real));
        g_string_append_printf(cell,
                               !isfinite(value.real)      ? "float('%s')"
                               : strpbrk(real.text, ".e") ? "%s"
                                                          : "%s.0",
                               real.text);
    } else if (spec->type == ATTR_BOOL) {
        g_string_append(cell, value.integer != 0 ? "True" : "False");
    } else if (spec->type == ATTR_CHOICE) {
        g_string_append_printf(cell, "'%s'", attr_choice_name(spec, value.integer));
    } else {
        g_string_append_printf(cell, "%" PRId64, value.integer);
    }
}

/* An optional input such as group_index is listed too, so that the row is valid even without its data files. */
static void append_attributes(GString *csv, const op_case *c) {
    g_autoptr(GString) cell = g_string_new("{");
    for (int i = 0; i < c->op->attr_count; i++) {
        g_string_append_printf(cell, "%s'%s': ", i > 0 ? ", " : "", ttk_kernel_name(c->op->attrs[i].name));
        append_attr(cell, &c->op->attrs[i], c->attrs[i]);
    }
    for (int slot = 0; slot < c->op->input_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (!c->op->operands[slot].optional || tensor->absent || dtype_is_float(tensor->dtype)) {
            continue;
        }
        g_string_append_printf(cell, "%s'%s': [", cell->len > 1 ? ", " : "", c->op->operands[slot].name);
        for (int64_t i = 0; i < tensor->elements.count; i++) {
            g_string_append_printf(cell, "%s%s", i > 0 ? ", " : "",
                                   scalar_format(tensor->dtype, fill_value(&tensor->elements, i)).text);
        }
        g_string_append_c(cell, ']');
    }
    append_cell(csv, g_string_append_c(cell, '}'));
}

/* The 0 is the share of elements that may miss the tolerance. */
static void append_tolerances(GString *csv, const op_case *c, const ttk_comparison *comparison) {
    g_autoptr(GString) relative = g_string_new("(");
    g_autoptr(GString) absolute = g_string_new("(");
    for (int output = 0; output < c->op->operand_count - c->op->input_count; output++) {
        g_string_append_printf(relative, "(%.4g, 0),", comparison->relative[output]);
        g_string_append_printf(absolute, "%.4g,", comparison->absolute[output]);
    }
    append_cell(csv, g_string_append_c(relative, ')'));
    append_cell(csv, g_string_append_c(absolute, ')'));
}

static void append_row(GString *csv, const op_case *c, const ttk_entry *entry) {
    const char *note = entry->note;
    g_string_append_printf(csv, "%s,%s", entry->name, c->op->snake_name);
    append_tuple(csv, c, 0, c->op->input_count, append_shape);
    append_tuple(csv, c, 0, c->op->input_count, append_dtype);
    append_tuple(csv, c, c->op->input_count, c->op->operand_count, append_shape);
    append_tuple(csv, c, c->op->input_count, c->op->operand_count, append_dtype);
    append_attributes(csv, c);
    append_tolerances(csv, c, &entry->comparison);
    /* The words before the note keep a spreadsheet from taking it for a formula. */
    g_autoptr(GString) remark = g_string_new(NULL);
    g_string_printf(remark, "from opfuzz%s%s", note[0] != '\0' ? ": " : "", note);
    g_strdelimit(remark->str, "\r\n", ' ');
    append_cell(csv, remark);
    g_string_append_c(csv, '\n');
}

/* TTK refuses a folder with any other file, such as an earlier export's of another dtype. */
static void remove_old_data(const char *folder) {
    g_autoptr(GPtrArray) names = folder_list(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_regex_match_simple("^(input|golden)_\\d+_\\w+\\.bin\\z", names->pdata[i], G_REGEX_RAW, 0)) {
            (void)remove(path);
        }
    }
}

/* TTK prefills outputs with ones and compares every element, but skips an output that has no golden. */
static bool write_data(op_case *golden, const char *folder, ttk_entry *entry, GError **error) {
    const op_descriptor *op = golden->op;
    g_autoptr(arena) memory = arena_create();
    bool written = arena_place(memory, golden, ARENA_RECORDED, error);
    remove_old_data(folder);
    for (int slot = 0; written && slot < op->operand_count; slot++) {
        operand tensor = golden->operands[slot];
        int output = slot - op->input_count;
        int64_t count = operand_count(&tensor);
        int64_t specified = output < 0 ? count : op->oracle->specified(arena_call(memory), output);
        if (specified == 0 && count > 0) {
            tensor = (operand){.absent = true, .dtype = tensor.dtype};
        }
        for (int64_t i = specified; i < count && !tensor.absent; i++) {
            fill_set_value(&tensor.elements, i, scalar_from_double(tensor.dtype, 1));
            entry->partly_open = entry->partly_open != NULL ? entry->partly_open : op->operands[slot].name;
        }
        g_autofree char *file = output < 0 ? ttk_input_file(slot, &tensor) : ttk_golden_file(output, &tensor);
        written = arrays_write(folder, file, &tensor, false, error);
    }
    return written;
}

bool ttk_export(const op_case *c, const char *folder, const check_settings *settings, ttk_entry *entry, GString *csv,
                GError **error) {
    const char *broken_rule = case_broken_rule(c);
    if (broken_rule != NULL) {
        return fail(error, STATUS_BAD_INPUT, "an invalid call has no golden for TTK: %s", broken_rule);
    }
    g_auto(op_case) dense = {0};
    g_auto(op_case) golden = {0};
    g_autofree char *data = g_build_filename(folder, entry->name, NULL);
    if (!arrays_make_dense(c, settings->memory_limit, &dense, error)) {
        return false;
    }
    case_copy(&golden, &dense);
    if (!arrays_compute_outputs(&golden, error) ||
        !ttk_compare(&dense, &golden, &settings->rules, &entry->comparison, error) ||
        !write_data(&golden, data, entry, error)) {
        return false;
    }
    append_row(csv, &dense, entry);
    return true;
}
