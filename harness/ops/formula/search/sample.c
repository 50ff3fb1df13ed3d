#include "harness/ops/formula/search/sample.h"

#include "harness/ops/formula/search/hooks.h"

static formula_sizes short_sizes(const op_case *c, const formula_sizes *sizes) {
    const formula_graph *graph = formula_search_of(c)->graph;
    int64_t longest = graph->name_count == 1 ? 8 : graph->name_count == 2 ? 4 : 2;
    formula_sizes cut = sizes_uniform(1);
    bool shorter = false;
    for (int name = 0; name < graph->name_count; name++) {
        cut.extents[name] =
            name < windows_name_count(c, sizes) ? MIN(sizes->extents[name], longest) : sizes->extents[name];
        shorter = shorter || cut.extents[name] < sizes->extents[name];
    }
    bool fits = !shorter || sizes_repair(graph, c->attrs, &cut, &(rng){0}) >= 0;
    for (int name = 0; name < graph->name_count; name++) {
        fits = fits && cut.extents[name] <= sizes->extents[name];
    }
    if (!fits) {
        memcpy(cut.extents, sizes->extents, sizeof cut.extents);
    }
    return cut;
}

bool sample_take(cell_sample *self, const op_case *c, const int64_t *coordinates, int64_t most_work) {
    const formula_search *search = formula_search_of(c);
    formula_sizes sizes = sizes_read(c);
    formula_sizes cut = short_sizes(c, &sizes);
    int64_t work = sizes_work(search->graph, c->attrs, &cut);
    if (work < 0 || work > most_work || oracle_product(sizes.batch.extents, sizes.batch.rank) <= 0) {
        return false;
    }
    window kept = {0};
    for (int axis = 0; axis < sizes.batch.rank + windows_name_count(c, &sizes); axis++) {
        int name = axis - sizes.batch.rank;
        int64_t length = name < 0 ? 1 : cut.extents[name];
        int64_t last = (name < 0 ? sizes.batch.extents[axis] : sizes.extents[name]) - length;
        kept.axes[axis] =
            pick_range(coordinates != NULL && name < search->frame_names ? MIN(coordinates[axis], last) : last, length);
    }
    op_case *part = &self->values.c;
    part->op = c->op;
    memcpy(part->attrs, c->attrs, sizeof c->attrs);
    for (int slot = 0; slot < c->op->input_count; slot++) {
        self->windows[slot] = windows_of_input(c, &sizes, slot, &kept);
        operand_slice(&part->operands[slot], &c->operands[slot], &self->windows[slot]);
        operand_pack(&part->operands[slot]);
    }
    if (!evaluation_open(&self->values, &(probe_setting){0})) {
        return false;
    }
    self->binding = formula_probe_binding(self->values.probe);
    return true;
}

int sample_step(cell_sample *self, int step, double values[SAMPLED_ELEMENTS]) {
    formula_op op = self->binding->variant->steps[step].op;
    step = op == STEP_MX_CODES || op == STEP_MX_SCALES ? self->binding->variant->steps[step].args[0] : step;
    int64_t size = self->binding->steps[step].size;
    int count = (int)MIN(size, SAMPLED_ELEMENTS);
    if (count > 0) {
        formula_probe_step(self->values.probe, 0, step, size - count, count, values);
    }
    return count;
}

void sample_source(const cell_sample *self, int slot, int64_t index, int64_t *coordinates) {
    const operand *tensor = &self->values.c.operands[slot];
    operand_coordinates(tensor, index, coordinates);
    for (int axis = 0; axis < tensor->rank; axis++) {
        coordinates[axis] = pick_source_position(&self->windows[slot].axes[axis], coordinates[axis]);
    }
}
