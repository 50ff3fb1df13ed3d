#include "harness/cli/op_listing.h"

#include "harness/case/op_sources.h"
#include "harness/case/prototype.h"
#include "harness/targets/npu/op_device.h"

static json_t *describe_operands(const op_descriptor *op, int first, int end) {
    json_t *list = json_array();
    for (int slot = first; slot < end; slot++) {
        const operand_spec *spec = &op->operands[slot];
        json_array_append_new(list, json_pack("{sssb}", "name", spec->name, "optional", spec->optional));
    }
    return list;
}

static json_t *default_of(const attr_spec *spec) {
    switch (spec->type) {
    case ATTR_BOOL:
        return json_boolean(spec->initial.integer);
    case ATTR_REAL:
        return json_real(spec->initial.real);
    case ATTR_CHOICE:
        return json_string(attr_choice_name(spec, spec->initial.integer));
    default:
        return json_integer(spec->initial.integer);
    }
}

static json_t *describe_attributes(const op_descriptor *op) {
    json_t *list = json_array();
    for (const attr_spec *spec = op->attrs; spec < op->attrs + op->attr_count; spec++) {
        json_array_append_new(list, json_pack("{ssso}", "name", spec->name, "default", default_of(spec)));
    }
    return list;
}

static json_t *units_by_soc(const op_descriptor *op, int entry, opfuzz_dtype dtype) {
    json_t *units = json_object();
    for (soc_family soc = 0; soc < SOC_COUNT; soc++) {
        const char *unit = op->device->unit != NULL ? op->device->unit(entry, soc, dtype) : "AiCore";
        json_object_set_new(units, soc_family_name(soc), json_pack("s?", op_runs_on(op, soc) ? unit : NULL));
    }
    return units;
}

/* One route for each set of dtypes that every SoC treats alike. */
static void add_routes(json_t *routes, const op_descriptor *op, int entry, const char *name) {
    size_t first = json_array_size(routes);
    for (const dtype_info *info = dtype_table; info < dtype_table + DTYPE_COUNT; info++) {
        if ((op->dtypes & DTYPE_BIT(info->dtype)) == 0) {
            continue;
        }
        g_autoptr(json_t) units = units_by_soc(op, entry, info->dtype);
        size_t row = first;
        while (row < json_array_size(routes) &&
               !json_equal(json_object_get(json_array_get(routes, row), "socs"), units)) {
            row++;
        }
        if (row == json_array_size(routes)) {
            json_array_append_new(routes, json_pack("{sss[]sO}", "entry", name, "dtypes", "socs", units));
        }
        json_array_append_new(json_object_get(json_array_get(routes, row), "dtypes"), json_string(info->name));
    }
}

static json_t *describe_routes(const op_descriptor *op) {
    json_t *routes = json_array();
    if (op->device != NULL) {
        g_autofree char *aclnn = g_strconcat("aclnn", op->name, NULL);
        const char *const only[] = {op->device->plan != NULL ? aclnn : "aclopCompileAndExecute", NULL};
        const char *const *entries = op->device->entries != NULL ? op->device->entries : only;
        for (int entry = 0; entries[entry] != NULL; entry++) {
            add_routes(routes, op, entry, entries[entry]);
        }
    }
    return routes;
}

json_t *op_listing_describe(const op_descriptor *op) {
    json_t *dtypes = json_array();
    for (const dtype_info *info = dtype_table; info < dtype_table + DTYPE_COUNT; info++) {
        if ((op->dtypes & DTYPE_BIT(info->dtype)) != 0) {
            json_array_append_new(dtypes, json_string(info->name));
        }
    }
    g_autoptr(json_t) graph = op_graph(op);
    g_autofree char *prototype = graph != NULL ? op_prototype(op, true) : NULL;
    return json_pack("{ss ss so so so so so ss? sO* ss*}", "name", op->name, "function", op->snake_name, "inputs",
                     describe_operands(op, 0, op->input_count), "outputs",
                     describe_operands(op, op->input_count, op->operand_count), "attributes", describe_attributes(op),
                     "dtypes", dtypes, "routes", describe_routes(op), "npu_note",
                     op->device != NULL ? op->device->note : NULL, "summary", json_object_get(graph, "summary"),
                     "prototype", prototype);
}
