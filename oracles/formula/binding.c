#include "oracles/formula/binding.h"

#include "oracles/core/ieee.h"
#include "oracles/formula/step_shapes.h"

#include <stddef.h>
#include <stdlib.h>

/* A call may cost this much, and this much more for each element of its tensors. */
#define FREE_COST 0x1p24
#define COST_PER_ELEMENT 4096

/* Where the core axes begin in a tensor with this many batch axes, or -1 if the axis attribute is out of range. */
static int core_place(const formula_graph *graph, int64_t axis, int batch_rank, int core_rank) {
    if (graph->axis_attr < 0 || core_rank == 0) {
        return batch_rank;
    }
    return axis < -batch_rank - 1 || axis > batch_rank ? -1 : (int)(axis < 0 ? axis + batch_rank + 1 : axis);
}

static bool join_shape(const formula_graph *graph, int64_t axis, const oracle_shape *batch, const oracle_shape *core,
                       oracle_shape *shape) {
    int batch_rank = batch != NULL ? batch->rank : 0;
    int place = batch != NULL ? core_place(graph, axis, batch_rank, core->rank) : 0;
    shape->rank = batch_rank + core->rank;
    if (shape->rank > OPFUZZ_MAX_RANK || place < 0) {
        return false;
    }
    for (int i = 0; i < batch_rank; i++) {
        shape->extents[i < place ? i : i + core->rank] = batch->extents[i];
    }
    memcpy(shape->extents + place, core->extents, core->rank * sizeof *core->extents);
    return true;
}

bool formula_input_shape(const formula_graph *graph, int input, const int64_t *extents, const oracle_shape *batch,
                         int64_t axis, oracle_shape *shape) {
    const formula_parameter *parameter = graph->inputs[input];
    oracle_shape core = {.rank = parameter->core_rank};
    for (int i = 0; i < core.rank; i++) {
        core_extent extent = parameter->core[i];
        if (__builtin_mul_overflow(extent.multiple, extent.name < 0 ? 1 : extents[extent.name], &core.extents[i])) {
            return false;
        }
    }
    return join_shape(graph, axis, parameter->batch ? batch : NULL, &core, shape);
}

static const char *bind_dtype(formula_binding *binding, const formula_parameter *parameter, opfuzz_dtype dtype) {
    for (int i = 0; i < parameter->dtype_count; i++) {
        if (parameter->dtypes[i] == dtype) {
            return NULL;
        }
    }
    if (parameter->dtype_count > 0) {
        return "a tensor has a dtype that its declaration does not list";
    }
    if (ieee_format_of(dtype) == NULL || (binding->dtype != FORMULA_CALL_DTYPE && binding->dtype != dtype)) {
        return "the float tensors must share one dtype: float32, float16 or bfloat16";
    }
    binding->dtype = dtype;
    return NULL;
}

static const char *bind_core(formula_binding *binding, const formula_parameter *parameter, const int64_t *extents) {
    for (int i = 0; i < parameter->core_rank; i++) {
        core_extent core = parameter->core[i];
        int64_t value = extents[i] / core.multiple;
        if (value < 1 || extents[i] % core.multiple != 0 || (core.name < 0 && value != 1)) {
            return "a core axis is empty, or does not have its declared extent or multiple";
        }
        if (core.name >= 0 && binding->extents[core.name] != 0 && binding->extents[core.name] != value) {
            return "a named extent differs between its uses";
        }
        if (core.name >= 0) {
            binding->extents[core.name] = value;
        }
    }
    return NULL;
}

/* Splits off the input's batch axes. */
static const char *bind_input(formula_binding *binding, const formula_parameter *parameter, const opfuzz_tensor *tensor,
                              oracle_shape *batch) {
    if (tensor == NULL) {
        return "a tensor is NULL";
    }
    batch->rank = tensor->rank - parameter->core_rank;
    if (batch->rank < 0 || tensor->rank > OPFUZZ_MAX_RANK || (batch->rank > 0 && !parameter->batch)) {
        return "a tensor's rank does not fit its declaration";
    }
    int place = parameter->batch ? core_place(binding->graph, binding->axis, batch->rank, parameter->core_rank) : 0;
    if (place < 0) {
        return "the axis attribute is out of range";
    }
    for (int i = 0; i < batch->rank; i++) {
        batch->extents[i] = tensor->shape[i < place ? i : i + parameter->core_rank];
        if (batch->extents[i] < 0) {
            return "a tensor has a negative extent";
        }
    }
    const char *fault = bind_dtype(binding, parameter, tensor->dtype);
    return fault != NULL || parameter->core_rank == 0 ? fault : bind_core(binding, parameter, tensor->shape + place);
}

