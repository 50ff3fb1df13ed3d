#include "harness/ops/formula/windows.h"

#include "harness/ops/formula/formula.h"

int windows_name_count(const op_case *c, const formula_sizes *sizes) {
    return MIN(formula_of(c->op)->name_count, CASE_MAX_RANK - sizes->batch.rank);
}

/* An axis of k * n elements is k parts if the formula takes unbroken slices, and otherwise n groups. */
static bool takes_parts(const op_case *c) {
    const formula_variant *variant = formula_graph_variant(formula_of(c->op), c->attrs);
    int unbroken = 0;
    int stepped = 0;
    for (int i = 0; variant != NULL && i < variant->step_count; i++) {
        if (variant->steps[i].op == STEP_SLICE) {
            (*(ABS(variant->steps[i].stride) == 1 ? &unbroken : &stepped))++;
        }
    }
    return unbroken > 0 && stepped == 0;
}

static axis_pick multiply_pick(const op_case *c, axis_pick pick, int64_t extent, int64_t multiple) {
    axis_pick wide = {0};
    int64_t parts =
        multiple > 1 && multiple * pick.count <= (int64_t)G_N_ELEMENTS(pick.ranges) && takes_parts(c) ? multiple : 1;
    int64_t group = multiple / parts;
    for (int64_t part = 0; part < parts; part++) {
        for (const index_range *range = pick.ranges; range < pick.ranges + pick.count; range++) {
            wide.ranges[wide.count++] = (index_range){part * extent + group * range->first, group * range->length};
        }
    }
    return wide;
}

window windows_of_input(const op_case *c, const formula_sizes *sizes, int slot, const window *kept) {
    const formula_parameter *input = formula_of(c->op)->inputs[slot];
    const operand *tensor = &c->operands[slot];
    window own = {0};
    if (tensor->absent || tensor->rank < input->core_rank) {
        return own;
    }
    for (int axis = 0; input->batch && axis < sizes->batch.rank; axis++) {
        int at = sizes_batch_axis(c, tensor->rank, input->core_rank, sizes->batch.rank, axis);
        if (at >= 0 && tensor->shape[at] == sizes->batch.extents[axis]) {
            own.axes[at] = kept->axes[axis];
        }
    }
    int place = input->batch ? sizes_core_place(c, tensor->rank, input->core_rank) : 0;
    for (int i = 0; i < input->core_rank; i++) {
        core_extent core = input->core[i];
        if (core.name >= 0 && core.name < windows_name_count(c, sizes) &&
            tensor->shape[place + i] == core.multiple * sizes->extents[core.name]) {
            own.axes[place + i] =
                multiply_pick(c, kept->axes[sizes->batch.rank + core.name], sizes->extents[core.name], core.multiple);
        }
    }
    return own;
}
