#include "harness/formats/export/reproducer.h"

#include "harness/base/installation.h"
#include "harness/case/circumstances.h"
#include "harness/case/limits.h"
#include "harness/case/prototype.h"
#include "harness/case/scalar.h"

#include <inttypes.h>
#include <math.h>

static void append_integer(GString *out, const char *before, int64_t number) {
    g_string_append_printf(out, number == INT64_MIN ? "%sINT64_MIN" : "%s%" PRId64, before, number);
}

static void append_axes(GString *out, const char *member, const int64_t *numbers, int32_t rank) {
    g_string_append_printf(out, ", .%s = {", member);
    for (int axis = 0; axis < MAX(rank, 1); axis++) {
        append_integer(out, axis > 0 ? ", " : "", axis < rank ? numbers[axis] : 0);
    }
    g_string_append_c(out, '}');
}

static void append_recipe(GString *out, const operand *tensor) {
    static const char *const kinds[] = {"CYCLE", "CYCLE", "SCATTER", "RAMP"};
    const fill *recipe = &tensor->elements;
    fill_kind kind = recipe->count > 0 ? recipe->kind : FILL_NONE;
    g_string_append_printf(out, ",\n     .elements = {.kind = %s, .count = %" PRId64 ", .run = %" PRId64, kinds[kind],
                           kind == FILL_NONE ? 1 : recipe->count, MAX(recipe->run, 1));
    if (kind == FILL_SCATTER) {
        g_string_append_printf(out, ", .seed = 0x%" PRIx64, recipe->seed);
    } else if (kind == FILL_RAMP) {
        opfuzz_dtype dtype = tensor->dtype;
        append_integer(out, ", .step = ", recipe->step);
        append_integer(out, ", .first = ", scalar_ordinal(dtype, fill_value(recipe, 0)));
        append_integer(out, ", .least = ", scalar_ordinal(dtype, scalar_from_ordinal(dtype, INT64_MIN)));
        append_integer(out, ", .most = ", (int64_t)dtype_describe(dtype)->largest);
        append_integer(out, ", .is_float = ", dtype_is_float(dtype));
    }
    reproducer_append_values(g_string_append(out, ", .values = (const uint64_t[]){\n    "), tensor);
    g_autoptr(GString) patches = g_string_new(NULL);
    int count = reproducer_append_patches(patches, tensor, '{', '}');
    if (count > 0) {
        g_string_append_printf(out, "},\n     .patch_count = %d, .patches = (const uint64_t[][2]){%s", count,
                               patches->str);
    }
    g_string_append(out, "}}");
}

static void append_tensor(GString *out, const op_case *c, int slot) {
    const operand *tensor = &c->operands[slot];
    g_string_append_printf(out, "    {.name = \"%s\"", c->op->operands[slot].name);
    if (tensor->absent) {
        g_string_append(out, ", .absent = true},\n");
        return;
    }
    g_autofree char *dtype = g_ascii_strup(dtype_name(tensor->dtype), -1);
    g_string_append_printf(out, ", .dtype = OPFUZZ_%s, .bits = %d, .rank = %d", dtype,
                           dtype_describe(tensor->dtype)->bits, tensor->rank);
    append_axes(out, "shape", tensor->shape, tensor->rank);
    append_axes(out, "strides", tensor->strides, tensor->rank);
    append_integer(out, ",\n     .offset = ", tensor->offset);
    if (tensor->null_data) {
        g_string_append(out, ", .null_data = true},\n");
        return;
    }
    append_integer(out, ", .stored = ", operand_stored_count(tensor));
    append_integer(out, ", .span = ", operand_span(tensor));
    g_string_append(out, operand_is_sparse(tensor) ? ", .sparse = true" : "");
    if (case_in_place_input(c, slot) >= 0) {
        append_integer(out, ", .in_place = ", case_in_place_input(c, slot) + 1);
    }
    if (slot < c->op->input_count) {
        append_recipe(g_string_append(out, ", .is_input = true"), tensor);
    }
    g_string_append(out, "},\n");
}

static void append_rows(GString *out, const reproducer *plan) {
    g_string_append(out, "static const admitted_row admitted_rows[] = {\n");
    for (guint i = 0; i < plan->table->rows->len; i++) {
        const admitted_row *row = &g_array_index(plan->table->rows, admitted_row, i);
        g_autofree char *words = expectation_row_words(plan->c, row);
        g_string_append_printf(
            out, "    {%d, %" PRId64 ", 0x%" PRIx64 ", 0x%" PRIx64 ", \"%s\", %d, %" PRId64 ", 0x%" PRIx64 "},\n",
            row->slot, row->index, row->low, row->high, words, row->given_slot, row->given_index, row->given);
    }
    g_string_append(out, plan->table->rows->len == 0 ? "    {0},\n};\n\n" : "};\n\n");
}

