/* Reads a graph's tensors and attributes. */
#include "oracles/formula/read/reader.h"

#include <string.h>

static bool read_core_extent(graph_reader *reader, const json_t *json, core_extent *extent) {
    formula_graph *graph = reader->graph;
    *extent = (core_extent){1, -1};
    if (json_is_integer(json)) {
        return reader_integer(reader, json, "a core extent", 1, INT32_MAX, &extent->multiple);
    }
    if (json_is_array(json)) {
        if (json_array_size(json) != 3 || strcmp(reader_text(json_array_get(json, 0)), "*") != 0) {
            return READER_FAIL(reader, "a core extent must be an integer, a name or [\"*\", K, name]");
        }
        if (!reader_integer(reader, json_array_get(json, 1), "an extent's multiple", 1, INT32_MAX, &extent->multiple)) {
            return false;
        }
        json = json_array_get(json, 2);
    }
    const char *name;
    if (!reader_identifier(reader, json, "an extent's name", &name)) {
        return false;
    }
    extent->name = reader_find(graph->names, graph->name_count, name);
    if (extent->name < 0) {
        if (graph->name_count == FORMULA_MAX_NAMES) {
            return READER_FAIL(reader, "a formula may name %d extents at most", FORMULA_MAX_NAMES);
        }
        extent->name = graph->name_count++;
        graph->names[extent->name] = name;
    }
    return true;
}

static bool read_range(graph_reader *reader, const json_t *json, formula_parameter *parameter) {
    int count;
    parameter->has_range = true;
    return reader_list(reader, json, "\"range\"", 2, 2, &count) &&
           reader_number(reader, json_array_get(json, 0), "an end of \"range\"", &parameter->low) &&
           reader_number(reader, json_array_get(json, 1), "an end of \"range\"", &parameter->high) &&
           (parameter->low <= parameter->high || READER_FAIL(reader, "\"range\" must run from low to high"));
}

static bool read_dtypes(graph_reader *reader, const json_t *list, formula_parameter *parameter) {
    if (!reader_list(reader, list, "\"dtypes\"", 1, FORMULA_MAX_DTYPES, &parameter->dtype_count)) {
        return false;
    }
    for (int i = 0; i < parameter->dtype_count; i++) {
        if (!reader_dtype(reader, json_array_get(list, i), &parameter->dtypes[i])) {
            return false;
        }
        if (parameter->dtypes[i] == FORMULA_CALL_DTYPE) {
            return READER_FAIL(reader, "leave \"dtypes\" out for the call's float dtype");
        }
    }
    return true;
}

static bool read_tensor(graph_reader *reader, const json_t *json, formula_parameter *parameter) {
    const json_t *core = json_object_get(json, "core");
    const json_t *dtypes = json_object_get(json, "dtypes");
    const json_t *range = json_object_get(json, "range");
    bool read = reader_flag(reader, json, "batch", &parameter->batch) &&
                reader_list(reader, core, "\"core\"", 0, OPFUZZ_MAX_RANK, &parameter->core_rank);
    for (int axis = 0; read && axis < parameter->core_rank; axis++) {
        read = read_core_extent(reader, json_array_get(core, axis), &parameter->core[axis]);
    }
    return read && (dtypes == NULL || read_dtypes(reader, dtypes, parameter)) &&
           (range == NULL || read_range(reader, range, parameter));
}

static bool read_real(graph_reader *reader, const json_t *json, const json_t *preset, formula_parameter *parameter) {
    if (!read_range(reader, json_object_get(json, "range"), parameter)) {
        return false;
    }
    double value = parameter->low;
    if (preset != NULL && !reader_number(reader, preset, "\"default\"", &value)) {
        return false;
    }
    parameter->default_value.real = (float)value;
    return true;
}

static bool has_kind(const json_t *json, choice_kind kind) {
    return kind == CHOICE_BOOL      ? json_is_boolean(json)
           : kind == CHOICE_INTEGER ? json_is_integer(json)
                                    : *reader_text(json) != '\0';
}

/* Its place among the first `count` choices, or -1. */
static int find_choice(const formula_parameter *parameter, int count, const json_t *json) {
    if (!has_kind(json, parameter->choice_kind)) {
        return -1;
    }
    if (parameter->choice_kind == CHOICE_STRING) {
        return reader_find(parameter->choice_names, count, reader_text(json));
    }
    int64_t value = json_is_true(json) ? 1 : json_integer_value(json);
    int place = count - 1;
    while (place >= 0 && parameter->choices[place] != value) {
        place--;
    }
    return place;
}

bool read_choice(graph_reader *reader, const formula_parameter *parameter, const json_t *json, int64_t *value) {
    int place = find_choice(parameter, parameter->choice_count, json);
    if (place < 0) {
        return READER_FAIL(reader, "the value for %s is not one of its choices", parameter->name);
    }
    *value = parameter->choices[place];
    return true;
}

