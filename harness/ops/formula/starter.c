#include "harness/ops/formula/formula.h"

#include "harness/case/prototype.h"

#include <inttypes.h>

static const char c_helpers[] = "#include <math.h>\n"
                                "#include <opfuzz/ops.h>\n"
                                "\n"
                                "static int64_t element_count(const opfuzz_tensor *tensor) {\n"
                                "    int64_t count = 1;\n"
                                "    for (int axis = 0; axis < tensor->rank; axis++) {\n"
                                "        count *= tensor->shape[axis];\n"
                                "    }\n"
                                "    return count;\n"
                                "}\n"
                                "\n"
                                "/* Whether it has this dtype, and lies in row-major order with no gaps. */\n"
                                "static bool is_dense(const opfuzz_tensor *tensor, opfuzz_dtype dtype) {\n"
                                "    int64_t stride = 1;\n"
                                "    for (int axis = tensor->rank - 1; axis >= 0; axis--) {\n"
                                "        if (tensor->shape[axis] != 1 && tensor->strides[axis] != stride) {\n"
                                "            return false;\n"
                                "        }\n"
                                "        stride *= tensor->shape[axis];\n"
                                "    }\n"
                                "    return tensor->dtype == dtype;\n"
                                "}\n\n";

static const formula_step *result_step(const formula_graph *graph, int output) {
    return &graph->variants[0].steps[graph->variants[0].results[output]];
}

static opfuzz_dtype starting_dtype(const formula_graph *graph, int slot) {
    if (slot < graph->input_count) {
        return graph->inputs[slot]->dtype_count > 0 ? graph->inputs[slot]->dtypes[0] : OPFUZZ_FLOAT32;
    }
    opfuzz_dtype dtype = result_step(graph, slot - graph->input_count)->dtype;
    return dtype == FORMULA_CALL_DTYPE ? OPFUZZ_FLOAT32 : dtype;
}

static bool has_batch(const formula_graph *graph, int slot) {
    return slot < graph->input_count ? graph->inputs[slot]->batch
                                     : result_step(graph, slot - graph->input_count)->batched;
}

/* The narrow floats are bit patterns, which <opfuzz/half.h> converts. */
static void append_c_type(GString *out, opfuzz_dtype dtype) {
    const dtype_info *info = dtype_describe(dtype);
    if (dtype == OPFUZZ_FLOAT32 || dtype == OPFUZZ_FLOAT64) {
        g_string_append(out, dtype == OPFUZZ_FLOAT32 ? "float" : "double");
    } else {
        g_string_append_printf(out, "%sint%d_t", info->family == DTYPE_SIGNED ? "" : "u", 8 * dtype_size(dtype));
    }
}

static void append_declines(GString *out, const op_descriptor *op) {
    const formula_graph *graph = formula_of(op);
    g_string_append(out, "    /* A declined call is skipped. Each run lists what it never checked. */\n    if (");
    for (int slot = 0; slot < op->operand_count; slot++) {
        g_autofree char *dtype = g_ascii_strup(dtype_name(starting_dtype(graph, slot)), -1);
        g_string_append_printf(out, "%s!is_dense(%s, OPFUZZ_%s)", slot > 0 ? " ||\n        " : "",
                               op->operands[slot].name, dtype);
    }
    if (graph->axis_attr >= 0) {
        const char *axis = op->attrs[graph->axis_attr].name;
        g_string_append_printf(out, " ||\n        (%s != -1 && %s != %s->rank - 1)", axis, axis, op->operands[0].name);
    }
    g_string_append(out, ") {\n        return OPFUZZ_UNSUPPORTED;\n    }\n");
}

static void append_extents(GString *out, const formula_graph *graph) {
    bool declared[FORMULA_MAX_NAMES] = {false};
    for (int slot = 0; slot < graph->input_count; slot++) {
        const formula_parameter *input = graph->inputs[slot];
        for (int axis = 0; axis < input->core_rank; axis++) {
            core_extent extent = input->core[axis];
            if (extent.name >= 0 && !declared[extent.name]) {
                declared[extent.name] = true;
                g_string_append_printf(out, "    const int64_t %s = %s->shape[%s->rank - %d]",
                                       graph->names[extent.name], input->name, input->name, input->core_rank - axis);
                g_string_append_printf(out, extent.multiple > 1 ? " / %" PRId64 ";\n" : ";\n", extent.multiple);
            }
        }
    }
}

