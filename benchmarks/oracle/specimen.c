#include "benchmarks/oracle/specimen.h"

#include "oracles/core/traversal.h"

#include <stdlib.h>
#include <string.h>

void specimen_open(specimen *self, const oracle *op) {
    *self = (specimen){.oracle = op, .call.attrs = self->attrs};
}

void specimen_close(specimen *self) {
    for (int i = 0; i < SPECIMEN_TENSORS; i++) {
        free(self->memory[i]);
    }
}

static opfuzz_tensor *make_tensor(specimen *self, int slot, opfuzz_dtype dtype, oracle_shape shape) {
    int64_t count = 1;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        self->shapes[slot][axis] = shape.extents[axis];
        self->strides[slot][axis] = count;
        count *= shape.extents[axis];
    }
    free(self->memory[slot]);
    self->memory[slot] = calloc(count + 1, sizeof(uint64_t));
    self->tensors[slot] =
        (opfuzz_tensor){self->memory[slot], dtype, shape.rank, self->shapes[slot], self->strides[slot]};
    return &self->tensors[slot];
}

opfuzz_tensor *specimen_input(specimen *self, int input, opfuzz_dtype dtype, oracle_shape shape) {
    self->call.inputs[input] = &self->tensors[input];
    return make_tensor(self, input, dtype, shape);
}

opfuzz_tensor *specimen_output(specimen *self, int output, opfuzz_dtype dtype, oracle_shape shape) {
    self->call.outputs[output] = &self->tensors[CALL_MAX_INPUTS + output];
    return make_tensor(self, CALL_MAX_INPUTS + output, dtype, shape);
}

opfuzz_swiglu_mx_quant_attrs specimen_quant_defaults(void) {
    return (opfuzz_swiglu_mx_quant_attrs){.activate_dim = -1,
                                          .clamp_limit = 7,
                                          .glu_alpha = 1.702F,
                                          .glu_bias = 1,
                                          .axis = -1,
                                          .dst_type = OPFUZZ_FLOAT4_E2M1};
}

void specimen_open_quant(specimen *self, opfuzz_dtype dtype, const opfuzz_swiglu_mx_quant_attrs *attrs, int64_t rows,
                         int64_t columns) {
    specimen_open(self, &swiglu_mx_quant_oracle);
    const attr_value values[CALL_MAX_ATTRS] = {
        {.integer = attrs->activate_dim}, {.integer = attrs->activate_left}, {.integer = attrs->swiglu_mode},
        {.real = attrs->clamp_limit},     {.real = attrs->glu_alpha},        {.real = attrs->glu_bias},
        {.integer = attrs->group_mode},   {.integer = attrs->axis},          {.integer = attrs->dst_type},
        {.integer = attrs->round_mode},   {.integer = attrs->scale_alg},     {.real = attrs->max_dtype_value},
    };
    memcpy(self->attrs, values, sizeof values);
    specimen_input(self, 0, dtype, attrs->activate_dim == -1 ? SHAPE(rows, 2 * columns) : SHAPE(2 * rows, columns));
    specimen_output(self, 0, (opfuzz_dtype)attrs->dst_type, SHAPE(rows, columns));
    specimen_output(self, 1, OPFUZZ_FLOAT8_E8M0,
                    attrs->axis == -1 ? SHAPE(rows, (columns + 63) / 64, 2) : SHAPE((rows + 63) / 64, columns, 2));
}

bool specimen_infer_outputs(specimen *self) {
    formula_binding binding;
    const char *why;
    if (formula_bind(&binding, &self->call, &why) != OPFUZZ_OK) {
        return false;
    }
    for (int i = 0; i < binding.graph->output_count; i++) {
        specimen_output(self, i, binding.output_dtypes[i], binding.output_shapes[i]);
    }
    formula_binding_release(&binding);
    return true;
}

void specimen_open_formula(specimen *self, const formula_graph *graph, opfuzz_dtype dtype, oracle_shape batch,
                           const int64_t *extents) {
    specimen_open(self, &formula_oracle);
    self->call.context = graph;
    for (int i = 0; i < graph->attr_count; i++) {
        self->attrs[i] = graph->attrs[i]->default_value;
    }
    for (int i = 0; i < graph->input_count; i++) {
        oracle_shape shape;
        formula_input_shape(graph, i, extents, &batch, -1, &shape);
        specimen_input(self, i, graph->inputs[i]->dtype_count > 0 ? graph->inputs[i]->dtypes[0] : dtype, shape);
    }
    specimen_infer_outputs(self);
}

void specimen_set(const opfuzz_tensor *tensor, int64_t index, uint64_t bits) {
    traversal walk;
    traversal_open(&walk, tensor);
    bits &= UINT64_MAX >> (64 - walk.width);
    traversal_write_wide(&walk, index, 1, &bits);
}

static bool keep_mismatch(void *context, const mismatch *found) {
    specimen_outcome *outcome = context;
    if (outcome->tally.mismatches <= OUTCOME_KEPT) {
        outcome->found[outcome->tally.mismatches - 1] = *found;
    }
    return true;
}

int64_t specimen_judge(const specimen *self, oracle_workspace *workspace, judging_rules rules,
                       specimen_outcome *outcome) {
    self->oracle->judge(workspace, &self->call, &rules, keep_mismatch, outcome, &outcome->tally);
    return outcome->tally.mismatches;
}

void draw_seed(unsigned seed) {
    srand48(seed);
}

uint32_t draw_bits(void) {
    return (uint32_t)mrand48();
}

int draw_below(int limit) {
    return (int)(drand48() * limit);
}

double draw_between(double low, double high) {
    return low + (high - low) * drand48();
}
