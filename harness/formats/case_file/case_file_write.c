#include "harness/formats/case_file/case_file.h"

#include "harness/base/files.h"
#include "harness/base/overwrite.h"
#include "harness/case/circumstances.h"
#include "harness/formats/case_file/recipe.h"
#include "harness/formats/case_file/value.h"
#include "harness/formats/data_file.h"

#include <inttypes.h>
#include <opfuzz/half.h>
#include <stdlib.h>
#include <xxhash.h>

enum { ALWAYS_LISTED = 64, LONGEST_INLINE = 4096 };

typedef struct {
    GString *out;
    const char *path; /* NULL keeps every element inline */
    GError *error;    /* the first */
} writer;

static void append_json(GString *out, const json_t *value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    g_string_append(out, text);
    free(text);
}

static void append_list(GString *out, const operand *tensor) {
    int64_t count = operand_stored_count(tensor);
    bool plain = count > 0;
    for (int64_t i = 0; plain && i < count; i++) {
        plain = value_is_plain(tensor->dtype, fill_element(&tensor->elements, tensor->dtype, i));
    }
    g_string_append(out, plain ? ", \"data\": [" : ", \"bits\": [");
    for (int64_t i = 0; i < count; i++) {
        g_string_append(out, i > 0 ? ", " : "");
        (plain ? value_append_element : value_append_pattern)(out, tensor->dtype,
                                                              fill_element(&tensor->elements, tensor->dtype, i));
    }
    g_string_append_c(out, ']');
}

/* The name holds a hash of the contents, so a case that is being replaced keeps its own data to the last. */
static void append_data_file(writer *to, const char *name, const operand *tensor) {
    g_autoptr(GString) bytes = data_file_format(tensor, true);
    g_autofree char *folder = g_path_get_dirname(to->path);
    g_autofree char *base = g_path_get_basename(to->path);
    g_autofree char *stem = g_utf8_make_valid(base, (gssize)strlen(base) - (g_str_has_suffix(base, ".json") ? 5 : 0));
    g_autofree char *file =
        g_strdup_printf("%s.%s-%08" PRIx32 ".npy", stem, name, (uint32_t)XXH3_64bits(bytes->str, bytes->len));
    g_autofree char *path = g_build_filename(folder, file, NULL);
    if (to->error == NULL) {
        file_write(path, bytes->str, (gssize)bytes->len, &to->error);
    }
    g_autoptr(json_t) text = json_string(file);
    append_json(g_string_append(to->out, ", \"file\": "), text);
}

static bool suits_recipe(const operand *tensor) {
    int64_t count = operand_stored_count(tensor);
    int64_t values = tensor->elements.kind == FILL_NONE ? 0 : tensor->elements.count;
    return count > ALWAYS_LISTED && values < (values > LONGEST_INLINE ? count / 64 : count);
}

static void append_tensor(writer *to, const char *name, const operand *tensor, bool input) {
    g_string_append_printf(to->out, "{\"dtype\": \"%s\", \"shape\": %s", dtype_name(tensor->dtype),
                           format_list(tensor->shape, tensor->rank).text);
    operand dense = {0};
    operand_set_shape(&dense, tensor->rank, tensor->shape);
    if (memcmp(dense.strides, tensor->strides, (size_t)tensor->rank * sizeof *dense.strides) != 0) {
        g_string_append_printf(to->out, ", \"strides\": %s", format_list(tensor->strides, tensor->rank).text);
    }
    if (tensor->offset != 0) {
        g_string_append_printf(to->out, ", \"offset\": %" PRId64, tensor->offset);
    }
    if (tensor->null_data) {
        g_string_append(to->out, ", \"null_data\": true");
    }
    if (input ? operand_count(tensor) > 0 && !tensor->null_data : tensor->elements.kind != FILL_NONE) {
        if (suits_recipe(tensor)) {
            recipe_append(g_string_append(to->out, ", \"fill\": "), tensor);
        } else if (to->path != NULL && operand_stored_count(tensor) > LONGEST_INLINE) {
            append_data_file(to, name, tensor);
        } else {
            append_list(to->out, tensor);
        }
    }
    g_string_append_c(to->out, '}');
}

static void append_section(writer *to, const char *key, const op_case *c) {
    bool inputs = strcmp(key, "inputs") == 0;
    bool golden = strcmp(key, "golden") == 0;
    int end = inputs ? c->op->input_count : c->op->operand_count;
    int written = 0;
    g_string_append_printf(to->out, ",\n  \"%s\": {", key);
    for (int slot = inputs ? 0 : c->op->input_count; slot < end; slot++) {
        const operand_spec *spec = &c->op->operands[slot];
        const operand *tensor = &c->operands[slot];
        if ((tensor->absent && spec->optional) || (golden && tensor->elements.kind == FILL_NONE)) {
            continue;
        }
        g_autofree char *name = g_strconcat(spec->name, golden ? "-golden" : "", NULL);
        g_string_append_printf(to->out, "%s\n    \"%s\": ", written++ > 0 ? "," : "", spec->name);
        if (tensor->absent) {
            g_string_append(to->out, "null");
        } else {
            append_tensor(to, name, tensor, inputs);
        }
    }
    g_string_append(to->out, "\n  }");
}

