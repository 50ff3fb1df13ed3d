#include "harness/ops/formula/sizes.h"

#include "harness/search/pick.h"

enum { REPAIR_ATTEMPTS = 400, LARGEST_UNIT = 1 << 16 };

formula_sizes sizes_uniform(int64_t extent) {
    formula_sizes sizes = {0};
    for (int name = 0; name < FORMULA_MAX_NAMES; name++) {
        sizes.extents[name] = extent;
    }
    return sizes;
}

int sizes_core_place(const op_case *c, int rank, int core_rank) {
    const formula_graph *graph = c->op->context;
    int64_t axis = graph->axis_attr >= 0 ? c->attrs[graph->axis_attr].integer : -1;
    return core_rank != 1 || axis < -rank || axis >= rank ? rank - core_rank : (int)(axis < 0 ? axis + rank : axis);
}

int sizes_batch_axis(const op_case *c, int rank, int core_rank, int batch_rank, int batch_axis) {
    int own = batch_axis - (batch_rank - (rank - core_rank));
    return own < 0 ? -1 : own < sizes_core_place(c, rank, core_rank) ? own : own + core_rank;
}

formula_sizes sizes_read(const op_case *c) {
    const formula_graph *graph = c->op->context;
    formula_sizes sizes = sizes_uniform(1);
    for (int slot = 0; slot < graph->input_count; slot++) {
        if (graph->inputs[slot]->batch && !c->operands[slot].absent) {
            sizes.batch.rank = MAX(sizes.batch.rank, c->operands[slot].rank - graph->inputs[slot]->core_rank);
        }
    }
    sizes.batch.rank = MIN(sizes.batch.rank, OPFUZZ_MAX_RANK);
    for (int axis = 0; axis < sizes.batch.rank; axis++) {
        sizes.batch.extents[axis] = 1;
    }
    for (int slot = graph->input_count - 1; slot >= 0; slot--) {
        const formula_parameter *input = graph->inputs[slot];
        const operand *tensor = &c->operands[slot];
        if (tensor->absent || tensor->rank < input->core_rank) {
            continue;
        }
        int place = input->batch ? sizes_core_place(c, tensor->rank, input->core_rank) : 0;
        for (int i = 0; i < input->core_rank; i++) {
            if (input->core[i].name >= 0) {
                sizes.extents[input->core[i].name] = MAX(tensor->shape[place + i] / input->core[i].multiple, 1);
            }
        }
        for (int axis = 0; input->batch && axis < sizes.batch.rank; axis++) {
            int own = sizes_batch_axis(c, tensor->rank, input->core_rank, sizes.batch.rank, axis);
            if (own >= 0 && tensor->shape[own] != 1 && tensor->shape[own] >= 0) {
                sizes.batch.extents[axis] = tensor->shape[own];
            }
        }
    }
    return sizes;
}

void sizes_apply(const formula_sizes *sizes, op_case *c) {
    const formula_graph *graph = c->op->context;
    int64_t axis = graph->axis_attr >= 0 ? c->attrs[graph->axis_attr].integer : -1;
    for (int slot = 0; slot < graph->input_count; slot++) {
        oracle_shape shape;
        if (formula_input_shape(graph, slot, sizes->extents, &sizes->batch, axis, &shape)) {
            operand_set_shape(&c->operands[slot], shape.rank, shape.extents);
        }
    }
}

