#include "harness/formats/import/ttk_row.h"

#include "harness/base/names.h"
#include "harness/formats/case_file/case_reader.h"
#include "harness/formats/case_file/value.h"
#include "harness/formats/import/ttk_range.h"
#include "harness/formats/literal.h"
#include "harness/formats/ttk_names.h"

typedef struct {
    const char *shapes;
    const char *dtypes;
    const char *formats;
    const char *strides;
    const char *offsets;
    const char *files;
} tensor_columns;

static const tensor_columns kernel_inputs = {"input_shapes",         "input_dtypes", "input_formats", "", "",
                                             "manual_input_binaries"};
static const tensor_columns kernel_outputs = {"output_shapes", "output_dtypes", "output_formats", "", "", ""};
static const tensor_columns aclnn_tensors = {"tensor_view_shapes",  "tensor_dtypes",       "tensor_formats",
                                             "tensor_view_strides", "tensor_view_offsets", "manual_tensor_binaries"};

typedef struct {
    GHashTable *cells;
    const op_descriptor *op;
    json_t *literals; /* the cells parsed so far */
    json_t *document;
    rng random;
    GError *error; /* the first; later steps then do no harm */
} row_reader;

static void refuse(row_reader *row, const char *column, GError *cause) {
    if (row->error == NULL) {
        g_propagate_prefixed_error(&row->error, cause, "%s: ", column);
    } else {
        g_error_free(cause);
    }
}

static void refuse_value(row_reader *row, const char *column, const json_t *value, const char *expected) {
    GError *cause = NULL;
    value_unexpected(value, expected, &cause);
    refuse(row, column, cause);
}

/* NULL for an empty or a bad cell. A bare word, such as ELEWISE or float16, counts as a string. */
static json_t *cell(row_reader *row, const char *column) {
    const char *text = g_hash_table_lookup(row->cells, column);
    if (text != NULL && json_object_get(row->literals, column) == NULL) {
        GError *cause = NULL;
        bool word = g_regex_match_simple("^(?!None)[A-Za-z]\\w*\\z", text, 0, 0);
        json_object_set_new(row->literals, column, word ? json_string(text) : literal_parse(text, &cause));
        if (cause != NULL) {
            refuse(row, column, cause);
        }
    }
    return json_object_get(row->literals, column);
}

/* Whether a list is one tensor's shape or range, and not a list of those. */
static bool is_flat(const json_t *list) {
    bool all_null = json_array_size(list) > 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_is_array(json_array_get(list, i))) {
            return false;
        }
        all_null = all_null && json_is_null(json_array_get(list, i));
    }
    return !all_null;
}

static json_t *unless_null(json_t *value) {
    return json_is_null(value) ? NULL : value;
}

/* One tensor's part of a column of words, where a single entry stands for all. */
static json_t *word_entry(row_reader *row, const char *column, size_t position) {
    json_t *list = cell(row, column);
    return unless_null(json_is_array(list) ? json_array_get(list, json_array_size(list) == 1 ? 0 : position) : list);
}

/* One tensor's part of a column of lists. */
static json_t *list_entry(row_reader *row, const char *column, size_t position) {
    json_t *list = cell(row, column);
    return unless_null(is_flat(list) ? (position == 0 ? list : NULL) : json_array_get(list, position));
}

static json_t *file_entry(row_reader *row, const char *column, size_t position) {
    json_t *list = cell(row, column);
    return unless_null(json_is_array(list) ? json_array_get(list, position) : position == 0 ? list : NULL);
}