static const char *bind_inputs(formula_binding *binding, const op_call *call) {
    const formula_graph *graph = binding->graph;
    oracle_shape shapes[FORMULA_MAX_INPUTS];
    opfuzz_tensor batches[FORMULA_MAX_INPUTS];
    const opfuzz_tensor *list[FORMULA_MAX_INPUTS];
    int count = 0;
    int core_rank = 0;
    for (int i = 0; i < graph->input_count; i++) {
        const char *fault = bind_input(binding, graph->inputs[i], call->inputs[i], &shapes[count]);
        if (fault != NULL) {
            return fault;
        }
        if (graph->inputs[i]->batch) {
            batches[count] = (opfuzz_tensor){.rank = shapes[count].rank, .shape = shapes[count].extents};
            list[count] = &batches[count];
            if (!graph->broadcast && !oracle_has_shape(list[count], &shapes[0])) {
                return "the inputs' batch axes differ";
            }
            core_rank = graph->inputs[i]->core_rank > core_rank ? graph->inputs[i]->core_rank : core_rank;
            count++;
        }
    }
    if (!oracle_broadcast(list, count, &binding->batch)) {
        return "the inputs' batch axes do not broadcast";
    }
    binding->dtype = binding->dtype == FORMULA_CALL_DTYPE ? OPFUZZ_FLOAT32 : binding->dtype;
    binding->cells = oracle_product(binding->batch.extents, binding->batch.rank);
    return binding->batch.rank + core_rank <= OPFUZZ_MAX_RANK ? NULL
                                                              : "the batch and an input's core have more than 8 axes";
}

static const char *infer_outputs(formula_binding *binding) {
    for (int i = 0; i < binding->graph->output_count; i++) {
        int result = binding->variant->results[i];
        const formula_step *step = &binding->variant->steps[result];
        binding->output_dtypes[i] = step->dtype == FORMULA_CALL_DTYPE ? binding->dtype : step->dtype;
        if (!join_shape(binding->graph, binding->axis, step->batched ? &binding->batch : NULL,
                        &binding->steps[result].shape, &binding->output_shapes[i])) {
            return "an output would have more than 8 axes";
        }
    }
    return NULL;
}

static bool is_affordable(formula_binding *binding, const op_call *call) {
    double cell_cost = greater(step_shapes_cost(binding), 1);
    double cost = cell_cost * greater((double)binding->cells, 1);
    double elements = 0;
    for (int i = 0; i < binding->graph->input_count; i++) {
        elements += (double)oracle_elements(call->inputs[i]);
    }
    for (int i = 0; i < binding->graph->output_count; i++) {
        elements += (double)oracle_product(binding->output_shapes[i].extents, binding->output_shapes[i].rank);
    }
    if (!(cost <= lesser(FREE_COST + COST_PER_ELEMENT * elements, 0x1p60))) {
        return false;
    }
    binding->cell_cost = (int64_t)cell_cost;
    binding->cost = binding->cell_cost * binding->cells;
    return true;
}

opfuzz_status formula_bind(formula_binding *binding, const op_call *call, const char **why) {
    const formula_graph *graph = call->context;
    memset(binding, 0, offsetof(formula_binding, few_steps));
    binding->graph = graph;
    binding->dtype = FORMULA_CALL_DTYPE;
    binding->axis = graph->axis_attr >= 0 ? call->attrs[graph->axis_attr].integer : -1;
    binding->variant = formula_graph_variant(graph, call->attrs);
    const char *fault =
        binding->variant != NULL ? bind_inputs(binding, call) : "an attribute is not one of its choices";
    if (fault != NULL) {
        return oracle_refuse(why, fault);
    }
    size_t size = binding->variant->step_count * sizeof *binding->steps;
    binding->steps = size <= sizeof binding->few_steps ? memset(binding->few_steps, 0, size) : calloc(1, size);
    fault = binding->steps != NULL ? step_shapes_infer(binding) : "out of memory";
    fault = fault != NULL ? fault : infer_outputs(binding);
    if (fault == NULL && is_affordable(binding, call)) {
        return OPFUZZ_OK;
    }
    formula_binding_release(binding);
    *why = fault != NULL ? fault : "the formula's steps would take too long to judge at these extents";
    return fault != NULL ? OPFUZZ_INVALID_ARGUMENT : OPFUZZ_UNSUPPORTED;
}

