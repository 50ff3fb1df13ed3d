#include "harness/formats/case_file/case_reader.h"

#include "harness/case/limits.h"
#include "harness/case/op_sources.h"
#include "harness/formats/case_file/circumstances_file.h"
#include "harness/formats/case_file/tensor_reader.h"
#include "harness/formats/case_file/value.h"

#include <inttypes.h>

typedef struct {
    tensor_reader slots[CASE_MAX_OPERANDS];
} tensor_readers;

static void tensor_readers_close(tensor_readers *readers) {
    for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
        data_file_close(&readers->slots[slot].file);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tensor_readers, tensor_readers_close)

static bool check_version(const json_t *version, GError **error) {
    int64_t number = 0;
    if (!value_read_integer(version, &number, NULL) || number < 1) {
        return value_unexpected(version, "the format's version, as in \"opfuzz\": 1", error);
    }
    return number <= CASE_FILE_VERSION ||
           fail(error, STATUS_BAD_INPUT, "version %" PRId64 " needs a newer opfuzz; this one reads up to version %d",
                number, CASE_FILE_VERSION);
}

/* The version comes first, for a newer one explains any unknown key. */
static bool check_top_level(const json_t *document, GError **error) {
    static const char *const keys[] = {"opfuzz",  "op",         "note",   "attrs",     "inputs",
                                       "outputs", "finding",    "golden", "formula",   "in_place",
                                       "earlier", "concurrent", "tries",  "sanitizer", NULL};
    const json_t *version = json_object_get(document, "opfuzz");
    const json_t *op = json_object_get(document, "op");
    const json_t *note = json_object_get(document, "note");
    const json_t *finding = json_object_get(document, "finding");
    return (version != NULL || value_check_keys(document, keys, error)) &&
           (check_version(version, error) || fail_in(error, "opfuzz")) && value_check_keys(document, keys, error) &&
           (json_is_string(op) || value_unexpected(op, "an operator's name", error) || fail_in(error, "op")) &&
           (note == NULL || json_is_null(note) || json_is_string(note) || value_unexpected(note, "text", error) ||
            fail_in(error, "note")) &&
           (finding == NULL || json_is_object(finding) || value_unexpected(finding, "an object", error) ||
            fail_in(error, "finding"));
}

static bool read_attrs(const json_t *attrs, op_case *c, GError **error) {
    const char *names[CALL_MAX_ATTRS + 1] = {NULL};
    for (int i = 0; i < c->op->attr_count; i++) {
        names[i] = c->op->attrs[i].name;
    }
    if (attrs != NULL && !value_check_keys(attrs, names, error)) {
        return fail_in(error, "attrs");
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        const json_t *value = json_object_get(attrs, names[i]);
        if (value != NULL && !value_read_attr(value, &c->op->attrs[i], &c->attrs[i], error)) {
            g_prefix_error(error, "attrs.%s: ", names[i]);
            return false;
        }
    }
    return true;
}

static bool check_section(const json_t *document, const char *key, const op_descriptor *op, GError **error) {
    bool inputs = strcmp(key, "inputs") == 0;
    int first = inputs ? 0 : op->input_count;
    const char *names[CASE_MAX_OPERANDS + 1] = {NULL};
    for (int slot = first; slot < (inputs ? op->input_count : op->operand_count); slot++) {
        names[slot - first] = op->operands[slot].name;
    }
    const json_t *section = json_object_get(document, key);
    return (section == NULL && !inputs) || value_check_keys(section, names, error) || fail_in(error, key);
}

static bool read_layouts(const json_t *section, tensor_role role, const char *folder, tensor_readers *readers,
                         op_case *c, GError **error) {
    int end = role == ROLE_INPUT ? c->op->input_count : c->op->operand_count;
    for (int slot = role == ROLE_INPUT ? 0 : c->op->input_count; slot < end; slot++) {
        const operand_spec *spec = &c->op->operands[slot];
        tensor_reader *reader = &readers->slots[slot];
        *reader = (tensor_reader){
            .object = json_object_get(section, spec->name), .role = role, .name = spec->name, .folder = folder};
        if (reader->object == NULL && role == ROLE_INPUT && !spec->optional) {
            return fail(error, STATUS_BAD_INPUT, "inputs.%s: missing; %s needs it", spec->name, c->op->name);
        }
        if (reader->object != NULL && !tensor_read_layout(reader, &c->operands[slot], error)) {
            return false;
        }
    }
    return true;
}