bool sizes_bind(const formula_graph *graph, const attr_value *attrs, const formula_sizes *sizes,
                formula_binding *binding) {
    oracle_shape shapes[FORMULA_MAX_INPUTS];
    opfuzz_tensor tensors[FORMULA_MAX_INPUTS];
    attr_value own_attrs[CALL_MAX_ATTRS];
    memcpy(own_attrs, attrs, sizeof own_attrs);
    if (graph->axis_attr >= 0) {
        own_attrs[graph->axis_attr].integer = -1;
    }
    op_call call = {.attrs = own_attrs, .context = graph};
    for (int slot = 0; slot < graph->input_count; slot++) {
        const formula_parameter *input = graph->inputs[slot];
        if (!formula_input_shape(graph, slot, sizes->extents, &sizes->batch, -1, &shapes[slot]) ||
            oracle_product(shapes[slot].extents, shapes[slot].rank) < 0) {
            return false;
        }
        tensors[slot] = (opfuzz_tensor){.dtype = input->dtype_count > 0 ? input->dtypes[0] : OPFUZZ_FLOAT32,
                                        .rank = shapes[slot].rank,
                                        .shape = shapes[slot].extents};
        call.inputs[slot] = &tensors[slot];
    }
    return formula_bind(binding, &call, &(const char *){NULL}) == OPFUZZ_OK;
}

int64_t sizes_bound_work(const formula_binding *binding) {
    double work = (double)binding->cells;
    for (int i = 0; i < binding->variant->step_count; i++) {
        const formula_step *step = &binding->variant->steps[i];
        double terms = step->used ? (double)binding->steps[i].size * (step->batched ? (double)binding->cells : 1) : 0;
        if (step->op == STEP_MATMUL) {
            const oracle_shape *left = &binding->steps[step->args[0]].shape;
            terms *= (double)left->extents[left->rank - 1];
        }
        work = MAX(work, terms);
    }
    return (int64_t)MIN(work, 0x1p62);
}

int64_t sizes_work(const formula_graph *graph, const attr_value *attrs, const formula_sizes *sizes) {
    formula_binding binding;
    if (!sizes_bind(graph, attrs, sizes, &binding)) {
        return -1;
    }
    int64_t work = sizes_bound_work(&binding);
    formula_binding_release(&binding);
    return work;
}

/* Most often one of the numbers that the formula's own shapes are made with. */
static int64_t pick_unit(const formula_variant *variant, rng *random) {
    for (int attempt = 0; attempt < 4 && variant->extent_count > 0; attempt++) {
        const formula_extent *extent = &variant->extents[random_below(random, variant->extent_count)];
        if (extent->kind == EXTENT_NUMBER && extent->value > 1 && extent->value <= LARGEST_UNIT) {
            return extent->value;
        }
    }
    return pick_percent(random, 60) ? INT64_C(1) << pick_spread(random, 1, 7) : pick_between(random, 2, 12);
}

static int64_t nearby_extent(const formula_graph *graph, const formula_variant *variant, const formula_sizes *sizes,
                             int name, rng *random) {
    int64_t extent = sizes->extents[name];
    int64_t other = sizes->extents[random_below(random, graph->name_count)];
    int64_t unit = pick_unit(variant, random);
    int64_t rounded = (extent + unit - 1) / unit * unit;
    int64_t choices[] = {extent,        extent,
                         rounded,       rounded,
                         rounded,       extent + 1,
                         extent + unit, unit,
                         other,         other + pick_between(random, 0, unit),
                         other * unit,  (extent + other - 1) / other * other};
    return PICK(random, choices);
}

int64_t sizes_repair(const formula_graph *graph, const attr_value *attrs, formula_sizes *sizes, rng *random) {
    const formula_variant *variant = formula_graph_variant(graph, attrs);
    int64_t work = sizes_work(graph, attrs, sizes);
    formula_sizes tried = *sizes;
    for (int attempt = 0; work < 0 && variant != NULL && graph->name_count > 0 && attempt < REPAIR_ATTEMPTS;
         attempt++) {
        /* Every other attempt builds on the last, which reaches extents that are bound by two rules. */
        tried = attempt % 2 == 0 ? *sizes : tried;
        for (int name = 0; name < graph->name_count; name++) {
            int64_t extent = nearby_extent(graph, variant, &tried, name, random);
            tried.extents[name] = MIN(extent, INT64_C(1) << 40);
        }
        work = sizes_work(graph, attrs, &tried);
    }
    *sizes = work >= 0 ? tried : *sizes;
    return work;
}