void formula_binding_release(formula_binding *binding) {
    if (binding->steps != binding->few_steps) {
        free(binding->steps);
    }
    binding->steps = NULL;
}

static void view_tensor(const formula_binding *binding, const opfuzz_tensor *tensor, bool batched, int core_rank,
                        cell_view *view) {
    int own_rank = tensor->rank - core_rank;
    int batch_rank = batched ? binding->batch.rank : 0;
    int place = batched ? core_place(binding->graph, binding->axis, own_rank, core_rank) : 0;
    for (int i = 0; i < batch_rank; i++) {
        int own = i - (batch_rank - own_rank);
        int axis = own < place ? own : own + core_rank;
        view->shape[i] = binding->batch.extents[i];
        view->strides[i] = own < 0 || tensor->shape[axis] == 1 ? 0 : tensor->strides[axis];
    }
    for (int i = 0; i < core_rank; i++) {
        view->shape[batch_rank + i] = tensor->shape[place + i];
        view->strides[batch_rank + i] = tensor->strides[place + i];
    }
    view->tensor = (opfuzz_tensor){tensor->data, tensor->dtype, batch_rank + core_rank, view->shape, view->strides};
}

void formula_view_input(const formula_binding *binding, const op_call *call, int input, cell_view *view) {
    const formula_parameter *parameter = binding->graph->inputs[input];
    view_tensor(binding, call->inputs[input], parameter->batch, parameter->core_rank, view);
}

void formula_view_output(const formula_binding *binding, const op_call *call, int output, cell_view *view) {
    const formula_step *step = &binding->variant->steps[binding->variant->results[output]];
    view_tensor(binding, call->outputs[output], step->batched, step->rank, view);
}

/* The view of a dense tensor, whose offsets are its row-major indices. */
static void view_dense(const formula_binding *binding, int rank, const int64_t *shape, bool batched, int core_rank,
                       cell_view *view) {
    int64_t strides[OPFUZZ_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        strides[axis] = oracle_product(shape + axis + 1, rank - axis - 1);
    }
    view_tensor(binding, &(opfuzz_tensor){.rank = rank, .shape = shape, .strides = strides}, batched, core_rank, view);
}

static int64_t offset_in(const cell_view *view, int64_t index) {
    int64_t offset = 0;
    for (int axis = view->tensor.rank - 1; axis >= 0; axis--) {
        offset += index % view->shape[axis] * view->strides[axis];
        index /= view->shape[axis];
    }
    return offset;
}

int64_t formula_input_index(const formula_binding *binding, const op_call *call, int input, int64_t view_index) {
    const formula_parameter *parameter = binding->graph->inputs[input];
    cell_view view;
    view_dense(binding, call->inputs[input]->rank, call->inputs[input]->shape, parameter->batch, parameter->core_rank,
               &view);
    return offset_in(&view, view_index);
}

static void view_dense_output(const formula_binding *binding, int output, cell_view *view) {
    const formula_step *step = &binding->variant->steps[binding->variant->results[output]];
    const oracle_shape *shape = &binding->output_shapes[output];
    view_dense(binding, shape->rank, shape->extents, step->batched, step->rank, view);
}

int64_t formula_output_index(const formula_binding *binding, int output, int64_t view_index) {
    cell_view view;
    view_dense_output(binding, output, &view);
    return offset_in(&view, view_index);
}

int64_t formula_output_view_index(const formula_binding *binding, int output, int64_t index) {
    cell_view view;
    view_dense_output(binding, output, &view);
    int64_t view_index = 0;
    for (int axis = 0; axis < view.tensor.rank; axis++) {
        view_index = view_index * view.shape[axis] +
                     (view.strides[axis] > 0 ? index / view.strides[axis] % view.shape[axis] : 0);
    }
    return view_index;
}