static void append_attr(GString *out, const attr_spec *spec, attr_value value) {
    if (spec->type != ATTR_REAL) {
        append_integer(out, "", value.integer);
    } else if (isfinite(value.real)) {
        g_string_append_printf(out, "%#.9gF", value.real);
    } else {
        g_string_append(out, isnan(value.real) ? "__builtin_nanf(\"\")"
                             : value.real > 0  ? "__builtin_inff()"
                                               : "-__builtin_inff()");
    }
}

static void append_kernel_call(GString *out, const op_case *c, const char *name) {
    const op_descriptor *op = c->op;
    if (op->definition != NULL) {
        g_autofree char *prototype = op_prototype(op, false);
        g_string_append_printf(out, "%s;\n\n", prototype);
    }
    g_string_append_printf(out,
                           "static opfuzz_status %s_call(const opfuzz_tensor *const *tensors) {\n    return opfuzz_%s(",
                           name, op->snake_name);
    for (int place = 0, count = op->operand_count + op->attr_count; place < count; place++) {
        op_parameter parameter = op_parameter_at(op, place);
        int number = parameter.number;
        if (!parameter.is_attr) {
            g_string_append_printf(out, "tensors[%d]%s", number, place + 1 < count ? ", " : ");\n}\n");
            continue;
        }
        if (op->attrs_in_struct && number == 0) {
            g_string_append_printf(out, "&(opfuzz_%s_attrs){", op->snake_name);
        }
        g_string_append_printf(out, op->attrs_in_struct ? "\n        .%s = " : "/* %s */ ", op->attrs[number].name);
        append_attr(out, &op->attrs[number], c->attrs[number]);
        g_string_append(out, !op->attrs_in_struct ? ", " : number + 1 < op->attr_count ? "," : ",\n    }, ");
    }
}

/* Defines its tensors and its function, and adds its call_spec to `specs`. */
static void append_call(GString *out, const op_case *c, const char *name, GString *specs) {
    g_string_append_printf(out, "static const tensor_spec %s_tensors[] = {\n", name);
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        append_tensor(out, c, slot);
    }
    append_kernel_call(g_string_append(out, "};\n\n"), c, name);
    g_string_append_c(out, '\n');
    g_string_append_printf(specs, "{%s_tensors, %d, %s_call}", name, c->op->operand_count, name);
}

static void append_other_calls(GString *out, const char *member, const GPtrArray *calls, GString *members) {
    g_auto(op_case) c = {0};
    for (guint i = 0; i < calls_count(calls); i++) {
        g_autofree char *name = g_strdup_printf("%s_%u", member, i + 1);
        calls_get(calls, i, &c);
        g_string_append_printf(members, i == 0 ? "    .%s = (const call_spec[]){" : ",\n        ", member);
        append_call(out, &c, name, members);
    }
    if (calls != NULL) {
        g_string_append_printf(members, "},\n    .%s_count = %u,\n", member, calls->len);
    }
}

static void append_case(GString *out, const reproducer *plan) {
    g_autoptr(GString) calls = g_string_new(NULL);
    g_string_append(out, "\n/* The case. */\n\n");
    append_other_calls(out, "earlier", plan->c->around.earlier, calls);
    append_other_calls(out, "concurrent", plan->c->around.concurrent, calls);
    append_call(out, plan->c, "judged", g_string_append(calls, "    .call = "));
    append_rows(out, plan);
    g_autofree char *coverage = expectation_coverage(plan->table);
    g_string_append_printf(out,
                           "const case_spec the_case = {\n%s,\n    .tries = %d,\n    .rows = admitted_rows,\n"
                           "    .row_count = %u,\n    .coverage = \"%s\",\n    .seconds = %d,\n",
                           calls->str, plan->c->around.tries, plan->table->rows->len, coverage,
                           reproducer_time_limit(plan));
    if (plan->table->broken_rule != NULL) {
        g_autofree char *rule = g_strescape(plan->table->broken_rule, NULL);
        g_string_append_printf(out, "    .broken_rule = \"%s\",\n", rule);
    }
    g_string_append(out, "};\n");
}

GString *reproducer_in_c(const reproducer *plan, GError **error) {
    g_autofree char *header = installation_read("include/opfuzz/ops.h", error);
    g_autofree char *runner = header != NULL ? installation_read("share/opfuzz/templates/reproducer.c", error) : NULL;
    if (runner == NULL) {
        return NULL;
    }
    g_autoptr(GString) body = g_string_new(runner);
    g_string_replace(body, "#include <opfuzz/ops.h>\n", header, 1);
    GString *out = g_string_new(NULL);
    reproducer_append_heading(out, plan, "// ");
    g_string_append_printf(out,
                           "// Build it with your kernel: cc -g -fsanitize=%s,undefined -fno-sanitize-recover=all "
                           "THIS.c KERNEL.c -lm\n// The case itself is at the end.\n\n%s",
                           plan->c->around.thread_sanitizer ? "thread" : "address",
                           plan->c->around.concurrent != NULL ? "#define CONCURRENT\n" : "");
    append_case(g_string_append(out, body->str), plan);
    return out;
}