static bool read_choices(graph_reader *reader, const json_t *list, const json_t *preset, formula_parameter *parameter) {
    if (!reader_list(reader, list, "\"choices\"", 1, FORMULA_MAX_VARIANTS, &parameter->choice_count)) {
        return false;
    }
    const json_t *first = json_array_get(list, 0);
    parameter->choice_kind = json_is_boolean(first)   ? CHOICE_BOOL
                             : json_is_integer(first) ? CHOICE_INTEGER
                                                      : CHOICE_STRING;
    for (int i = 0; i < parameter->choice_count; i++) {
        const json_t *json = json_array_get(list, i);
        if (!has_kind(json, parameter->choice_kind) || json_string_length(json) > FORMULA_MAX_NAME_LENGTH) {
            return READER_FAIL(reader, "the choices must be all bools, all integers, or all strings of 1 to %d bytes",
                               FORMULA_MAX_NAME_LENGTH);
        }
        if (find_choice(parameter, i, json) >= 0) {
            return READER_FAIL(reader, "a choice is listed twice");
        }
        parameter->choice_names[i] = json_string_value(json);
        parameter->choices[i] = json_is_string(json) ? i : json_is_true(json) ? 1 : json_integer_value(json);
    }
    return read_choice(reader, parameter, preset != NULL ? preset : first, &parameter->default_value.integer);
}

static bool read_axis(graph_reader *reader, const json_t *preset, formula_parameter *parameter) {
    if (reader->graph->axis_attr >= 0) {
        return READER_FAIL(reader, "a formula may have one axis attribute at most");
    }
    reader->graph->axis_attr = parameter->slot;
    parameter->default_value.integer = -1;
    return preset == NULL || reader_integer(reader, preset, "\"default\"", -OPFUZZ_MAX_RANK, OPFUZZ_MAX_RANK - 1,
                                            &parameter->default_value.integer);
}

static bool read_attribute(graph_reader *reader, const json_t *json, formula_parameter *parameter) {
    formula_graph *graph = reader->graph;
    if (graph->attr_count == CALL_MAX_ATTRS) {
        return READER_FAIL(reader, "a formula may have %d attributes at most", CALL_MAX_ATTRS);
    }
    parameter->slot = graph->attr_count++;
    graph->attrs[parameter->slot] = parameter;
    const json_t *preset = json_object_get(json, "default");
    preset = json_is_null(preset) ? NULL : preset;
    parameter->has_default = preset != NULL;
    if (parameter->kind == PARAMETER_REAL) {
        return read_real(reader, json, preset, parameter);
    }
    return parameter->kind == PARAMETER_AXIS
               ? read_axis(reader, preset, parameter)
               : read_choices(reader, json_object_get(json, "choices"), preset, parameter);
}

static bool read_parameter(graph_reader *reader, const json_t *json, formula_parameter *parameter) {
    static const char *const kinds[] = {"tensor", "real", "choice", "axis"};
    formula_graph *graph = reader->graph;
    if (!reader_identifier(reader, json_object_get(json, "name"), "\"name\"", &parameter->name)) {
        return false;
    }
    reader_enter(reader, "parameter %s", parameter->name);
    for (const formula_parameter *other = graph->parameters; other < parameter; other++) {
        if (strcmp(other->name, parameter->name) == 0) {
            return READER_FAIL(reader, "the name is used twice");
        }
    }
    int kind = reader_find(kinds, 4, reader_text(json_object_get(json, "kind")));
    if (kind < 0) {
        return READER_FAIL(reader, "\"kind\" must be tensor, real, choice or axis");
    }
    parameter->kind = (parameter_kind)kind;
    if (kind != PARAMETER_TENSOR) {
        return read_attribute(reader, json, parameter);
    }
    if (graph->input_count == FORMULA_MAX_INPUTS) {
        return READER_FAIL(reader, "a formula may have %d input tensors at most", FORMULA_MAX_INPUTS);
    }
    parameter->slot = graph->input_count++;
    graph->inputs[parameter->slot] = parameter;
    return read_tensor(reader, json, parameter);
}

bool read_parameters(graph_reader *reader, const json_t *list) {
    formula_graph *graph = reader->graph;
    graph->axis_attr = -1;
    bool read = reader_list(reader, list, "\"parameters\"", 1, FORMULA_MAX_PARAMETERS, &graph->parameter_count);
    for (int i = 0; read && i < graph->parameter_count; i++) {
        reader_enter(reader, "parameter %d", i);
        read = read_parameter(reader, json_array_get(list, i), &graph->parameters[i]);
    }
    if (!read) {
        return false;
    }
    reader->place[0] = '\0';
    bool any_batch = false;
    for (int i = 0; i < graph->input_count; i++) {
        any_batch |= graph->inputs[i]->batch;
        if (graph->axis_attr >= 0 && graph->inputs[i]->batch && graph->inputs[i]->core_rank != 1) {
            return READER_FAIL(reader, "with an axis attribute, %s must have one core axis", graph->inputs[i]->name);
        }
    }
    if (graph->axis_attr >= 0 && !any_batch) {
        return READER_FAIL(reader, "an axis attribute needs an input with batch axes");
    }
    return graph->input_count > 0 || READER_FAIL(reader, "a formula needs an input tensor");
}