static void check_layout(row_reader *row, const tensor_columns *columns, size_t position, const json_t *shape) {
    static const char *const row_major[] = {"ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "NCL", "HWCN", NULL};
    const json_t *format = word_entry(row, columns->formats, position);
    g_autofree char *name = json_is_string(format) ? g_ascii_strup(json_string_value(format), -1) : g_strdup("");
    if (format != NULL && !g_strv_contains(row_major, name)) {
        refuse_value(row, columns->formats, format, "a row-major format such as 'ND'");
    }
    for (size_t axis = 0; axis < json_array_size(shape); axis++) {
        const json_t *extent = json_array_get(shape, axis);
        if (!json_is_integer(extent) || json_integer_value(extent) < 0) {
            refuse_value(row, columns->shapes, shape, "a fixed shape such as (2, 64)");
        }
    }
}

static json_t *describe_tensor(row_reader *row, const tensor_columns *columns, size_t position) {
    json_t *shape = list_entry(row, columns->shapes, position);
    if (json_is_string(shape) && columns == &kernel_outputs) { /* ELEWISE or REDUCE */
        shape = NULL;
    }
    check_layout(row, columns, position, shape);
    json_t *dtype = word_entry(row, columns->dtypes, position);
    g_autofree char *plain = json_is_string(dtype) ? ttk_plain_dtype(json_string_value(dtype)) : NULL;
    return json_pack(
        "{sO* so* sO* sO*}", "shape", shape, "dtype", plain != NULL ? json_string(plain) : json_incref(dtype),
        "strides", list_entry(row, columns->strides, position), "offset", word_entry(row, columns->offsets, position));
}

static void add_range(row_reader *row, json_t *tensor, size_t position) {
    static const char column[] = "input_data_ranges";
    const json_t *ranges = cell(row, column);
    const json_t *range = list_entry(row, column, is_flat(ranges) || json_array_size(ranges) == 1 ? 0 : position);
    opfuzz_dtype dtype = 0;
    GError *cause = NULL;
    if (dtype_parse(json_member_text(tensor, "dtype"), &dtype, NULL)) {
        bool unset = json_is_array(range) && json_array_size(range) == 0;
        json_object_set_new(tensor, "fill", ttk_range_recipe(unset ? NULL : range, dtype, &row->random, &cause));
    }
    if (cause != NULL) {
        refuse(row, column, cause);
    }
}

static void add_input(row_reader *row, const tensor_columns *columns, int slot) {
    const operand_spec *spec = &row->op->operands[slot];
    json_t *tensor = describe_tensor(row, columns, slot);
    json_t *file = file_entry(row, columns->files, slot);
    if (json_object_get(tensor, "shape") == NULL) {
        if (!spec->optional) {
            refuse_value(row, columns->shapes, cell(row, columns->shapes), "a shape for each input");
        }
        json_decref(tensor);
        return;
    }
    if (file != NULL) {
        json_object_set(tensor, "file", file);
    } else {
        add_range(row, tensor, slot);
    }
    json_object_set_new(json_object_get(row->document, "inputs"), spec->name, tensor);
}

static void add_output(row_reader *row, const tensor_columns *columns, int slot) {
    const char *name = row->op->operands[slot].name;
    int number = slot - row->op->input_count;
    json_object_set_new(json_object_get(row->document, "outputs"), name,
                        describe_tensor(row, columns, columns == &aclnn_tensors ? slot : number));
    json_t *file = file_entry(row, "manual_golden_binaries", number);
    if (file != NULL) {
        json_object_set_new(json_object_get(row->document, "golden"), name, json_pack("{sO}", "file", file));
    }
}

static bool goes_by(const char *key, const char *name) {
    g_autofree char *optional = g_strconcat(name, "Optional", NULL);
    return names_match(key, name) || names_match(key, ttk_kernel_name(name)) || names_match(key, optional);
}

/* As in TTK, a file wins over an attribute, and one value stands for all. */
static void fix_contents(json_t *tensor, json_t *value) {
    json_t *single = json_array_size(value) == 1 ? json_array_get(value, 0) : value;
    if (json_object_get(tensor, "file") != NULL) {
        return;
    }
    json_object_del(tensor, "fill");
    if (json_is_array(single)) {
        json_object_set(tensor, "data", value);
    } else {
        json_object_set_new(tensor, "fill", json_pack("{s[O]}", "cycle", single));
    }
}

/* A key that names an input fixes its contents. An unknown one goes on, for the case reader to name. */
static void add_attribute(row_reader *row, const char *key, json_t *value) {
    for (int slot = 0; slot < row->op->input_count; slot++) {
        if (goes_by(key, row->op->operands[slot].name)) {
            fix_contents(json_object_get(json_object_get(row->document, "inputs"), row->op->operands[slot].name),
                         value);
            return;
        }
    }
    for (int i = 0; i < row->op->attr_count; i++) {
        key = goes_by(key, row->op->attrs[i].name) ? row->op->attrs[i].name : key;
    }
    json_object_set(json_object_get(row->document, "attrs"), key, value);
}

static void add_attributes(row_reader *row) {
    json_t *attributes = unless_null(cell(row, "attributes"));
    if (attributes != NULL && !json_is_object(attributes)) {
        refuse_value(row, "attributes", attributes, "a dictionary such as {'axis': -1}");
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(attributes, key, value) {
        if (strspn(key, "!#@") == 0 && !json_is_null(value)) {
            add_attribute(row, key, value);
        }
    }
}

static void check_count(row_reader *row, const char *column, int most) {
    const json_t *shapes = cell(row, column);
    if (!is_flat(shapes) && json_array_size(shapes) > (size_t)most) {
        refuse(row, column,
               g_error_new(error_domain(), STATUS_BAD_INPUT, "%zu shapes, but %s takes %d here",
                           json_array_size(shapes), row->op->name, most));
    }
}

json_t *ttk_row_to_json(GHashTable *cells, const op_descriptor *op, uint64_t seed, GError **error) {
    g_autoptr(json_t) literals = json_object();
    g_autoptr(json_t) document = json_pack("{si ss s{} s{} s{} s{}}", "opfuzz", CASE_FILE_VERSION, "op", op->name,
                                           "attrs", "inputs", "outputs", "golden");
    row_reader row = {cells, op, literals, document, {seed}, NULL};
    bool aclnn = g_hash_table_contains(cells, "api_name");
    check_count(&row, aclnn ? aclnn_tensors.shapes : kernel_inputs.shapes, aclnn ? op->operand_count : op->input_count);
    check_count(&row, kernel_outputs.shapes, op->operand_count - op->input_count);
    for (int slot = 0; slot < op->operand_count; slot++) {
        if (slot < op->input_count) {
            add_input(&row, aclnn ? &aclnn_tensors : &kernel_inputs, slot);
        } else {
            add_output(&row, aclnn ? &aclnn_tensors : &kernel_outputs, slot);
        }
    }
    add_attributes(&row);
    if (row.error != NULL) {
        g_propagate_error(error, row.error);
        return NULL;
    }
    return g_steal_pointer(&document);
}
