#include "harness/formats/export/ttk.h"

#include "harness/base/files.h"
#include "harness/case/descriptor.h"
#include "harness/case/scalar.h"
#include "harness/case/validity.h"
#include "harness/formats/export/arrays.h"
#include "harness/formats/ttk_names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const char ttk_header[] =
    "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes,remark\n";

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

static void append_row(GString *csv, const op_case *c, const char *name, const char *note) {
    g_string_append_printf(csv, "%s,%s", name, c->op->snake_name);
    append_tuple(csv, c, 0, c->op->input_count, append_shape);
    append_tuple(csv, c, 0, c->op->input_count, append_dtype);
    append_tuple(csv, c, c->op->input_count, c->op->operand_count, append_shape);
    append_tuple(csv, c, c->op->input_count, c->op->operand_count, append_dtype);
    append_attributes(csv, c);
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

bool ttk_export(const op_case *c, const char *folder, const char *name, const char *note, int64_t memory_limit,
                GString *csv, GError **error) {
    const char *broken_rule = NULL;
    if (!case_find_broken_rule(c, &broken_rule, error)) {
        return false;
    }
    if (broken_rule != NULL) {
        return fail(error, STATUS_BAD_INPUT, "an invalid call has no golden for TTK: %s", broken_rule);
    }
    g_auto(op_case) dense = {0};
    if (!arrays_make_dense(c, memory_limit, &dense, error) || !arrays_compute_outputs(&dense, error)) {
        return false;
    }
    g_autofree char *data = g_build_filename(folder, name, NULL);
    remove_old_data(data);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &dense.operands[slot];
        g_autofree char *file = slot < c->op->input_count ? ttk_input_file(slot, tensor)
                                                          : ttk_golden_file(slot - c->op->input_count, tensor);
        if (!arrays_write(data, file, tensor, false, error)) {
            return false;
        }
    }
    append_row(csv, &dense, name, note);
    return true;
}
