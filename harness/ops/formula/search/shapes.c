/* From any frame to the shapes of a valid call. */
#include "harness/ops/formula/search/hooks.h"
#include "harness/search/pick.h"

enum { MOST_CUTS = 200 };

frame formula_frame_of(const formula_search *self, const formula_sizes *sizes) {
    frame shape;
    frame_read(&shape, sizes->batch.rank, sizes->batch.extents);
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.extents[axis] = sizes->batch.extents[axis];
    }
    frame_fold(&shape, MAX(self->most_batch_rank, 1));
    shape.rank = MIN(shape.rank, self->most_batch_rank);
    for (int name = 0; name < self->frame_names; name++) {
        shape.extents[shape.rank++] = sizes->extents[name];
    }
    return shape;
}

static int batch_axis_in(const op_case *c, int slot, int batch_rank, int axis) {
    const formula_parameter *input = formula_search_of(c)->graph->inputs[slot];
    const operand *tensor = &c->operands[slot];
    return input->batch && !tensor->absent && tensor->rank >= input->core_rank
               ? sizes_batch_axis(c, tensor->rank, input->core_rank, batch_rank, axis)
               : -1;
}

void formula_lift(draft *d) {
    const formula_search *self = formula_search_of(&d->call);
    formula_sizes sizes = sizes_read(&d->call);
    for (int slot = 0; slot < self->graph->input_count; slot++) {
        broadcast_form *covered = &d->broadcasts[slot];
        *covered = (broadcast_form){0};
        for (int axis = 0; axis < sizes.batch.rank; axis++) {
            int own = batch_axis_in(&d->call, slot, sizes.batch.rank, axis);
            bool stretched = own >= 0 && d->call.operands[slot].shape[own] == 1 && sizes.batch.extents[axis] != 1;
            covered->missing += own < 0;
            covered->ones |= (uint32_t)stretched << (sizes.batch.rank - 1 - axis + self->frame_names);
        }
    }
    for (int axis = 0; axis < sizes.batch.rank; axis++) {
        sizes.batch.extents[axis] = MIN(sizes.batch.extents[axis], 1 << 15 << (sizes.batch.rank < 3 ? 15 : 0));
    }
    /* Folding would multiply extents that no limit has checked. */
    sizes.batch.rank = MIN(sizes.batch.rank, self->most_batch_rank);
    frame shape = formula_frame_of(self, &sizes);
    frame_read(&d->frame, shape.rank, shape.extents);
}

bool formula_is_stretched(const op_case *c, int slot) {
    formula_sizes sizes = sizes_read(c);
    for (int axis = 0; formula_search_of(c)->graph->inputs[slot]->batch && axis < sizes.batch.rank; axis++) {
        int own = batch_axis_in(c, slot, sizes.batch.rank, axis);
        if (own < 0 || c->operands[slot].shape[own] != sizes.batch.extents[axis]) {
            return true;
        }
    }
    return false;
}

static int64_t short_extent(rng *random) {
    static const int64_t extents[] = {1, 1, 2, 2, 3, 3, 4, 5, 8, 9};
    return PICK(random, extents);
}

/* Gives the frame an axis for each name. A new one is short, or takes a part of the longest. */
static void add_names(draft *d, int names) {
    int rank = d->frame.rank < names ? names + pick_percent(&d->random, 40) : d->frame.rank;
    while (d->frame.rank < rank) {
        int64_t extent = d->most_work > 1 ? short_extent(&d->random) : 1;
        int64_t *longest = &d->frame.extents[d->frame.rank > 0 ? frame_longest_axis(&d->frame) : 0];
        if (d->frame.rank > 0 && *longest > 16 && pick_percent(&d->random, 50)) {
            extent = extent_near(&d->random, pick_spread(&d->random, 2, *longest / 2));
            *longest = extent_near(&d->random, *longest / extent + 1);
        }
        frame_insert_axis(&d->frame, (int)random_below(&d->random, d->frame.rank + 1), extent);
    }
}

void formula_lengthen(draft *d, int axis) {
    const formula_search *self = formula_search_of(&d->call);
    uint32_t names = self->reduced & (SLOT_BIT(self->frame_names) - 1);
    if (names == 0) {
        return;
    }
    while (d->frame.rank < self->frame_names) {
        frame_insert_axis(&d->frame, d->frame.rank, pick_between(&d->random, 1, 2));
    }
    int64_t *reduced = &d->frame.extents[d->frame.rank - self->frame_names + pick_bit(&d->random, names)];
    int64_t length = d->frame.extents[axis];
    d->frame.extents[axis] = *reduced;
    *reduced = length;
}

static formula_sizes sizes_of_frame(draft *d) {
    const formula_search *self = formula_search_of(&d->call);
    formula_sizes sizes = self->graph->name_count > self->frame_names ? sizes_read(&d->call) : sizes_uniform(1);
    add_names(d, self->frame_names);
    frame_fold(&d->frame, MAX(self->most_batch_rank + self->frame_names, 1));
    sizes.batch.rank = MIN(d->frame.rank - self->frame_names, self->most_batch_rank);
    memcpy(sizes.batch.extents, d->frame.extents, (size_t)sizes.batch.rank * sizeof(int64_t));
    for (int name = 0; name < self->graph->name_count; name++) {
        if (name < self->frame_names) {
            sizes.extents[name] = d->frame.extents[sizes.batch.rank + name];
        } else if (d->reshaped) {
            sizes.extents[name] = short_extent(&d->random);
        }
        /* Only the batch may be empty. */
        if (sizes.extents[name] == 0 && sizes.batch.rank > 0) {
            sizes.batch.extents[random_below(&d->random, sizes.batch.rank)] = 0;
        }
        sizes.extents[name] = MAX(sizes.extents[name], 1);
    }
    return sizes;
}