static bool read_elements(tensor_readers *readers, op_case *c, GError **error) {
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        tensor_reader *reader = &readers->slots[slot];
        if (json_is_object(reader->object) && !tensor_read_elements(reader, &c->operands[slot], error)) {
            return false;
        }
    }
    return true;
}

const op_descriptor *case_operator(const json_t *document, GError **error) {
    if (!check_top_level(document, error)) {
        return NULL;
    }
    const char *name = json_member_text(document, "op");
    const json_t *graph = json_object_get(document, "formula");
    const op_descriptor *op = graph != NULL ? op_from_graph(graph, error) : op_named(name, error);
    if (op != NULL && graph != NULL && !g_str_equal(op->name, name)) {
        fail(error, STATUS_BAD_INPUT, "it defines %s, but the case is of \"%s\"", op->name, name);
        op = NULL;
    }
    if (op == NULL) {
        fail_in(error, graph != NULL ? "formula" : "op");
    }
    return op;
}

/* A formula that --op names judges the cases of its other builds, as long as it takes the same calls. */
static void prefer_chosen_formula(op_case *c) {
    for (int number = 0; c->op->definition != NULL && number < c->op->number; number++) {
        const op_descriptor *chosen = op_at(number);
        if (!op_is_chosen(chosen) || !op_same_signature(chosen, c->op)) {
            continue;
        }
        op_case other = *c; /* shares the buffers, and only its layouts change */
        other.op = chosen;
        chosen->infer(&other);
        bool alike = true;
        for (int slot = chosen->input_count; slot < chosen->operand_count; slot++) {
            alike = alike && other.operands[slot].dtype == c->operands[slot].dtype &&
                    operand_same_shape(&other.operands[slot], &c->operands[slot]);
        }
        c->op = alike ? chosen : c->op;
    }
}

bool case_from_json(const json_t *document, const char *folder, int64_t memory_limit, op_case *c, GError **error) {
    const op_descriptor *op = case_operator(document, error);
    if (op == NULL) {
        return false;
    }
    case_reset(c, op);
    g_auto(tensor_readers) readers = {0};
    if (!read_attrs(json_object_get(document, "attrs"), c, error) || !check_section(document, "inputs", op, error) ||
        !check_section(document, "outputs", op, error) || !check_section(document, "golden", op, error) ||
        !check_section(document, "in_place", op, error) ||
        !read_layouts(json_object_get(document, "inputs"), ROLE_INPUT, folder, &readers, c, error)) {
        return false;
    }
    case_infer_outputs(c);
    prefer_chosen_formula(c);
    return read_layouts(json_object_get(document, "outputs"), ROLE_OUTPUT, folder, &readers, c, error) &&
           case_check_size(c, memory_limit, error) && read_elements(&readers, c, error) &&
           circumstances_from_json(document, folder, memory_limit, c, error) && case_check_overlap(c, error) &&
           case_check_work(c, error);
}

/* Gives a golden that was read in a dtype and layout of its own those of its output. */
static bool fit_golden(operand *golden, const operand *output, GError **error) {
    if (golden->absent != output->absent || operand_stored_count(golden) != operand_count(output) ||
        (golden->rank > 1 && !operand_same_shape(golden, output))) {
        return fail(error, STATUS_BAD_INPUT, "its shape %s does not fit the output's, %s",
                    format_list(golden->shape, golden->rank).text, format_list(output->shape, output->rank).text);
    }
    if (golden->dtype != output->dtype) {
        operand_list_elements(golden);
    }
    if (!elements_convert(&golden->elements, golden->dtype, output->dtype, true, error)) {
        return false;
    }
    fill elements = golden->elements;
    *golden = *output;
    golden->elements = elements;
    return true;
}

bool case_take_golden(const json_t *document, const char *folder, int64_t memory_limit, op_case *c, GError **error) {
    case_drop_recordings(c);
    const op_case layouts = *c; /* shares the buffers, and only its layouts are read */
    g_auto(tensor_readers) readers = {0};
    if (!read_layouts(json_object_get(document, "golden"), ROLE_GOLDEN, folder, &readers, c, error) ||
        !(case_check_size(c, memory_limit, error) || fail_in(error, "golden")) || !read_elements(&readers, c, error)) {
        return false;
    }
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        if (readers.slots[slot].object != NULL && !fit_golden(&c->operands[slot], &layouts.operands[slot], error)) {
            g_prefix_error(error, "golden.%s: ", c->op->operands[slot].name);
            return false;
        }
    }
    return true;
}
