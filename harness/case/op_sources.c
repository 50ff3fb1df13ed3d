#include "harness/case/op_sources.h"

#include "harness/base/files.h"
#include "harness/base/installation.h"
#include "harness/base/names.h"

#include <inttypes.h>
#include <xxhash.h>

static char *sources[OP_LIMIT];

const op_descriptor *op_from_graph(const json_t *graph, GError **error) {
    g_autofree char *definition = json_dumps(graph, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    return op_define(definition, error);
}

json_t *op_graph(const op_descriptor *op) {
    return op->definition != NULL ? json_loads(op->definition, 0, NULL) : NULL;
}

json_t *op_describe_formula(const op_descriptor *op) {
    g_autoptr(json_t) graph = op_graph(op);
    const char *file = json_member_text(graph, "source");
    return graph == NULL ? NULL
                         : json_sprintf("%s%s%s, build %08" PRIx32, op->name, file[0] != '\0' ? " from " : "", file,
                                        (uint32_t)XXH3_64bits(op->definition, strlen(op->definition)));
}

bool op_same_signature(const op_descriptor *a, const op_descriptor *b) {
    static const char *const members[] = {"parameters", "outputs", "broadcast"};
    if (!g_str_equal(a->name, b->name)) {
        return false;
    }
    g_autoptr(json_t) first = op_graph(a);
    g_autoptr(json_t) second = op_graph(b);
    bool same = first != NULL && second != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        const json_t *value = json_object_get(first, members[i]);
        const json_t *other = json_object_get(second, members[i]);
        same = same && (value == other || json_equal(value, other));
    }
    return same;
}

static const op_descriptor *read_graph(const char *path, GError **error) {
    g_autoptr(json_t) graph = json_read(path, error);
    const op_descriptor *op = graph != NULL ? op_from_graph(graph, error) : NULL;
    if (graph != NULL && op == NULL) {
        g_prefix_error(error, "%s: ", path);
    }
    return op;
}

static GPtrArray *catalogue_paths(void) {
    g_autofree char *folder = installation_path("share/opfuzz");
    return folder_paths(folder, "formulas");
}

static const op_descriptor *find_named(const char *name, int registered, GError **error) {
    g_auto(GStrv) names = NULL;
    for (int number = 0; number < registered; number++) {
        if (names_match(name, op_at(number)->name)) {
            return op_at(number);
        }
        strv_append(&names, op_at(number)->name);
    }
    g_autoptr(GPtrArray) paths = catalogue_paths();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *stem = g_strdelimit(g_path_get_basename(paths->pdata[i]), ".", '\0');
        if (names_match(name, stem)) {
            return read_graph(paths->pdata[i], error);
        }
        strv_append(&names, stem);
    }
    fail_suggesting(error, name, (const char *const *)names, "unknown operator \"%s\"", name);
    return NULL;
}

const op_descriptor *op_named(const char *name, GError **error) {
    return find_named(name, op_count(), error);
}

/* A plug-in has one function of a name, and a run one row of counts. */
static bool choose(const op_descriptor *op, const char *value, op_set *ops, GError **error) {
    for (int number = 0; op != NULL && number < op_count(); number++) {
        if (number != op->number && sources[number] != NULL && g_str_equal(op_at(number)->snake_name, op->snake_name)) {
            return fail(error, STATUS_BAD_INPUT,
                        "--op %s and --op %s both give an operator named %s; check them in two runs", sources[number],
                        value, op->snake_name);
        }
    }
    if (op != NULL) {
        sources[op->number] = sources[op->number] != NULL ? sources[op->number] : g_strdup(value);
        op_set_add(ops, op);
    }
    return op != NULL;
}

static bool load_catalogue(const char *value, op_set *ops, GError **error) {
    for (int number = 0; names_match(value, "all") && number < op_set_size(op_set_native()); number++) {
        if (!choose(op_at(number), op_at(number)->name, ops, error)) {
            return false;
        }
    }
    g_autoptr(GPtrArray) paths = catalogue_paths();
    for (guint i = 0; i < paths->len; i++) {
        const op_descriptor *op = read_graph(paths->pdata[i], error);
        if (op == NULL || !choose(op, op->name, ops, error)) {
            return false;
        }
    }
    return paths->len > 0 ||
           fail(error, STATUS_CANNOT_RUN, "the catalogue of formulas is missing from this installation");
}

static json_t *trace(const char *value, const char *python, GError **error) {
    g_autofree char *package = installation_path("share/opfuzz/python");
    g_autofree char *search_path = g_strjoin(":", package, g_getenv("PYTHONPATH"), NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PYTHONPATH", search_path, TRUE);
    const char *argv[] = {python, "-B", "-m", "opfuzz", "trace", value, NULL};
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint, NULL,
                      &cause)) {
        fail(error, STATUS_CANNOT_RUN, "--op %s: tracing needs Python: %s; --python names another interpreter", value,
             cause->message);
        return NULL;
    }
    json_t *graphs = json_loads(output, 0, NULL);
    if (graphs == NULL) {
        g_autofree char *text = printable_lines(g_strchomp(complaint));
        fail(error, STATUS_BAD_INPUT, "--op %s: %s", value, text[0] != '\0' ? text : "Python ended without a word");
    }
    return graphs;
}

static bool load_python(const char *value, const char *python, op_set *ops, GError **error) {
    g_autoptr(json_t) graphs = trace(value, python, error);
    for (size_t i = 0; i < json_array_size(graphs); i++) {
        const op_descriptor *op = op_from_graph(json_array_get(graphs, i), error);
        if (op == NULL) {
            g_prefix_error(error, "--op %s: ", value);
        }
        if (!choose(op, value, ops, error)) {
            return false;
        }
    }
    return graphs != NULL;
}

bool op_load(const char *value, const char *python, op_set *ops, GError **error) {
    bool loaded = false;
    for (int number = 0; number < op_count(); number++) {
        if (g_strcmp0(sources[number], value) == 0) {
            op_set_add(ops, op_at(number));
            loaded = true;
        }
    }
    if (loaded) {
        return true;
    }
    if (g_regex_match_simple("\\.py(:[^:/]*)?$", value, G_REGEX_RAW, 0)) {
        return load_python(value, python, ops, error);
    }
    if (names_match(value, "catalogue") || names_match(value, "all")) {
        return load_catalogue(value, ops, error);
    }
    return choose(g_regex_match_simple("\\.json$", value, G_REGEX_RAW | G_REGEX_CASELESS, 0)
                      ? read_graph(value, error)
                      : find_named(value, op_set_size(op_set_native()), error),
                  value, ops, error);
}

bool op_is_chosen(const op_descriptor *op) {
    return sources[op->number] != NULL;
}
