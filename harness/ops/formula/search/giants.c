/* Giant cases of a formula with core axes: the batch, or one named extent, takes its largest tensor past a border. */
#include "harness/case/scalar.h"
#include "harness/ops/formula/search/hooks.h"
#include "harness/search/values/fills.h"

#include <math.h>

enum { OVERSHOOT = (1 << 16) + 37, BATCH = -1, TRIAL_EXTENT = 1024, ROW = 1000 };

/* Its elements, or -1 if the call is invalid. */
static double largest_tensor(const formula_graph *graph, const attr_value *attrs, const formula_sizes *sizes) {
    formula_binding binding;
    if (!sizes_bind(graph, attrs, sizes, &binding)) {
        return -1;
    }
    double largest = 1;
    for (int slot = 0; slot < graph->input_count; slot++) {
        oracle_shape shape;
        formula_input_shape(graph, slot, sizes->extents, &sizes->batch, -1, &shape);
        largest = fmax(largest, (double)oracle_product(shape.extents, shape.rank));
    }
    for (const oracle_shape *shape = binding.output_shapes; shape < binding.output_shapes + graph->output_count;
         shape++) {
        largest = fmax(largest, (double)oracle_product(shape->extents, shape->rank));
    }
    formula_binding_release(&binding);
    return largest;
}

/* Two trials tell with which power of the extent the tensor grows. */
static bool grow_past(const formula_search *self, const attr_value *attrs, int border, int name, formula_sizes *sizes) {
    const formula_graph *graph = self->graph;
    int64_t *extent = name == BATCH ? &sizes->batch.extents[0] : &sizes->extents[name];
    sizes->batch.rank = name == BATCH;
    *extent = TRIAL_EXTENT / 2;
    sizes_repair(graph, attrs, sizes, &(rng){0});
    double before = largest_tensor(graph, attrs, sizes);
    *extent *= 2;
    double after = largest_tensor(graph, attrs, sizes);
    if (before < 0 || after < 1.5 * before) {
        return false;
    }
    double wanted = ldexp(1, border) + OVERSHOOT;
    *extent = (int64_t)((double)*extent * pow(wanted / after, 1 / rint(log2(after / before)))) + 2;
    return sizes_repair(graph, attrs, sizes, &(rng){0}) >= 0 && largest_tensor(graph, attrs, sizes) >= wanted;
}

static void take_first_axis(draft *d) {
    d->call.attrs[formula_search_of(&d->call)->graph->axis_attr].integer = 0;
}

void formula_plan_giants(formula_search *self, const attr_value *attrs) {
    static const struct {
        const char *purpose;
        int border;
        bool in_one_cell;
        bool across;
    } wishes[] = {
        {"2^32 bytes in many rows", 30, false, false},    {"2^31 bytes along ", 29, true, false},
        {"2^31 elements in many rows", 31, false, false}, {"2^31 elements along the first axis", 31, false, true},
        {"2^31 elements along ", 31, true, false},        {"2^32 elements in many rows", 32, false, false},
    };
    const formula_graph *graph = self->graph;
    giant_plan *plan = self->giants;
    for (size_t i = 0; i < G_N_ELEMENTS(wishes); i++) {
        if ((wishes[i].across && graph->axis_attr < 0) || (!wishes[i].in_one_cell && self->most_batch_rank == 0)) {
            continue;
        }
        int end = wishes[i].in_one_cell ? MIN(self->frame_names, 4) : 0;
        for (int name = wishes[i].in_one_cell ? 0 : BATCH; name < end; name++) {
            formula_sizes sizes = sizes_uniform(graph->name_count == 1 ? ROW : 3);
            if (grow_past(self, attrs, wishes[i].border, name, &sizes)) {
                /* A campaign knows a giant case by its purpose. */
                g_autofree char *purpose =
                    g_strconcat(wishes[i].purpose, name != BATCH ? graph->names[name] : "", NULL);
                *plan++ = (giant_plan){.purpose = g_intern_string(purpose),
                                       .preferred = wishes[i].border < 31 ? DTYPE_BIT(OPFUZZ_FLOAT32) : 0,
                                       .frame = formula_frame_of(self, &sizes),
                                       .prepare = wishes[i].across ? take_first_axis : NULL};
            }
        }
    }
}

/* A short input such as a weight is all ones, so that it hides no mark. */
void formula_mark(draft *d, const int64_t *coordinates, int number) {
    for (int slot = 0; slot < d->call.op->input_count; slot++) {
        operand *tensor = &d->call.operands[slot];
        if (number == 1 && operand_count(tensor) < OVERSHOOT) {
            fills_constant(tensor, scalar_from_double(tensor->dtype, 1));
        }
        int64_t own[OPFUZZ_MAX_RANK] = {0};
        formula_input_place(d, slot, coordinates, (uint64_t)number, own);
        fills_put_own(tensor, own, scalar_from_double(tensor->dtype, number + (number + slot) % 3));
    }
}
