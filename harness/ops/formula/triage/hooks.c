/* The frame of a formula is its batch axes and then its named extents. A cell is one turn of the batch. */
#include "harness/ops/formula/triage/hooks.h"

#include "harness/judge/cut.h"
#include "harness/ops/formula/formula.h"
#include "harness/ops/formula/triage.h"
#include "harness/ops/formula/windows.h"

/* Enough terms for a sum to round twice, and for a maximum to pass over one. */
enum { PROBE_EXTENT = 4 };

static void frame(const op_case *c, operand *shape) {
    formula_sizes sizes = sizes_read(c);
    shape->rank = sizes.batch.rank + windows_name_count(c, &sizes);
    for (int axis = 0; axis < shape->rank; axis++) {
        shape->shape[axis] =
            axis < sizes.batch.rank ? sizes.batch.extents[axis] : sizes.extents[axis - sizes.batch.rank];
    }
}

/* -1 for an output without the batch. */
static int output_core_rank(const op_case *c, int slot) {
    const formula_variant *variant = formula_graph_variant(formula_of(c->op), c->attrs);
    const formula_step *step = variant != NULL ? &variant->steps[variant->results[slot - c->op->input_count]] : NULL;
    return step != NULL && step->batched ? step->rank : -1;
}

/* An output's core axes follow no one name, and are inferred again after a cut. */
static int axis_of(const op_case *c, int slot, int frame_axis) {
    formula_sizes sizes = sizes_read(c);
    const formula_parameter *input = slot < c->op->input_count ? formula_of(c->op)->inputs[slot] : NULL;
    int core_rank = input != NULL ? input->core_rank : output_core_rank(c, slot);
    int rank = c->operands[slot].rank;
    if (core_rank < 0 || rank < core_rank) {
        return -1;
    }
    if (frame_axis < sizes.batch.rank) {
        return input == NULL || input->batch ? sizes_batch_axis(c, rank, core_rank, sizes.batch.rank, frame_axis) : -1;
    }
    for (int i = 0; input != NULL && i < core_rank; i++) {
        if (input->core[i].name == frame_axis - sizes.batch.rank) {
            return (input->batch ? sizes_core_place(c, rank, core_rank) : 0) + i;
        }
    }
    return -1;
}

/* An output keeps its strides, and its recording unless the core was cut. */
static void cut(op_case *to, const op_case *from, const window *kept) {
    formula_sizes sizes = sizes_read(from);
    to->op = from->op;
    memcpy(to->attrs, from->attrs, sizeof to->attrs);
    for (int slot = 0; slot < from->op->input_count; slot++) {
        window own = windows_of_input(from, &sizes, slot, kept);
        operand_slice(&to->operands[slot], &from->operands[slot], &own);
    }
    formula_sizes after = sizes_read(to);
    bool core_cut = memcmp(sizes.extents, after.extents, sizeof sizes.extents) != 0;
    formula_binding binding;
    bool bound = formula_bind_case(&binding, to);
    for (int slot = from->op->input_count; slot < from->op->operand_count; slot++) {
        const operand *output = &from->operands[slot];
        const oracle_shape *shape = &binding.output_shapes[slot - from->op->input_count];
        window own = {0};
        for (int axis = 0; core_cut && bound && axis < MIN(shape->rank, output->rank); axis++) {
            own.axes[axis] = pick_range(0, shape->extents[axis]);
        }
        for (int frame_axis = 0; frame_axis < sizes.batch.rank && !output->absent; frame_axis++) {
            int axis = axis_of(from, slot, frame_axis);
            if (axis >= 0) {
                own.axes[axis] = kept->axes[frame_axis];
            }
        }
        operand_slice(&to->operands[slot], output, &own);
    }
    if (core_cut) {
        case_drop_recordings(to);
    }
    if (bound) {
        formula_binding_release(&binding);
    }
}

static int64_t cell(const op_case *c, int slot, int64_t index, window *kept) {
    cell_aligned(c, slot, index, kept);
    formula_binding binding;
    if (!formula_bind_case(&binding, c)) {
        return index;
    }
    int output = slot - c->op->input_count;
    int64_t inside =
        formula_output_view_index(&binding, output, index) % binding.steps[binding.variant->results[output]].size;
    formula_binding_release(&binding);
    return inside;
}

static void shape_probe(op_case *probe) {
    const formula_graph *graph = formula_of(probe->op);
    formula_sizes sizes = sizes_uniform(graph->name_count <= 2 ? PROBE_EXTENT : 2);
    if (graph->axis_attr >= 0) {
        probe->attrs[graph->axis_attr].integer = -1;
    }
    sizes_repair(graph, probe->attrs, &sizes, &(rng){0});
    sizes_apply(&sizes, probe);
    case_infer_outputs(probe);
}

#define MISTAKE_HOOKS                                                                                                  \
    .keyed_by_miss = true, .mistakes = formula_mistakes, .mistake_count = FORMULA_MISTAKE_COUNT,                       \
    .form_count = FORMULA_FORM_COUNT, .model = formula_model, .add_causes = formula_add_causes

const struct op_triage *formula_triage_of(const op_descriptor *op) {
    static const struct op_triage element_wise = {MISTAKE_HOOKS};
    static const struct op_triage with_core = {
        .frame = frame, .axis_of = axis_of, .cut = cut, .cell = cell, .shape_probe = shape_probe, MISTAKE_HOOKS};
    return op->element_wise ? &element_wise : &with_core;
}
