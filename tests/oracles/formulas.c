#include "tests/oracles/formulas.h"

#include "oracles/formula/numbers.h"

#include <stdlib.h>

json_t *formulas_parse(const char *text) {
    char *copy = strdup(text);
    for (char *quote = strchr(copy, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    json_t *json = json_loads(copy, JSON_DECODE_ANY, NULL);
    free(copy);
    return json;
}

json_t *formulas_of_steps(const char *steps) {
    char text[4096];
    snprintf(
        text, sizeof text,
        "[{'op': 'parameter', 'name': 'a'}, {'op': 'parameter', 'name': 'b'}, {'op': 'parameter', 'name': 'c'}, %s]",
        steps);
    json_t *list = formulas_parse(text);
    json_t *parameters = json_array();
    for (const char *name = "abc"; *name != '\0'; name++) {
        json_array_append_new(
            parameters, json_pack("{ss# ss sb s[s]}", "name", name, 1, "kind", "tensor", "batch", true, "core", "n"));
    }
    return json_pack("{si ss ss so s[s] s[{so s[i]}]}", "version", 1, "name", "small", "source", "small.py",
                     "parameters", parameters, "outputs", "y", "variants", "steps", list, "results",
                     (int)json_array_size(list) - 1);
}

json_t *formulas_of_catalogue(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.json", FORMULA_FOLDER, name);
    return json_load_file(path, 0, NULL);
}

formula_graph *formulas_read(json_t *json) {
    char message[FORMULA_MESSAGE];
    formula_graph *graph = formula_graph_read(json, message);
    json_decref(json);
    if (graph == NULL) {
        fprintf(stderr, "%s\n", message);
        abort();
    }
    return graph;
}

void formulas_set(const opfuzz_tensor *tensor, int64_t index, double value) {
    specimen_set(tensor, index, number_encode(tensor->dtype, value));
}

void formulas_close(specimen *self) {
    formula_graph_destroy((formula_graph *)self->call.context);
    specimen_close(self);
}
