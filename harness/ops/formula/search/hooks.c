#include "harness/ops/formula/search/hooks.h"

/* Nanoseconds for an element: to place it and check around it, and to judge it at one step. */
enum { COST_OF_AN_ELEMENT = 12, COST_OF_A_STEP = 3, USUAL_EXTENT = 24 };

static dtype_set dtypes_of(const formula_parameter *input) {
    dtype_set dtypes = 0;
    for (int i = 0; i < input->dtype_count; i++) {
        dtypes |= DTYPE_BIT(input->dtypes[i]);
    }
    return dtypes != 0 ? dtypes : DTYPE_BIT(OPFUZZ_FLOAT32) | DTYPE_BIT(OPFUZZ_FLOAT16) | DTYPE_BIT(OPFUZZ_BFLOAT16);
}

/* The lengths of all that a variant works along, added up. */
static int64_t reduced_length(const formula_binding *binding) {
    int64_t length = 0;
    for (int i = 0; i < binding->variant->step_count; i++) {
        const formula_step *step = &binding->variant->steps[i];
        if ((step->op >= STEP_SUM && step->op <= STEP_MATMUL) || step->op == STEP_MX_CODES) {
            const oracle_shape *shape = &binding->steps[step->args[0]].shape;
            length += shape->extents[step->op == STEP_MATMUL ? shape->rank - 1 : step->axis];
        }
    }
    return length;
}

/* Learns from one call of moderate size what a call costs, and which extents are reduced. */
static void measure(formula_search *self, const attr_value *attrs) {
    const formula_graph *graph = self->graph;
    formula_sizes sizes = sizes_uniform(graph->name_count > 4 ? 2 : USUAL_EXTENT);
    int64_t work = sizes_repair(graph, attrs, &sizes, &(rng){0});
    formula_binding binding;
    if (!sizes_bind(graph, attrs, &sizes, &binding)) {
        return;
    }
    int64_t length = reduced_length(&binding);
    self->hooks.element_cost = COST_OF_AN_ELEMENT + (int)MIN(COST_OF_A_STEP * binding.cost / MAX(work, 1), 1 << 20);
    formula_binding_release(&binding);
    for (int name = 0; name < graph->name_count; name++) {
        formula_sizes longer = sizes;
        longer.extents[name] *= 2;
        bool binds = sizes_bind(graph, attrs, &longer, &binding);
        self->reduced |= (uint32_t)(binds ? reduced_length(&binding) != length : length > 0) << name;
        if (binds) {
            formula_binding_release(&binding);
        }
    }
}

static void read_steps(formula_search *self) {
    const formula_graph *graph = self->graph;
    int core_rank = self->frame_names;
    bool batched = false;
    for (int slot = 0; slot < graph->input_count; slot++) {
        batched = batched || graph->inputs[slot]->batch;
        core_rank = MAX(core_rank, graph->inputs[slot]->batch ? graph->inputs[slot]->core_rank : 0);
    }
    for (const formula_variant *variant = graph->variants; variant < graph->variants + graph->variant_count;
         variant++) {
        for (int output = 0; output < graph->output_count; output++) {
            core_rank = MAX(core_rank, variant->steps[variant->results[output]].rank);
        }
        for (int i = 0; i < variant->step_count; i++) {
            formula_op op = variant->steps[i].op;
            self->has_exponential = self->has_exponential || op == STEP_EXP || op == STEP_EXP2;
            self->hooks.counts_elements = self->hooks.counts_elements || (op >= STEP_SUM && op <= STEP_MATMUL);
        }
    }
    self->most_batch_rank = batched ? OPFUZZ_MAX_RANK - core_rank : 0;
}

op_search *formula_search_create(const op_descriptor *op) {
    const formula_graph *graph = op->context;
    formula_search *self = g_new0(formula_search, 1);
    self->graph = graph;
    self->frame_names = MIN(graph->name_count, MOST_FRAME_NAMES);
    self->hooks = (op_search){
        .broadcasts = graph->broadcast,
        .lift = formula_lift,
        .vary = graph->attr_count > 0 ? formula_vary : NULL,
        .settle = formula_settle,
        .lengthen = formula_lengthen,
        .fill = formula_fill,
        .spot = formula_spot,
        .confine = formula_confine,
        .is_stretched = formula_is_stretched,
        .break_rule = formula_break_rule,
        .features = formula_features,
        .mark = formula_mark,
    };
    /* An input of the call's dtype can follow the first only if that has the call's dtype too. */
    for (int slot = 1; slot < graph->input_count; slot++) {
        bool follows = graph->inputs[slot]->dtype_count == 0 && graph->inputs[0]->dtype_count == 0;
        self->hooks.own_dtypes[slot] = follows ? 0 : dtypes_of(graph->inputs[slot]);
    }
    attr_value attrs[CALL_MAX_ATTRS] = {0};
    for (int slot = 0; slot < graph->attr_count; slot++) {
        attrs[slot] = graph->attrs[slot]->default_value;
    }
    read_steps(self);
    measure(self, attrs);
    if (!op->element_wise) {
        formula_plan_giants(self, attrs);
        self->hooks.giants = self->giants;
    }
    return &self->hooks;
}
