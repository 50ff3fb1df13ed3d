#include "harness/formats/import/ttk.h"

#include "harness/case/validity.h"
#include "harness/formats/case_file/case_reader.h"
#include "harness/formats/import/table.h"
#include "harness/formats/import/ttk_row.h"
#include "harness/formats/source_text.h"
#include "harness/formats/ttk_names.h"

static const char *cell_text(GHashTable *cells, const char *column) {
    const char *text = g_hash_table_lookup(cells, column);
    return text != NULL ? text : "";
}

/* NULL, with the reason in `skipped` or `error`, for a row that makes no case. */
static const op_descriptor *choose_op(GHashTable *cells, op_set ops, char **skipped, GError **error) {
    const char *api = cell_text(cells, "api_name");
    const char *name = api[0] != '\0' ? api : cell_text(cells, "op_name");
    const char *enabled = cell_text(cells, "is_enabled");
    bool aclnn = g_ascii_strncasecmp(api, "aclnn", strlen("aclnn")) == 0;
    const op_descriptor *op = api[0] == '\0' || aclnn ? op_find(name + (aclnn ? strlen("aclnn") : 0), NULL) : NULL;
    if (name[0] == '\0') {
        fail(error, STATUS_BAD_INPUT, "the row has no op_name or api_name");
    } else if (op == NULL || !op_set_has(ops, op)) {
        *skipped = g_strdelimit(g_strdup_printf("another operator, %.60s", name), "\r\n\033", '?');
    } else if (g_regex_match_simple("^(false|0)$", enabled, G_REGEX_CASELESS, 0)) {
        *skipped = g_strdup("is_enabled is false");
    } else if (!g_regex_match_simple("^(true|1|)$", enabled, G_REGEX_CASELESS, 0)) {
        fail(error, STATUS_BAD_INPUT, "is_enabled: expected True or False, not \"%.20s\"", enabled);
    } else {
        return op;
    }
    return NULL;
}

/* Points the document at the files of a replay layout. Goldens are optional there. */
static void use_replay_layout(json_t *document, const op_case *c, const char *folder) {
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const char *name = c->op->operands[slot].name;
        bool input = slot < c->op->input_count;
        g_autofree char *file = input ? ttk_input_file(slot, &c->operands[slot])
                                      : ttk_golden_file(slot - c->op->input_count, &c->operands[slot]);
        g_autofree char *path = g_canonicalize_filename(file, folder);
        if (input) {
            json_t *tensor = json_object_get(json_object_get(document, "inputs"), name);
            json_object_del(tensor, "fill");
            json_object_del(tensor, "data");
            json_object_set_new(tensor, "file", json_string_nocheck(path));
        } else if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            json_object_set_new(json_object_get(document, "golden"), name,
                                json_pack("{so}", "file", json_string_nocheck(path)));
        }
    }
}

/* TTK writes a scalar result as (1,). Which outputs of that shape are scalars shows by what makes the call valid. */
static void restore_scalars(op_case *c) {
    unsigned candidates = 0;
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        candidates |= (unsigned)(c->operands[slot].rank == 1 && c->operands[slot].shape[0] == 1) << slot;
    }
    for (unsigned scalars = 0; candidates != 0;) {
        if (case_broken_rule(c) == NULL) {
            return;
        }
        scalars = (scalars - candidates) & candidates; /* the next subset; after the last, none again */
        for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
            c->operands[slot].rank =
                (candidates >> slot & 1) != 0 ? (scalars >> slot & 1) == 0 : c->operands[slot].rank;
        }
        candidates = scalars != 0 ? candidates : 0;
    }
}

static bool build_case(json_t *document, const char *path, const char *name, const ttk_settings *settings, op_case *c,
                       GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!case_from_json(document, folder, settings->memory_limit, c, error)) {
        return false;
    }
    if (settings->data_folder == NULL) {
        return true;
    }
    g_autofree char *relative = g_build_filename(settings->data_folder, name, NULL);
    g_autofree char *data = g_canonicalize_filename(relative, NULL);
    use_replay_layout(document, c, data);
    return case_from_json(document, folder, settings->memory_limit, c, error);
}

static bool build_golden(const json_t *document, const char *path, const ttk_settings *settings, const op_case *c,
                         op_case *golden, GError **error) {
    if (json_object_size(json_object_get(document, "golden")) == 0) {
        return true;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    case_copy(golden, c);
    return case_take_golden(document, folder, settings->memory_limit, golden, error);
}

static bool import_row(GHashTable *cells, int line, const char *path, const ttk_settings *settings, ttk_handler handle,
                       void *context) {
    g_autoptr(GError) error = NULL;
    g_autofree char *skipped = NULL;
    g_auto(op_case) c = {0};
    g_auto(op_case) golden = {0};
    const op_descriptor *op = choose_op(cells, settings->ops, &skipped, &error);
    g_autofree char *given = g_utf8_normalize(cell_text(cells, "testcase_name"), -1, G_NORMALIZE_NFKC);
    const char *name = ttk_case_name(given[0] == '\0' && op != NULL ? op->snake_name : given, settings->names);
    /* By name, so that a row keeps its data when other rows come and go. */
    uint64_t seed = settings->seed << 32 ^ g_str_hash(name);
    g_autoptr(json_t) document = op != NULL ? ttk_row_to_json(cells, op, seed, &error) : NULL;
    bool built = document != NULL && build_case(document, path, name, settings, &c, &error) &&
                 build_golden(document, path, settings, &c, &golden, &error);
    if (built) {
        restore_scalars(&c);
        for (int slot = op->input_count; golden.op != NULL && slot < op->operand_count; slot++) {
            golden.operands[slot].rank = c.operands[slot].rank;
        }
    }
    source_flatten_message(&error);
    g_autoptr(json_t) about = json_pack("{ss*}", "note", g_hash_table_lookup(cells, "remark"));
    return handle(context, &(ttk_result){line, name, built ? &c : NULL, golden.op != NULL ? &golden : NULL, about,
                                         skipped, error});
}

static bool check_schema(const table *rows, GError **error) {
    for (char **column = rows->header; *column != NULL; column++) {
        if (strcmp(*column, "input_shapes") == 0 || strcmp(*column, "api_name") == 0) {
            return true;
        }
    }
    return fail(error, STATUS_BAD_INPUT,
                "line %d: no column input_shapes; the older schema, with stc_* and dyn_* columns, is not read",
                rows->line);
}

bool ttk_import(const char *path, const ttk_settings *settings, ttk_handler handle, void *context, GError **error) {
    static const char *const operator_columns[] = {"op_name", "api_name", NULL};
    g_autoptr(GString) text = source_read(path, error);
    g_auto(table) rows = {0};
    if (text == NULL || !source_strip_mark(text, error) || !table_open(&rows, text, operator_columns, error) ||
        !check_schema(&rows, error)) {
        g_prefix_error(error, "%s: ", path);
        return source_flatten_message(error);
    }
    for (bool more = true; more;) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(GHashTable) cells = table_next(&rows, &cause);
        more = cells != NULL   ? import_row(cells, rows.line, path, settings, handle, context)
               : cause != NULL ? handle(context, &(ttk_result){.line = rows.line, .error = cause})
                               : false;
    }
    return true;
}
