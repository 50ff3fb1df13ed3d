#include "harness/formats/import/dumps.h"

#include "harness/case/descriptor.h"
#include "harness/case/limits.h"
#include "harness/case/op_sources.h"
#include "harness/case/validity.h"
#include "harness/formats/case_file/case_reader.h"
#include "harness/formats/data_file.h"
#include "harness/formats/literal.h"

/* The request becomes the JSON of a case file, so that one reader checks both. */

static json_t *parse_shape(const char *text) {
    if (!g_regex_match_simple("^(scalar|[[(]?(\\d+ ?[x,]? ?)*+[])]?)\\z", text, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        return NULL;
    }
    json_t *shape = json_array();
    g_auto(GStrv) parts = g_strsplit_set(text, "[]()xX, ", -1);
    for (char **part = parts; *part != NULL; part++) {
        if (g_ascii_isdigit(**part)) {
            json_array_append_new(shape, json_string(*part));
        }
    }
    return shape;
}

/* Takes :DTYPE and :SHAPE off the end, but not out of the name of a file that exists. */
static json_t *parse_tensor(const char *text) {
    g_autofree char *path = g_strdup(text);
    json_t *tensor = json_object();
    char *colon = NULL;
    while (json_object_size(tensor) < 2 && !g_file_test(path, G_FILE_TEST_EXISTS) &&
           (colon = strrchr(path, ':')) != NULL && strchr(colon, '/') == NULL) {
        json_t *shape = parse_shape(colon + 1);
        json_object_set_new(tensor, shape != NULL ? "shape" : "dtype", shape != NULL ? shape : json_text(colon + 1));
        *colon = '\0';
    }
    if (path[0] != '\0') {
        json_object_set_new(tensor, "file", json_string_nocheck(path));
    }
    return tensor;
}

/* Splits NAME=REST. Returns NULL, and leaves `rest` alone, if it starts with no name. */
static char *take_name(const char **rest) {
    size_t length = strspn(*rest, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");
    if (length == 0 || (*rest)[length] != '=') {
        return NULL;
    }
    *rest += length + 1;
    return g_strndup(*rest - length - 1, length);
}

static bool add_tensors(json_t *section, const char *option, const char *const *texts, const op_descriptor *op,
                        GError **error) {
    bool inputs = strcmp(option, "input") == 0;
    int slot = inputs ? 0 : op->input_count;
    int end = inputs ? op->input_count : op->operand_count;
    for (; *texts != NULL; texts++) {
        const char *rest = *texts;
        g_autofree char *name = take_name(&rest);
        while (slot < end && json_object_get(section, op->operands[slot].name) != NULL) {
            slot++;
        }
        if (name != NULL ? json_object_get(section, name) != NULL : slot == end) {
            return fail(error, STATUS_BAD_INPUT, "--%s %s: %s", option, *texts,
                        name != NULL ? "that tensor is given twice" : "more tensors than the operator has");
        }
        json_object_set_new(section, name != NULL ? name : op->operands[slot].name, parse_tensor(rest));
    }
    return true;
}

static bool add_attrs(json_t *section, const char *const *texts, GError **error) {
    for (; *texts != NULL; texts++) {
        const char *value = *texts;
        g_autofree char *name = take_name(&value);
        if (name == NULL) {
            return fail(error, STATUS_BAD_INPUT, "--attr %s: expected NAME=VALUE", *texts);
        }
        json_t *literal = literal_parse(value, NULL);
        json_object_set_new(section, name, literal != NULL ? literal : json_text(value));
    }
    return true;
}

static bool is_valid(const op_case *c, int64_t memory_limit) {
    return case_check_size(c, memory_limit, NULL) && case_broken_rule(c) == NULL;
}

/* A dump's own dtype and shape count where the operator offers that choice, as of int32 indices or a summed gradient.
 * Otherwise they only tell how it was saved. */
static void adopt_choices(json_t *tensor, op_case *c, int slot, int64_t memory_limit) {
    g_auto(data_file) file = {0};
    if (!data_file_open(json_member_text(tensor, "file"), &file, NULL) || !file.is_npy) {
        return;
    }
    operand *output = &c->operands[slot];
    const operand inferred = *output;
    if (json_object_get(tensor, "dtype") == NULL && npy_dtype(&file.header, &output->dtype) &&
        output->dtype != inferred.dtype && is_valid(c, memory_limit)) {
        json_object_set_new(tensor, "dtype", json_string(dtype_name(output->dtype)));
    }
    *output = inferred;
    data_file_take_shape(&file, output);
    if (json_object_get(tensor, "shape") == NULL && !operand_same_shape(output, &inferred) &&
        is_valid(c, memory_limit)) {
        json_t *shape = json_array();
        for (int axis = 0; axis < output->rank; axis++) {
            json_array_append_new(shape, json_integer(output->shape[axis]));
        }
        json_object_set_new(tensor, "shape", shape);
    }
    *output = inferred;
}

static bool with_usage_hint(GError **error) {
    if (error != NULL && g_regex_match_simple("\\.(dtype|shape): missing", (*error)->message, G_REGEX_RAW, 0)) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        fail(error, STATUS_BAD_INPUT, "%s; add it after the file, as in x.bin:bfloat16:4x8", cause->message);
    }
    return false;
}

bool dumps_import(const dump_request *request, op_case *c, op_case *golden, GError **error) {
    const op_descriptor *op = request->op;
    g_autoptr(json_t) document = json_pack("{si ss so* s{} s{} s{}}", "opfuzz", CASE_FILE_VERSION, "op", op->name,
                                           "formula", op_graph(op), "attrs", "inputs", "golden");
    g_autoptr(json_t) outputs = json_object();
    if (!add_attrs(json_object_get(document, "attrs"), request->attrs, error) ||
        !add_tensors(json_object_get(document, "inputs"), "input", request->inputs, op, error) ||
        !add_tensors(outputs, "output", request->outputs, op, error) ||
        !add_tensors(json_object_get(document, "golden"), "golden", request->goldens, op, error) ||
        !case_from_json(document, ".", request->memory_limit, c, error)) {
        return with_usage_hint(error);
    }
    for (int slot = op->input_count; slot < op->operand_count; slot++) {
        adopt_choices(json_object_get(outputs, op->operands[slot].name), c, slot, request->memory_limit);
    }
    json_object_set(document, "outputs", outputs);
    if (!case_from_json(document, ".", request->memory_limit, c, error)) {
        return false;
    }
    if (request->goldens[0] == NULL) {
        return true;
    }
    case_copy(golden, c);
    return case_take_golden(document, ".", request->memory_limit, golden, error);
}