/* A tensor's elements in one cell, as a C expression. */
static void append_cell_size(GString *out, const formula_graph *graph, const formula_parameter *input) {
    g_string_append(out, input->core_rank == 0 ? "1" : "");
    for (int axis = 0; axis < input->core_rank; axis++) {
        core_extent extent = input->core[axis];
        g_string_append(out, axis > 0 ? " * " : "");
        if (extent.name < 0 || extent.multiple > 1) {
            g_string_append_printf(out, "%" PRId64 "%s", extent.multiple, extent.name >= 0 ? " * " : "");
        }
        g_string_append(out, extent.name >= 0 ? graph->names[extent.name] : "");
    }
}

static void append_cell_count(GString *out, const formula_graph *graph) {
    for (int slot = 0; slot < graph->input_count; slot++) {
        const formula_parameter *input = graph->inputs[slot];
        if (input->batch) {
            g_string_append_printf(out, "    const int64_t cells = element_count(%s) / (", input->name);
            append_cell_size(out, graph, input);
            g_string_append(out, ");\n");
            return;
        }
    }
    g_string_append(out, "    const int64_t cells = 1;\n");
}

/* The loop below steps through every batch alike, so it declines inputs that broadcast. */
static void append_same_batches(GString *out, const formula_graph *graph) {
    const char *output = graph->outputs[0];
    int core_rank = result_step(graph, 0)->rank;
    for (int slot = 0; graph->broadcast && slot < graph->input_count; slot++) {
        const formula_parameter *input = graph->inputs[slot];
        if (input->batch) {
            g_string_append_printf(
                out,
                "    for (int axis = 0; axis < %s->rank - %d; axis++) {\n"
                "        if (%s->rank - %d != %s->rank - %d || %s->shape[axis] != %s->shape[axis]) {\n"
                "            return OPFUZZ_UNSUPPORTED; /* it is broadcast */\n        }\n    }\n",
                output, core_rank, input->name, input->core_rank, output, core_rank, input->name, output);
        }
    }
}

char *formula_starter_in_c(const op_descriptor *op) {
    const formula_graph *graph = formula_of(op);
    g_autofree char *prototype = op_prototype(op, true);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "/* A kernel for the operator %s. */\n%s%s {\n", op->name, c_helpers, prototype);
    append_declines(out, op);
    append_same_batches(out, graph);
    append_extents(out, graph);
    append_cell_count(out, graph);
    g_string_append(out, "    for (int64_t cell = 0; cell < cells; cell++) {\n");
    for (int slot = 0; slot < op->operand_count; slot++) {
        const char *name = op->operands[slot].name;
        g_autoptr(GString) type = g_string_new(slot < op->input_count ? "const " : "");
        append_c_type(type, starting_dtype(graph, slot));
        g_string_append_printf(out, "        %s *%s_cell = (%s *)%s->data", type->str, name, type->str, name);
        if (has_batch(graph, slot)) {
            g_string_append_printf(out, " + cell * (element_count(%s) / cells%s)", name,
                                   dtype_is_packed(starting_dtype(graph, slot)) ? " / 2" : "");
        }
        g_string_append(out, ";\n");
    }
    g_string_append(out, "        /* Compute one cell of the batch here. */\n    }\n    return OPFUZZ_OK;\n}\n");
    return g_string_free(out, FALSE);
}

char *formula_starter_in_python(const op_descriptor *op) {
    const formula_graph *graph = formula_of(op);
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "\"\"\"A model of the operator %s.\"\"\"\n\nimport numpy as np\n\n"
                    "OPFUZZ_TENSORS = \"numpy\"  # or \"torch\"\n\n\ndef %s(",
                    op->name, op->name);
    for (int place = 0; place < graph->parameter_count; place++) {
        g_string_append_printf(out, "%s%s", place > 0 ? ", " : "", graph->parameters[place].name);
    }
    g_string_append_printf(out,
                           "):\n    # A declined call is skipped. Each run lists what it never checked.\n"
                           "    if %s.dtype != np.%s:\n        raise NotImplementedError(\"another dtype\")\n"
                           "    # Compute the result here.\n    return ",
                           op->operands[0].name, dtype_name(starting_dtype(graph, 0)));
    for (int output = 0; output < graph->output_count; output++) {
        g_string_append_printf(out, "%s%s", graph->outputs[output], output + 1 < graph->output_count ? ", " : "\n");
    }
    return g_string_free(out, FALSE);
}
