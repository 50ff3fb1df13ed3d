#include "harness/formats/export/reproducer.h"

#include "harness/base/installation.h"
#include "harness/base/names.h"
#include "harness/case/circumstances.h"
#include "harness/case/scalar.h"

#include <inttypes.h>
#include <math.h>

static const char *boolean(bool value) {
    return value ? "True" : "False";
}

/* As bytes, for a path need not be UTF-8. */
static void append_text(GString *out, const char *text) {
    g_autofree char *escaped = g_strescape(text, NULL);
    g_string_append_printf(out, g_str_is_ascii(text) ? "\"%s\"" : "os.fsdecode(b\"%s\")", escaped);
}

static void append_recipe(GString *out, const operand *tensor) {
    static const char *const kinds[] = {"cycle", "cycle", "scatter", "ramp"};
    const fill *recipe = &tensor->elements;
    fill_kind kind = recipe->count > 0 ? recipe->kind : FILL_NONE;
    opfuzz_dtype dtype = tensor->dtype;
    g_string_append_printf(out, ",\n            fill=dict(kind=\"%s\", run=%" PRId64, kinds[kind], MAX(recipe->run, 1));
    if (kind == FILL_SCATTER) {
        g_string_append_printf(out, ", seed=%" PRIu64, recipe->seed);
    } else if (kind == FILL_RAMP) {
        g_string_append_printf(
            out, ", step=%" PRId64 ", first=%" PRId64 ", least=%" PRId64 ", most=%" PRIu64 ", is_float=%s",
            recipe->step, scalar_ordinal(dtype, fill_value(recipe, 0)),
            scalar_ordinal(dtype, scalar_from_ordinal(dtype, INT64_MIN)), dtype_describe(dtype)->largest,
            boolean(dtype_is_float(dtype)));
    }
    reproducer_append_patches(g_string_append(out, ", patches=["), tensor, '(', ')');
    reproducer_append_values(g_string_append(out, "], values=[\n    "), tensor);
    g_string_append(out, "])");
}

static void append_tensors(GString *out, const op_case *c, bool inputs) {
    g_string_append_printf(out, "    %s=dict(\n", inputs ? "inputs" : "outputs");
    for (int slot = inputs ? 0 : c->op->input_count; slot < (inputs ? c->op->input_count : c->op->operand_count);
         slot++) {
        const operand *tensor = &c->operands[slot];
        g_string_append_printf(out, "        %s=", c->op->operands[slot].name);
        if (tensor->absent || (tensor->null_data && operand_count(tensor) > 0)) {
            g_string_append(out, tensor->absent ? "None,\n" : "NULL_DATA,\n");
            continue;
        }
        g_string_append_printf(out, "dict(dtype=\"%s\", shape=%s", dtype_name(tensor->dtype),
                               format_list(tensor->shape, tensor->rank).text);
        if (inputs) {
            g_string_append_printf(out, ", strides=%s, offset=%" PRId64 ", bits=%d",
                                   format_list(tensor->strides, tensor->rank).text, tensor->offset,
                                   dtype_describe(tensor->dtype)->bits);
            append_recipe(out, tensor);
        } else {
            g_string_append_printf(out, ", enabled=%s", boolean(op_output_enabled(c, slot)));
        }
        g_string_append(out, "),\n");
    }
    g_string_append(out, "    ),\n");
}

static void append_attr(GString *out, const attr_spec *spec, attr_value value) {
    const char *word = attr_choice_name(spec, value.integer);
    if (spec->type == ATTR_REAL) {
        g_string_append_printf(out, "float(\"%.17g\")", value.real);
    } else if (spec->type == ATTR_BOOL) {
        g_string_append(out, boolean(value.integer != 0));
    } else if (spec->type == ATTR_CHOICE) {
        append_text(out, word != NULL ? word : "unknown");
    } else {
        g_string_append_printf(out, "%" PRId64, value.integer);
    }
}

/* `changed` names the keywords without which a function would be answering another call. */
static void append_keywords(GString *out, const op_case *c) {
    g_autoptr(GString) changed = g_string_new(NULL);
    g_string_append(out, "    attrs=dict(");
    for (int i = 0; i < c->op->attr_count; i++) {
        const attr_spec *spec = &c->op->attrs[i];
        g_string_append_printf(out, "%s%s=", i > 0 ? ", " : "", spec->name);
        append_attr(out, spec, c->attrs[i]);
        if (!attr_is_default(spec, c->attrs[i])) {
            g_string_append_printf(changed, "\"%s\", ", spec->name);
        }
    }
    g_string_append(out, "),\n    optional=[");
    op_case inferred = *c; /* shares the buffers, and only its layouts change */
    c->op->infer(&inferred);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand_spec *spec = &c->op->operands[slot];
        const operand *tensor = &c->operands[slot];
        bool output = slot >= c->op->input_count && op_output_enabled(c, slot);
        if (spec->optional) {
            g_string_append_printf(out, "\"%s\", ", spec->name);
        }
        if (spec->optional && !tensor->absent) {
            g_string_append_printf(changed, "\"%s\", ", spec->name);
        }
        if (output && tensor->dtype != inferred.operands[slot].dtype) {
            g_string_append_printf(changed, "\"%s_dtype\", ", spec->name);
        }
        if (output && !operand_same_shape(tensor, &inferred.operands[slot])) {
            g_string_append_printf(changed, "\"%s_shape\", ", spec->name);
        }
    }
    g_string_append_printf(out, "],\n    changed=[%s],\n", changed->str);
}