static int64_t *extent_at(formula_sizes *sizes, int axis) {
    return axis < sizes->batch.rank ? &sizes->batch.extents[axis] : &sizes->extents[axis - sizes->batch.rank];
}

/* The work may be far from the product of the extents: less for attention, and more for an outer product. */
static void fit_work(draft *d, formula_sizes *sizes) {
    const formula_graph *graph = formula_search_of(&d->call)->graph;
    int rank = sizes->batch.rank + graph->name_count;
    int64_t work = sizes_repair(graph, d->call.attrs, sizes, &d->random);
    for (int turn = 0; turn < 3 && graph->name_count > 1 && work > 0 && work < d->least_work / 2; turn++) {
        int64_t *extent = &sizes->extents[random_below(&d->random, graph->name_count)];
        *extent = extent_near(&d->random, *extent * pick_spread(&d->random, 2, d->least_work / work + 1));
        work = sizes_repair(graph, d->call.attrs, sizes, &d->random);
    }
    formula_sizes cut = *sizes;
    for (int turn = 0; turn < MOST_CUTS && rank > 0 && d->most_work > 0 && (work < 0 || work > 2 * d->most_work);
         turn++) {
        int64_t *longest = extent_at(&cut, 0);
        for (int axis = 1; axis < rank; axis++) {
            longest = *extent_at(&cut, axis) > *longest ? extent_at(&cut, axis) : longest;
        }
        if (*longest <= 1) {
            break;
        }
        *longest = *longest >= 128 ? *longest / 128 * 64 + *longest % 64 : *longest / 2;
        *sizes = cut;
        work = sizes_repair(graph, d->call.attrs, sizes, &d->random);
    }
}

/* Takes axes from the batch of an input that broadcasts. The first with a batch makes up what all the others lack. */
static void stretch_inputs(draft *d, const formula_sizes *sizes) {
    const formula_search *self = formula_search_of(&d->call);
    const formula_graph *graph = self->graph;
    int64_t axis = graph->axis_attr >= 0 ? d->call.attrs[graph->axis_attr].integer : -1;
    int first = 0;
    while (first < graph->input_count && !graph->inputs[first]->batch) {
        first++;
    }
    uint32_t all = SLOT_BIT(sizes->batch.rank) - 1;
    uint32_t covered = 0;
    for (int slot = graph->input_count - 1; slot >= first; slot--) {
        /* With an axis attribute the ranks stay equal, so that it names the same axis in each input. */
        int missing = graph->axis_attr >= 0 ? 0 : MIN(d->broadcasts[slot].missing, sizes->batch.rank);
        uint32_t own = ~(d->broadcasts[slot].ones >> self->frame_names) & all >> missing;
        own |= slot == first ? all & ~covered : 0;
        covered |= graph->inputs[slot]->batch ? own : 0;
        oracle_shape batch = {.rank = MAX(sizes->batch.rank - missing, own != 0 ? floor_log2(own) + 1 : 0)};
        for (int depth = 0; depth < batch.rank; depth++) {
            batch.extents[batch.rank - 1 - depth] =
                (own >> depth & 1) != 0 ? sizes->batch.extents[sizes->batch.rank - 1 - depth] : 1;
        }
        oracle_shape shape;
        if (formula_input_shape(graph, slot, sizes->extents, &batch, axis, &shape)) {
            operand_set_shape(&d->call.operands[slot], shape.rank, shape.extents);
        }
    }
}

static void share_call_dtype(draft *d) {
    const formula_graph *graph = formula_search_of(&d->call)->graph;
    for (int slot = 0, leader = -1; slot < graph->input_count; slot++) {
        if (graph->inputs[slot]->dtype_count == 0 && leader >= 0) {
            draft_set_dtype(d, slot, d->call.operands[leader].dtype);
        } else if (graph->inputs[slot]->dtype_count == 0) {
            leader = slot;
        }
    }
}

void formula_settle(draft *d) {
    const formula_search *self = formula_search_of(&d->call);
    formula_sizes sizes = sizes_of_frame(d);
    formula_settle_attributes(d, sizes.batch.rank);
    share_call_dtype(d);
    fit_work(d, &sizes);
    d->frame = formula_frame_of(self, &sizes);
    sizes_apply(&sizes, &d->call);
    if (self->graph->broadcast && !d->settings->no_broadcast) {
        stretch_inputs(d, &sizes);
    }
    draft_infer_outputs(d);
}

void formula_input_place(const draft *d, int slot, const int64_t *coordinates, uint64_t variety, int64_t *own) {
    const formula_search *self = formula_search_of(&d->call);
    const formula_parameter *input = self->graph->inputs[slot];
    const operand *tensor = &d->call.operands[slot];
    int batch_rank = d->frame.rank - self->frame_names;
    for (int axis = 0; axis < batch_rank; axis++) {
        int at = batch_axis_in(&d->call, slot, batch_rank, axis);
        if (at >= 0) {
            own[at] = coordinates[axis] % MAX(tensor->shape[at], 1);
        }
    }
    int place = input->batch ? sizes_core_place(&d->call, tensor->rank, input->core_rank) : 0;
    rng random = {variety};
    for (int i = 0; i < input->core_rank; i++) {
        core_extent core = input->core[i];
        int64_t extent = tensor->shape[place + i];
        if (core.name < 0 || core.name >= self->frame_names) {
            own[place + i] = position_within(&random, extent);
            continue;
        }
        /* An axis of k * n elements may be k parts, or n groups. */
        int64_t position = coordinates[batch_rank + core.name];
        int64_t member = position_within(&random, core.multiple);
        own[place + i] = random_one_in(&random, 2) ? member * (extent / core.multiple) + position
                                                   : position * core.multiple + member;
    }
}
