#include "harness/case/op_sources.h"
#include "harness/cli/command.h"
#include "harness/cli/op_listing.h"
#include "harness/cli/output.h"
#include "harness/cli/shared_options.h"
#include "harness/ops/formula/formula.h"
#include "harness/targets/npu/soc.h"

enum { LABEL_WIDTH = 12, LINE_WIDTH = 100, ENTRY_WIDTH = 24, FIRST_SOC_WIDTH = 19, SOC_WIDTH = 9 };

/* A dtype, an operand, or an attribute with its default. */
static char *format_item(const json_t *item) {
    const json_t *initial = json_object_get(item, "default");
    if (initial != NULL) {
        g_autofree char *value = json_dumps(initial, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        return g_strdup_printf("%s=%s", json_member_text(item, "name"), value);
    }
    return g_strconcat(json_is_string(item) ? json_string_value(item) : json_member_text(item, "name"),
                       json_member_is_true(item, "optional") ? " (optional)" : "", NULL);
}

static void print_list(const json_t *op, const char *member) {
    const json_t *items = json_object_get(op, member);
    size_t count = json_array_size(items);
    int column = count > 0 ? printf("  %-*s", LABEL_WIDTH - 1, member) : 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = format_item(json_array_get(items, i));
        if (column + (int)strlen(text) >= LINE_WIDTH) {
            column = printf("\n%*s", LABEL_WIDTH + 1, "");
        }
        column += printf(" %s%s", text, i + 1 < count ? "," : "\n");
    }
}

static void print_route(const json_t *route, bool all_dtypes) {
    printf("%-*s", ENTRY_WIDTH, json_member_text(route, "entry"));
    for (soc_family soc = 0; soc < SOC_COUNT; soc++) {
        const char *unit = json_member_text(json_object_get(route, "socs"), soc_family_name(soc));
        printf("%-*s", soc == 0 ? FIRST_SOC_WIDTH : SOC_WIDTH, unit[0] != '\0' ? unit : "-");
    }
    const json_t *dtypes = json_object_get(route, "dtypes");
    for (size_t i = 0; !all_dtypes && i < json_array_size(dtypes); i++) {
        printf("%s%s", i > 0 ? " " : "", json_element_text(dtypes, i));
    }
    puts(all_dtypes ? "all" : "");
}

static void print_routes(const json_t *operators) {
    printf("%-*s%-*s", LABEL_WIDTH + 3, "On an NPU", ENTRY_WIDTH, "Entry point");
    for (soc_family soc = 0; soc < SOC_COUNT; soc++) {
        printf("%-*s", soc == 0 ? FIRST_SOC_WIDTH : SOC_WIDTH, soc_family_name(soc));
    }
    puts("Dtypes");
    for (size_t i = 0; i < json_array_size(operators); i++) {
        const json_t *op = json_array_get(operators, i);
        const json_t *routes = json_object_get(op, "routes");
        for (size_t row = 0; row < json_array_size(routes); row++) {
            printf("%-*s", LABEL_WIDTH + 3, row == 0 ? json_member_text(op, "name") : "");
            print_route(json_array_get(routes, row), json_array_size(routes) == 1);
        }
    }
}

static void print_operator(const op_descriptor *described, const json_t *op) {
    static const char *const lists[] = {"inputs", "outputs", "attributes", "dtypes"};
    puts(json_member_text(op, "name"));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        print_list(op, lists[i]);
    }
    if (described->definition != NULL) {
        g_autofree char *shapes = formula_describe_shapes(described);
        printf("  %-*s%s\n", LABEL_WIDTH, "shapes", shapes);
        printf("  %-*s%s\n\n", LABEL_WIDTH, "in C", json_member_text(op, "prototype"));
        return;
    }
    const char *note = json_member_text(op, "npu_note");
    printf("  %-*s%s\n\n", LABEL_WIDTH, "on an NPU", note[0] != '\0' ? note : "-");
}

static void print_catalogue(const json_t *formulas) {
    puts("\nFormulas in the catalogue; `opfuzz ops --op NAME` tells more");
    for (size_t i = 0; i < json_array_size(formulas); i++) {
        const json_t *op = json_array_get(formulas, i);
        printf("  %-*s%s\n", LABEL_WIDTH + 1, json_member_text(op, "name"), json_member_text(op, "summary"));
    }
}

static json_t *describe_all(op_set ops) {
    json_t *list = json_array();
    for (const op_descriptor *op = NULL; op_set_next(ops, &op);) {
        json_array_append_new(list, op_listing_describe(op));
    }
    return list;
}

static exit_status run(arguments *given, GError **error) {
    op_set ops = op_set_native();
    op_set catalogue = {0};
    bool named = arguments_has(given, "op");
    if (!(named ? read_op_set(given, &ops, error) : op_load("catalogue", NULL, &catalogue, error))) {
        return STATUS_BAD_INPUT;
    }
    g_autoptr(json_t) operators = describe_all(ops);
    g_autoptr(json_t) formulas = named ? NULL : describe_all(catalogue);
    if (arguments_has(given, "json")) {
        g_autoptr(json_t) document = json_pack("{sisOsO*}", "opfuzz", 1, "operators", operators, "catalogue", formulas);
        print_json(document);
        return STATUS_CLEAN;
    }
    size_t place = 0;
    for (const op_descriptor *op = NULL; op_set_next(ops, &op);) {
        print_operator(op, json_array_get(operators, place++));
    }
    if (op_set_size(op_set_common(ops, op_set_native())) > 0) {
        print_routes(operators);
    }
    if (!named) {
        print_catalogue(formulas);
    }
    return STATUS_CLEAN;
}

static const option_spec ops_options[] = {
    {"op", "NAME", "list only this operator, or those of FILE.py; repeatable"},
    {"python", "PATH", "the interpreter that traces a formula (default: python3)"},
    {"json", NULL, "print one JSON document"},
    {0},
};

const command ops_command = {
    .name = "ops",
    .operands = "",
    .summary = "list the operators, their dtypes, and which SoC runs them on which unit",
    .example = "opfuzz ops --op Cummin",
    .options = {ops_options},
    .run = run,
};
