#include "harness/ops/formula/formula.h"

#include "harness/base/json.h"
#include "harness/ops/formula/search.h"
#include "harness/ops/formula/sizes.h"
#include "harness/ops/formula/triage.h"

#define CALL_DTYPES (DTYPE_BIT(OPFUZZ_FLOAT32) | DTYPE_BIT(OPFUZZ_FLOAT16) | DTYPE_BIT(OPFUZZ_BFLOAT16))

static opfuzz_status try_binding(formula_binding *binding, const op_case *c) {
    opfuzz_tensor views[CALL_MAX_INPUTS];
    op_call call = {.attrs = c->attrs, .context = c->op->context};
    for (int slot = 0; slot < c->op->input_count; slot++) {
        const operand *input = &c->operands[slot];
        views[slot] = (opfuzz_tensor){.dtype = input->dtype, .rank = input->rank, .shape = input->shape};
        call.inputs[slot] = input->absent ? NULL : &views[slot];
    }
    const char *why = NULL;
    return formula_bind(binding, &call, &why);
}

bool formula_bind_case(formula_binding *binding, const op_case *c) {
    return try_binding(binding, c) == OPFUZZ_OK;
}

static void infer(op_case *c) {
    formula_binding binding;
    bool bound = formula_bind_case(&binding, c);
    for (int output = 0; output < formula_of(c->op)->output_count; output++) {
        operand *tensor = &c->operands[c->op->input_count + output];
        if (bound) {
            tensor->dtype = binding.output_dtypes[output];
            operand_set_shape(tensor, binding.output_shapes[output].rank, binding.output_shapes[output].extents);
        } else {
            tensor->dtype = c->operands[0].dtype;
            operand_set_shape(tensor, c->operands[0].rank, c->operands[0].shape);
        }
    }
    if (bound) {
        formula_binding_release(&binding);
    }
}

static int64_t work(const op_case *c) {
    formula_binding binding;
    opfuzz_status status = try_binding(&binding, c);
    int64_t terms = status == OPFUZZ_UNSUPPORTED ? INT64_MAX : 0;
    if (status == OPFUZZ_OK) {
        terms = sizes_bound_work(&binding);
        formula_binding_release(&binding);
    }
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        terms = MAX(terms, operand_count(&c->operands[slot]));
    }
    return terms;
}

static attr_spec describe_attr(const formula_parameter *parameter) {
    attr_spec spec = {parameter->name, ATTR_INTEGER, parameter->default_value,
                      .is_axis = parameter->kind == PARAMETER_AXIS};
    if (parameter->kind == PARAMETER_REAL) {
        spec.type = ATTR_REAL;
    } else if (parameter->kind == PARAMETER_CHOICE && parameter->choice_kind == CHOICE_BOOL) {
        spec.type = ATTR_BOOL;
    } else if (parameter->kind == PARAMETER_CHOICE && parameter->choice_kind == CHOICE_STRING) {
        const char **names = g_new0(const char *, parameter->choice_count + 1);
        spec.type = ATTR_CHOICE;
        spec.choices = memcpy(names, parameter->choice_names, (size_t)parameter->choice_count * sizeof *names);
    }
    return spec;
}

static bool is_element_wise(const formula_graph *graph) {
    bool alone = true;
    for (int input = 0; input < graph->input_count; input++) {
        alone = alone && graph->inputs[input]->batch && graph->inputs[input]->core_rank == 0;
    }
    for (const formula_variant *variant = graph->variants; variant < graph->variants + graph->variant_count;
         variant++) {
        for (int output = 0; output < graph->output_count; output++) {
            alone = alone && variant->steps[variant->results[output]].rank == 0;
        }
    }
    return alone;
}

/* A kernel reads each cell of a matrix product or a transposition again after it has begun to write. */
static bool may_run_in_place(const formula_graph *graph) {
    for (const formula_variant *variant = graph->variants; variant < graph->variants + graph->variant_count;
         variant++) {
        for (int step = 0; step < variant->step_count; step++) {
            if (variant->steps[step].op == STEP_MATMUL || variant->steps[step].op == STEP_TRANSPOSE) {
                return false;
            }
        }
    }
    return true;
}

static op_descriptor *make_descriptor(const formula_graph *graph) {
    op_descriptor *op = g_new(op_descriptor, 1);
    *op = (op_descriptor){
        .name = graph->name,
        .snake_name = graph->name,
        .input_count = graph->input_count,
        .operand_count = graph->input_count + graph->output_count,
        .attr_count = graph->attr_count,
        .dtypes = graph->inputs[0]->dtype_count == 0 ? CALL_DTYPES : 0,
        .element_wise = is_element_wise(graph),
        .first_in_place = may_run_in_place(graph),
        .oracle = &formula_oracle,
        .context = graph,
        .invoke = formula_invoke,
        .infer = infer,
        .work = work,
    };
    for (int i = 0; i < graph->inputs[0]->dtype_count; i++) {
        op->dtypes |= DTYPE_BIT(graph->inputs[0]->dtypes[i]);
    }
    for (int place = 0; place < graph->parameter_count; place++) {
        const formula_parameter *parameter = &graph->parameters[place];
        if (parameter->kind == PARAMETER_TENSOR) {
            op->operands[parameter->slot].name = parameter->name;
        } else {
            op->attrs[parameter->slot] = describe_attr(parameter);
            op->attr_places |= UINT32_C(1) << place;
        }
    }
    for (int output = 0; output < graph->output_count; output++) {
        op->operands[graph->input_count + output].name = graph->outputs[output];
    }
    op->search = formula_search_create(op);
    op->triage = formula_triage_of(op);
    return op;
}

op_descriptor *formula_make(const char *definition, GError **error) {
    char message[FORMULA_MESSAGE];
    g_autoptr(json_t) json = json_loads(definition, JSON_DECODE_ANY, NULL);
    const formula_graph *graph = formula_graph_read(json, message);
    if (graph == NULL) {
        fail(error, STATUS_BAD_INPUT, "%s", message);
        return NULL;
    }
    return make_descriptor(graph);
}

static char *describe_shape(const formula_graph *graph, const formula_parameter *input) {
    GString *shape = g_string_new(input->batch ? "..." : "");
    for (const core_extent *extent = input->core; extent < input->core + input->core_rank; extent++) {
        g_string_append(shape, shape->len > 0 ? " " : "");
        if (extent->name < 0 || extent->multiple > 1) {
            g_string_append_printf(shape, "%" G_GINT64_FORMAT "%s", extent->multiple, extent->name >= 0 ? "*" : "");
        }
        g_string_append(shape, extent->name >= 0 ? graph->names[extent->name] : "");
    }
    return g_string_free(shape, FALSE);
}

char *formula_describe_shapes(const op_descriptor *op) {
    const formula_graph *graph = formula_of(op);
    GString *text = g_string_new("");
    for (int slot = 0; slot < graph->input_count; slot++) {
        g_autofree char *shape = describe_shape(graph, graph->inputs[slot]);
        g_string_append_printf(text, "%s%s=\"%s\"", slot > 0 ? ", " : "", graph->inputs[slot]->name, shape);
    }
    if (graph->axis_attr >= 0) {
        g_string_append_printf(text, "; %s says where the named axis lies", op->attrs[graph->axis_attr].name);
    }
    g_string_append(text, graph->broadcast ? "; the batch axes broadcast" : "");
    return g_string_free(text, FALSE);
}