static void append_rows(GString *out, const reproducer *plan) {
    const operand_spec *operands = plan->c->op->operands;
    g_string_append(out, "    admitted=[\n");
    for (guint i = 0; i < plan->table->rows->len; i++) {
        const admitted_row *row = &g_array_index(plan->table->rows, admitted_row, i);
        g_autofree char *words = expectation_row_words(plan->c, row);
        g_string_append_printf(out, "        (\"%s\", %" PRId64 ", 0x%" PRIx64 ", 0x%" PRIx64 ", \"%s\"",
                               operands[row->slot].name, row->index, row->low, row->high, words);
        if (row->given_slot != 0) {
            g_string_append_printf(out, ", \"%s\", %" PRId64 ", 0x%" PRIx64, operands[row->given_slot].name,
                                   row->given_index, row->given);
        }
        g_string_append(out, "),\n");
    }
    g_string_append(out, "    ],\n");
}

static void append_call(GString *out, const op_case *c) {
    g_string_append_printf(out, "    function=\"%s\",\n", c->op->snake_name);
    append_keywords(out, c);
    append_tensors(out, c, true);
    append_tensors(out, c, false);
}

static void append_earlier_calls(GString *out, const GPtrArray *calls) {
    g_auto(op_case) c = {0};
    g_string_append(out, "    earlier=[");
    for (guint i = 0; i < calls_count(calls); i++) {
        calls_get(calls, i, &c);
        append_call(g_string_append(out, "dict(\n"), &c);
        g_string_append(out, "    ), ");
    }
    g_string_append(out, "],\n");
}

static void append_case(GString *out, const reproducer *plan) {
    const target_spec *target = &plan->settings->targets[0];
    g_autofree char *coverage = expectation_coverage(plan->table);
    g_string_append_printf(out, "CASE = dict(\n    tries=%d,\n    defaults=[", MAX(plan->c->around.tries, 1));
    append_text(out, target->kind == TARGET_PYTHON ? target->name : "torch");
    append_text(g_string_append(out, ", "), plan->settings->device);
    g_string_append_printf(
        out, "],\n    seconds=%d,\n    coverage=\"%s\",\n    broken_rule=", reproducer_time_limit(plan), coverage);
    if (plan->table->broken_rule != NULL) {
        append_text(out, plan->table->broken_rule);
    } else {
        g_string_append(out, "None");
    }
    append_earlier_calls(g_string_append(out, ",\n"), plan->c->around.earlier);
    append_call(out, plan->c);
    append_rows(out, plan);
    g_string_append(out, ")\n\n");
}

static bool append_module(GString *out, const char *name, GError **error) {
    g_autofree char *relative = g_strdup_printf("share/opfuzz/python/opfuzz_%s.py", name);
    g_autofree char *text = installation_read(relative, error);
    if (text == NULL) {
        return false;
    }
    static const char heading_and_imports[] = "\\A\"\"\".*?\"\"\"\\n|^from opfuzz_[^\\n]*\\n";
    g_autofree char *body = replace_matches(text, heading_and_imports, G_REGEX_DOTALL | G_REGEX_MULTILINE, "");
    g_string_append_printf(out, "%s\n", body);
    return true;
}

GString *reproducer_in_python(const reproducer *plan, GError **error) {
    if (case_is_in_place(plan->c) || plan->c->around.concurrent != NULL) {
        fail(error, STATUS_BAD_INPUT, "only a C reproducer can call in place or concurrently; name a .c file");
        return NULL;
    }
    g_autoptr(GString) out = g_string_new("#!/usr/bin/env python3\n");
    reproducer_append_heading(out, plan, "# ");
    g_string_append(out,
                    "# Run it as: python3 THIS.py [MODEL.py | torch] [DEVICE]\n# The case itself is at the end.\n");
    if (!append_module(out, "tensors", error) || !append_module(out, "binding", error) ||
        !append_module(out, "reproducer", error) ||
        !append_module(g_string_append(out, "\nTORCH_MODEL = r'''"), "torch", error)) {
        return NULL;
    }
    append_case(g_string_append(out, "'''\n\n"), plan);
    g_string_append(out, "if __name__ == \"__main__\":\n    sys.exit(reproduce(CASE, TORCH_MODEL))\n");
    return g_steal_pointer(&out);
}