static void append_attrs(GString *out, const op_case *c) {
    int written = 0;
    for (int i = 0; i < c->op->attr_count; i++) {
        const attr_spec *spec = &c->op->attrs[i];
        if (spec->type == ATTR_REAL ? opfuzz_float_to_bits(c->attrs[i].real) != opfuzz_float_to_bits(spec->initial.real)
                                    : c->attrs[i].integer != spec->initial.integer) {
            g_string_append_printf(out, "%s\"%s\": ", written++ == 0 ? ",\n  \"attrs\": {" : ", ", spec->name);
            value_append_attr(out, spec, c->attrs[i]);
        }
    }
    g_string_append(out, written > 0 ? "}" : "");
}

static void append_member(GString *out, const json_t *about, const char *key) {
    if (json_object_get(about, key) != NULL) {
        g_string_append_printf(out, ",\n  \"%s\": ", key);
        append_json(out, json_object_get(about, key));
    }
}

static void append_call(writer *to, const op_case *c) {
    append_attrs(to->out, c);
    append_section(to, "inputs", c);
    append_section(to, "outputs", c);
    int written = 0;
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        int input = case_in_place_input(c, slot);
        if (input >= 0) {
            g_string_append_printf(to->out, "%s\"%s\": \"%s\"", written++ == 0 ? ",\n  \"in_place\": {" : ", ",
                                   c->op->operands[slot].name, c->op->operands[input].name);
        }
    }
    g_string_append(to->out, written > 0 ? "}" : "");
}

static void append_formula(GString *out, const op_descriptor *op) {
    if (op->definition != NULL) {
        g_string_append_printf(out, ",\n  \"formula\": %s", op->definition);
    }
}

static void append_other_calls(writer *to, const char *key, const GPtrArray *calls, const op_descriptor *own_op) {
    GString *out = to->out;
    g_auto(op_case) c = {0};
    for (guint i = 0; i < calls_count(calls); i++) {
        calls_get(calls, i, &c);
        g_autoptr(GString) call = to->out = g_string_new(NULL);
        g_string_printf(call, "{\n  \"op\": \"%s\"", c.op->name);
        append_call(to, &c);
        if (c.op != own_op) {
            append_formula(call, c.op);
        }
        g_string_replace(call, "\n", "\n  ", 0);
        g_string_append_printf(out, i == 0 ? ",\n  \"%s\": [" : ", ", key);
        g_string_append_printf(out, "%s\n  }%s", call->str, i + 1 == calls->len ? "]" : "");
    }
    to->out = out;
}

static char *format(writer *to, const op_case *c, const op_case *golden, const json_t *about) {
    to->out = g_string_new(NULL);
    /* The lowest version that holds the case, so that older releases go on reading what they can. */
    g_string_printf(to->out, "{\n  \"opfuzz\": %d,\n  \"op\": \"%s\"",
                    c->op->definition != NULL || case_has_circumstances(c) || c->around.thread_sanitizer ? 2 : 1,
                    c->op->name);
    append_member(to->out, about, "note");
    append_member(to->out, about, "finding");
    if (c->around.tries > 0) {
        g_string_append_printf(to->out, ",\n  \"tries\": %d", c->around.tries);
    }
    g_string_append(to->out, c->around.thread_sanitizer ? ",\n  \"sanitizer\": \"thread\"" : "");
    append_other_calls(to, "earlier", c->around.earlier, c->op);
    append_other_calls(to, "concurrent", c->around.concurrent, c->op);
    append_call(to, c);
    if (golden != NULL) {
        append_section(to, "golden", golden);
    }
    append_formula(to->out, c->op);
    return g_string_free(g_string_append(to->out, "\n}\n"), FALSE);
}

char *case_file_format(const op_case *c, const json_t *about) {
    return format(&(writer){0}, c, NULL, about);
}

bool case_file_write_golden(const char *path, const op_case *c, const op_case *golden, const json_t *about,
                            GError **error) {
    if (!overwrite_check(path, error)) { /* before any data file is written */
        return false;
    }
    writer to = {.path = path};
    g_autofree char *text = format(&to, c, golden, about);
    if (to.error != NULL) {
        g_propagate_error(error, to.error);
        return false;
    }
    return file_write(path, text, -1, error);
}

bool case_file_write(const char *path, const op_case *c, const json_t *about, GError **error) {
    return case_file_write_golden(path, c, NULL, about, error);
}
