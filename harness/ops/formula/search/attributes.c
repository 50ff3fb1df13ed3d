/* The attributes of a formula's call, and the rules of its own that a call can break. */
#include "harness/ops/formula/search/hooks.h"
#include "harness/search/breaks.h"
#include "harness/search/pick.h"

#include <math.h>

static float within(const formula_parameter *attr, double value) {
    float real = (float)fmin(fmax(value, attr->low), attr->high);
    return real < attr->low ? nextafterf(real, INFINITY) : real > attr->high ? nextafterf(real, -INFINITY) : real;
}

static float pick_real(const formula_parameter *attr, rng *random) {
    double low = fmax(attr->low, -0x1p127);
    double high = fmin(attr->high, 0x1p127);
    double largest = fmax(fabs(low), fabs(high));
    double least = low > 0 || high < 0 ? fmin(fabs(low), fabs(high)) : 0x1p-24 * fmin(largest, 1);
    double sign = low >= 0 ? 1 : high <= 0 ? -1 : pick_sign(random);
    double spread = sign * least * pow(largest / least, random_fraction(random));
    double even = low + (high - low) * random_fraction(random);
    double choices[] = {
        attr->default_value.real, attr->default_value.real,           low, high, spread, spread, spread, even, even,
        rint(2 * even) / 2,       (double)pick_between(random, -1, 2)};
    return within(attr, PICK(random, choices));
}

static int64_t pick_axis(rng *random, int rank) {
    int64_t axis = pick_percent(random, 40) ? rank - 1 : random_below(random, rank);
    return random_one_in(random, 2) ? axis : axis - rank;
}

void formula_vary(draft *d, bool everything) {
    const formula_search *self = formula_search_of(&d->call);
    int64_t chosen = random_below(&d->random, self->graph->attr_count);
    for (int slot = 0; slot < self->graph->attr_count; slot++) {
        const formula_parameter *attr = self->graph->attrs[slot];
        if (!everything && slot != chosen) {
            continue;
        }
        if (attr->kind == PARAMETER_REAL) {
            d->call.attrs[slot].real = pick_real(attr, &d->random);
        } else if (attr->kind == PARAMETER_CHOICE) {
            d->call.attrs[slot].integer = attr->choices[random_below(&d->random, attr->choice_count)];
        } else {
            d->call.attrs[slot].integer = pick_axis(&d->random, MAX(d->frame.rank - self->frame_names, 0) + 1);
        }
    }
}

static bool is_a_choice(const formula_parameter *attr, int64_t value) {
    bool listed = false;
    for (int i = 0; i < attr->choice_count; i++) {
        listed = listed || attr->choices[i] == value;
    }
    return listed;
}

void formula_settle_attributes(draft *d, int batch_rank) {
    const formula_graph *graph = formula_search_of(&d->call)->graph;
    for (int slot = 0; slot < graph->attr_count; slot++) {
        const formula_parameter *attr = graph->attrs[slot];
        attr_value *value = &d->call.attrs[slot];
        if (attr->kind == PARAMETER_REAL && value->real != attr->default_value.real) {
            value->real = within(attr, value->real);
        } else if (attr->kind == PARAMETER_CHOICE && !is_a_choice(attr, value->integer)) {
            *value = attr->default_value;
        } else if (attr->kind == PARAMETER_AXIS && (value->integer < -batch_rank - 1 || value->integer > batch_rank)) {
            value->integer = pick_axis(&d->random, batch_rank + 1);
        }
    }
}

static void break_attribute(draft *d, int slot) {
    const formula_search *self = formula_search_of(&d->call);
    const formula_parameter *attr = self->graph->attrs[slot];
    int rank = d->frame.rank - self->frame_names + 1;
    int64_t near = attr->choices[random_below(&d->random, MAX(attr->choice_count, 1))];
    near = CLAMP(near, INT32_MIN, INT32_MAX);
    int64_t value = attr->kind == PARAMETER_AXIS ? break_integer(&d->random, -rank, rank - 1)
                                                 : break_integer(&d->random, near, near);
    if (attr->kind != PARAMETER_REAL && attr_holds(&d->call.op->attrs[slot], value)) {
        d->call.attrs[slot].integer = value;
    }
}

/* Every tensor agrees on an empty core axis, so that only a test of that very thing refuses the call. */
static void empty_an_extent(draft *d, int name) {
    formula_sizes sizes = sizes_read(&d->call);
    int64_t extent = sizes.extents[name];
    sizes.extents[name] = 0;
    sizes_apply(&sizes, &d->call);
    for (int slot = d->call.op->input_count; slot < d->call.op->operand_count; slot++) {
        operand *output = &d->call.operands[slot];
        for (int axis = output->rank - 1; axis >= 0; axis--) {
            if (output->shape[axis] == extent) {
                output->shape[axis] = 0;
                operand_set_dense_strides(output);
                break;
            }
        }
    }
}

void formula_break_rule(draft *d) {
    const formula_graph *graph = formula_search_of(&d->call)->graph;
    if (graph->name_count > 0 && (graph->attr_count == 0 || pick_percent(&d->random, 25))) {
        empty_an_extent(d, (int)random_below(&d->random, graph->name_count));
    } else if (graph->attr_count > 0) {
        break_attribute(d, (int)random_below(&d->random, graph->attr_count));
    }
}
