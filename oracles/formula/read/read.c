/* Reads a graph's own members and its variants. */
#include "oracles/formula/read/reader.h"

#include <stdlib.h>
#include <string.h>

static bool read_outputs(graph_reader *reader, const json_t *list) {
    formula_graph *graph = reader->graph;
    if (!reader_list(reader, list, "\"outputs\"", 1, FORMULA_MAX_OUTPUTS, &graph->output_count)) {
        return false;
    }
    for (int i = 0; i < graph->output_count; i++) {
        if (!reader_identifier(reader, json_array_get(list, i), "an output's name", &graph->outputs[i])) {
            return false;
        }
        bool taken = reader_find(graph->outputs, i, graph->outputs[i]) >= 0;
        for (int j = 0; j < graph->parameter_count; j++) {
            taken |= strcmp(graph->parameters[j].name, graph->outputs[i]) == 0;
        }
        if (taken) {
            return READER_FAIL(reader, "the name of the output %s is used twice", graph->outputs[i]);
        }
    }
    return true;
}

static bool read_allowance(graph_reader *reader, json_t *json, function_allowance *allowance) {
    const char *key;
    json_t *value;
    json_object_foreach(json, key, value) {
        double *amount = strcmp(key, "ulp") == 0   ? &allowance->ulps
                         : strcmp(key, "abs") == 0 ? &allowance->absolute
                                                   : NULL;
        if (amount == NULL || !json_is_number(value) || json_number_value(value) < 0) {
            return READER_FAIL(reader, "only \"ulp\" and \"abs\" are known, and each is a number of 0 or more");
        }
        *amount = json_number_value(value);
    }
    return json_is_object(json) || READER_FAIL(reader, "it must be an object with \"ulp\" or \"abs\"");
}

static bool read_errors(graph_reader *reader, json_t *errors) {
    if (errors != NULL && !json_is_object(errors)) {
        return READER_FAIL(reader, "\"errors\" must be an object");
    }
    const char *name;
    json_t *json;
    json_object_foreach(errors, name, json) {
        int function = formula_function_named(name);
        reader_enter(reader, "the error of \"%.40s\"", name);
        if (function < 0) {
            return READER_FAIL(reader, "there is no such function");
        }
        if (!read_allowance(reader, json, &reader->graph->errors[function])) {
            return false;
        }
    }
    reader->place[0] = '\0';
    return true;
}

/* Codes are judged against the target's own scales, so both must be outputs. */
static bool has_partner(const formula_graph *graph, const formula_variant *variant, int output) {
    return variant->steps[variant->results[output]].op < STEP_MX_CODES ||
           formula_quantised_partner(graph, variant, output) >= 0;
}

static bool read_results(graph_reader *reader, const json_t *list, formula_variant *variant) {
    const formula_graph *graph = reader->graph;
    int count;
    if (!reader_list(reader, list, "\"results\"", graph->output_count, graph->output_count, &count)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        int64_t result;
        if (!reader_integer(reader, json_array_get(list, i), "a result", 0, variant->step_count - 1, &result)) {
            return false;
        }
        variant->results[i] = (int)result;
    }
    derive_step_traits(graph, variant);
    for (int i = 0; i < count; i++) {
        const formula_step *result = &variant->steps[variant->results[i]];
        if (graph->axis_attr >= 0 && result->batched && result->rank > 1) {
            return READER_FAIL(reader, "with an axis attribute, %s may have one core axis at most", graph->outputs[i]);
        }
        if (!has_partner(graph, variant, i)) {
            return READER_FAIL(reader, "the codes and the scales of mx_quantize must each be a result, once");
        }
    }
    return true;
}

static bool read_variant(graph_reader *reader, const json_t *json, int number) {
    formula_graph *graph = reader->graph;
    attr_value attrs[CALL_MAX_ATTRS] = {{0}};
    reader_enter(reader, "variant %d", number);
    for (int slot = 0; slot < graph->attr_count; slot++) {
        const formula_parameter *attr = graph->attrs[slot];
        const json_t *choice = json_object_get(json_object_get(json, "when"), attr->name);
        if (attr->kind == PARAMETER_CHOICE && !read_choice(reader, attr, choice, &attrs[slot].integer)) {
            return false;
        }
    }
    formula_variant *variant = &graph->variants[formula_graph_variant(graph, attrs) - graph->variants];
    if (variant->steps != NULL) {
        return READER_FAIL(reader, "an earlier variant has the same choices");
    }
    if (!read_steps(reader, json_object_get(json, "steps"), variant)) {
        return false;
    }
    reader_enter(reader, "variant %d", number);
    return read_results(reader, json_object_get(json, "results"), variant);
}

static bool read_variants(graph_reader *reader, const json_t *list) {
    formula_graph *graph = reader->graph;
    int combinations = 1;
    for (int slot = 0; slot < graph->attr_count; slot++) {
        combinations *= graph->attrs[slot]->kind == PARAMETER_CHOICE ? graph->attrs[slot]->choice_count : 1;
        if (combinations > FORMULA_MAX_VARIANTS) {
            return READER_FAIL(reader, "the choices may have %d combinations at most", FORMULA_MAX_VARIANTS);
        }
    }
    bool read = reader_list(reader, list, "\"variants\"", combinations, combinations, &graph->variant_count);
    for (int i = 0; read && i < graph->variant_count; i++) {
        read = read_variant(reader, json_array_get(list, i), i);
    }
    return read;
}

static bool read_graph(graph_reader *reader, json_t *json) {
    formula_graph *graph = reader->graph;
    const json_t *version = json_object_get(json, "version");
    if (!json_is_integer(version)) {
        return READER_FAIL(reader, "a graph must be an object with an integer \"version\"");
    }
    if (json_integer_value(version) != FORMULA_VERSION) {
        return READER_FAIL(reader, "the graph has version %" JSON_INTEGER_FORMAT ", and this opfuzz reads version %d",
                           json_integer_value(version), FORMULA_VERSION);
    }
    graph->source = reader_text(json_object_get(json, "source"));
    graph->summary = reader_text(json_object_get(json, "summary"));
    return reader_identifier(reader, json_object_get(json, "name"), "the operator's \"name\"", &graph->name) &&
           reader_flag(reader, json, "broadcast", &graph->broadcast) &&
           read_parameters(reader, json_object_get(json, "parameters")) &&
           read_outputs(reader, json_object_get(json, "outputs")) &&
           read_errors(reader, json_object_get(json, "errors")) &&
           read_variants(reader, json_object_get(json, "variants"));
}

formula_graph *formula_graph_read(json_t *json, char message[FORMULA_MESSAGE]) {
    graph_reader reader = {.graph = calloc(1, sizeof *reader.graph), .message = message};
    if (reader.graph == NULL) {
        reader_complain(&reader, "out of memory");
        return NULL;
    }
    reader.graph->json = json_incref(json);
    if (!read_graph(&reader, json)) {
        formula_graph_destroy(reader.graph);
        return NULL;
    }
    return reader.graph;
}
