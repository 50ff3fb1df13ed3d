#include "harness/base/random.h"
#include "harness/case/scalar.h"
#include "harness/judge/cut.h"
#include "harness/run/extent/probe.h"

/* Values are handled as ordinals, in which a bisection halves the exponents. */
enum { MOST_POINTS = 80, MOST_SWEEPS = 8, MOST_STRETCHES = 4, FEW_ELEMENTS = 3, COMBINATIONS = 96 };

/* One element of an input, and the values on a grid for which the target fails. */
typedef struct {
    int slot;
    int64_t index;
    opfuzz_dtype dtype;
    int count;
    int64_t points[MOST_POINTS];
    bool fails[MOST_POINTS];
    int own; /* the point of its own value, or -1 if that is not finite */
    bool matters;
} value_sweep;

typedef struct {
    extent_probe *probe;
    int count;
    value_sweep sweeps[MOST_SWEEPS];
    bool edge_moves; /* in the condition being made */
} value_search;

static void set_element(op_case *c, const value_sweep *sweep, uint64_t bits) {
    operand_list_elements(&c->operands[sweep->slot]);
    fill_set_value(&c->operands[sweep->slot].elements, sweep->index, bits);
}

/* `other` is NULL, or another element that takes the value of one of its own points. */
static probe_result try_bits(value_search *self, const value_sweep *sweep, uint64_t bits, const value_sweep *other,
                             int point) {
    op_case *c = probe_draft(self->probe);
    set_element(c, sweep, bits);
    if (other != NULL) {
        set_element(c, other, scalar_from_ordinal(other->dtype, other->points[point]));
    }
    return probe_send(self->probe);
}

static bool fails_at(value_search *self, const value_sweep *sweep, int64_t ordinal) {
    return try_bits(self, sweep, scalar_from_ordinal(sweep->dtype, ordinal), NULL, 0) == PROBE_FAILS;
}

static double value_at(const value_sweep *sweep, int64_t ordinal) {
    return scalar_to_double(sweep->dtype, scalar_from_ordinal(sweep->dtype, ordinal));
}

static void add_point(value_sweep *sweep, int64_t ordinal) {
    int64_t held = scalar_ordinal(sweep->dtype, scalar_from_ordinal(sweep->dtype, ordinal));
    int place = 0;
    while (place < sweep->count && sweep->points[place] < held) {
        place++;
    }
    if (place == sweep->count || sweep->points[place] != held) {
        memmove(&sweep->points[place + 1], &sweep->points[place], (size_t)(sweep->count++ - place) * sizeof held);
        sweep->points[place] = held;
    }
}

static void lay_grid(value_sweep *sweep, uint64_t own) {
    static const int exponents[] = {-100, -60, -30, -20, -13, -9, -6, -3, -1, 0,  1,
                                    2,    3,   5,   7,   10,  14, 20, 30, 60, 100};
    opfuzz_dtype dtype = sweep->dtype;
    int64_t normal = INT64_C(1) << dtype_describe(dtype)->mantissa_bits;
    const int64_t ordinals[] = {0, 1, normal / 3, normal - 1, normal, INT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(ordinals); i++) {
        add_point(sweep, ordinals[i]);
        add_point(sweep, -1 - ordinals[i]);
    }
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(exponents); i++) {
        add_point(sweep,
                  scalar_ordinal(dtype, scalar_from_double(dtype, ldexp(i % 2 == 0 ? 1.37 : -1.37, exponents[i / 2]))));
    }
    sweep->own = -1;
    if (isfinite(scalar_to_double(dtype, own))) {
        add_point(sweep, scalar_ordinal(dtype, own));
        while (sweep->points[++sweep->own] != scalar_ordinal(dtype, own)) {
        }
    }
}

static void sweep_element(value_search *self, int slot, int64_t index) {
    static const double spread[] = {-0.37, 300, 0.02, -11, 1.3e-5, 2.6, -4.1e4, 1e30};
    const operand *input = &self->probe->c->operands[slot];
    if (self->count == MOST_SWEEPS) {
        return;
    }
    value_sweep *sweep = &self->sweeps[self->count++];
    *sweep = (value_sweep){.slot = slot, .index = index, .dtype = input->dtype};
    lay_grid(sweep, fill_element(&input->elements, input->dtype, index));
    /* Where failing costs a restart, a few values must be enough to say that any will do. */
    bool any = self->probe->restarts > 0;
    for (size_t i = 0; any && i < G_N_ELEMENTS(spread); i++) {
        any = fails_at(self, sweep, scalar_ordinal(input->dtype, scalar_from_double(input->dtype, spread[i])));
    }
    for (int i = 0; i < sweep->count && !any; i++) {
        probe_result result = try_bits(self, sweep, scalar_from_ordinal(input->dtype, sweep->points[i]), NULL, 0);
        sweep->fails[i] = result == PROBE_FAILS;
        sweep->matters = sweep->matters || result == PROBE_PASSES;
    }
}

/* Whether the edge stays where it is when the other elements change, and no value a little beyond it fails. */
static bool edge_is_sharp(value_search *self, const value_sweep *sweep, int64_t inside, int step, int64_t room) {
    for (int64_t distance = 2; distance < room && distance < INT64_C(1) << 56; distance *= 7) {
        if (fails_at(self, sweep, inside + step * distance)) {
            return false;
        }
    }
    int tried = 0;
    int kept = 0;
    for (const value_sweep *other = self->sweeps; other < self->sweeps + self->count; other++) {
        for (int way = -1; other != sweep && other->own >= 0 && way <= 1; way += 2) {
            int point = other->own + way;
            if (point < 0 || point >= other->count || !other->fails[point]) {
                continue;
            }
            if (try_bits(self, sweep, scalar_from_ordinal(sweep->dtype, inside + step), other, point) == PROBE_FAILS) {
                return false;
            }
            tried++;
            kept += try_bits(self, sweep, scalar_from_ordinal(sweep->dtype, inside), other, point) == PROBE_FAILS;
        }
    }
    return kept == tried;
}

/* The end of a stretch of failing points. One that moves with the other elements is put an eighth of the dtype's range
 * further out, but not across zero. */
static int64_t find_edge(value_search *self, const value_sweep *sweep, int point, int step) {
    int64_t inside = sweep->points[point];
    if (point + step < 0 || point + step >= sweep->count) {
        return inside;
    }
    int64_t beyond = sweep->points[point + step];
    for (int64_t outside = beyond; llabs(outside - inside) > 1;) {
        int64_t middle = inside + (outside - inside) / 2;
        *(fails_at(self, sweep, middle) ? &inside : &outside) = middle;
    }
    if (value_at(sweep, inside) == 0 || value_at(sweep, inside + step) == 0 ||
        edge_is_sharp(self, sweep, inside, step, llabs(beyond - inside))) {
        return inside;
    }
    self->edge_moves = true;
    int64_t largest = (int64_t)dtype_describe(sweep->dtype)->largest;
    int64_t size = inside < 0 ? -1 - inside : inside;
    size = (step > 0) == (inside > 0) ? size + MIN(largest / 8, largest - size) : MAX(size - largest / 8, 1);
    return inside < 0 ? -1 - size : size;
}

/* Says it in words where the ranges are just those of a class. Returns false if they leave out next to nothing. */
static bool name_classes(condition *limit, const value_sweep *sweep) {
    int64_t top = (INT64_C(1) << dtype_describe(sweep->dtype)->mantissa_bits) - 1;
    const double low[] = {value_at(sweep, INT64_MIN), value_at(sweep, 1), value_at(sweep, -1 - top),
                          value_at(sweep, 1)};
    const double high[] = {value_at(sweep, -2), value_at(sweep, INT64_MAX), value_at(sweep, -2), value_at(sweep, top)};
    int places[] = {-1, -1, -1, -1}; /* of the negative and positive values, and of the subnormal ones */
    bool covered[2] = {false};
    for (int i = 0; i < limit->range_count * 4; i++) {
        const number_range *range = &limit->ranges[i / 4];
        places[i % 4] = range->low == low[i % 4] && range->high == high[i % 4] ? i / 4 : places[i % 4];
        covered[i % 2] = covered[i % 2] || (range->low <= low[i % 2] && range->high >= high[i % 2]);
    }
    if (places[2] < 0 || places[3] < 0) {
        places[2] = places[3] = -1;
    }
    for (int i = limit->range_count * 4 - 1; i >= 0 && dtype_is_float(sweep->dtype); i--) {
        if (places[i % 4] == i / 4) {
            condition_add_word(limit, i % 4 == 0 ? "negative" : i % 4 == 1 ? "positive" : "subnormal");
            memmove(&limit->ranges[i / 4], &limit->ranges[i / 4 + 1],
                    (size_t)(--limit->range_count - i / 4) * sizeof *limit->ranges);
        }
    }
    return !covered[0] || !covered[1];
}

/* Whether the fault needs every value of a row to be listed. A longer row of the case's own values must fail, and pass
 * once it has one that is not listed, wherever that stands. The plainest such value is taken. */
static bool needs_every_value(value_search *self, const value_sweep *sweep) {
    enum { LONGER = 3 };
    const op_case *c = self->probe->c;
    int axis = case_frame(c).rank - 1;
    int plain = -1;
    for (int i = 0; i < sweep->count; i++) {
        bool nearer =
            plain < 0 || fabs(value_at(sweep, sweep->points[i]) - 1) < fabs(value_at(sweep, sweep->points[plain]) - 1);
        plain = !sweep->fails[i] && nearer ? i : plain;
    }
    if (c->op->element_wise || axis < 0 || plain < 0 ||
        operand_stored_count(&c->operands[sweep->slot]) > FEW_ELEMENTS) {
        return false;
    }
    int64_t extent = LONGER * case_frame(c).shape[axis];
    int64_t count = operand_stored_count(&probe_draft_resized(self->probe, axis, extent)->operands[sweep->slot]);
    bool needs = count > operand_stored_count(&c->operands[sweep->slot]) && probe_send(self->probe) == PROBE_FAILS;
    for (value_sweep place = *sweep; needs && count > 0;) {
        place.index = --count;
        set_element(probe_draft_resized(self->probe, axis, extent), &place,
                    scalar_from_ordinal(sweep->dtype, sweep->points[plain]));
        needs = probe_send(self->probe) == PROBE_PASSES;
    }
    return needs;
}

static void add_condition(value_search *self, const value_sweep *sweep) {
    static const double specials[] = {NAN, INFINITY, -INFINITY};
    bool is_float = dtype_is_float(sweep->dtype);
    condition limit = {.subject = ON_INPUT,
                       .name = g_intern_string(self->probe->c->op->operands[sweep->slot].name),
                       .single = is_float && sweep->dtype != OPFUZZ_FLOAT64};
    int stretches = 0;
    double share = 0; /* of the finite values */
    self->edge_moves = false;
    for (int i = 0; i < sweep->count; i++) {
        stretches += sweep->fails[i] && (i == 0 || !sweep->fails[i - 1]);
    }
    if (!sweep->matters || stretches > MOST_STRETCHES) { /* it comes and goes, as errors of rounding do */
        return;
    }
    for (int first = 0, end = 0; first < sweep->count; first = end + 1) {
        for (end = first; end < sweep->count && sweep->fails[end];) {
            end++;
        }
        if (end > first) {
            int64_t low = find_edge(self, sweep, first, -1);
            int64_t high = find_edge(self, sweep, end - 1, 1);
            condition_add_range(&limit, value_at(sweep, low), value_at(sweep, high));
            share += ((double)high - (double)low) / 2 / (double)dtype_describe(sweep->dtype)->largest;
        }
    }
    for (size_t i = 0; is_float && i < G_N_ELEMENTS(specials); i++) {
        if (try_bits(self, sweep, scalar_from_double(sweep->dtype, specials[i]), NULL, 0) == PROBE_FAILS) {
            isnan(specials[i]) ? condition_add_word(&limit, "nan")
                               : condition_add_range(&limit, specials[i], specials[i]);
        }
    }
    /* Such a condition only says where another element's fault is too small to show. */
    bool is_vague = self->edge_moves && share > 0.6 && self->count > 1;
    if (!is_vague && name_classes(&limit, sweep) && !probe_is_spent(self->probe)) {
        g_auto(finding_place) place = {0};
        place_at_sample(&place, self->probe->c, self->probe->found, 0);
        limit.every = true;
        limit.every = condition_holds(&limit, &place) && needs_every_value(self, sweep);
        g_array_append_val(self->probe->scope, limit);
    }
}

/* Changes all the elements at once, which finds the largest error and the fault's other keys. */
static void try_combinations(value_search *self) {
    rng random = {0};
    for (int i = 0; i < COMBINATIONS && self->probe->restarts == 0; i++) {
        op_case *c = probe_draft(self->probe);
        for (const value_sweep *sweep = self->sweeps; sweep < self->sweeps + self->count; sweep++) {
            int point = (int)random_below(&random, sweep->count);
            for (int tries = 0; tries < 4 * MOST_POINTS && !sweep->fails[point]; tries++) {
                point = (int)random_below(&random, sweep->count);
            }
            bool wide = point + 1 < sweep->count && sweep->fails[point + 1] && random_one_in(&random, 2);
            int64_t room = wide ? sweep->points[point + 1] - sweep->points[point] : 1;
            if (sweep->fails[point]) {
                set_element(c, sweep,
                            scalar_from_ordinal(sweep->dtype, sweep->points[point] + random_below(&random, room)));
            }
        }
        probe_send(self->probe);
    }
}

/* Shrinking leaves plain values but for those that the fault needs, so of many the largest is tried. */
static int64_t largest_element(const operand *input) {
    int64_t best = 0;
    double most = 0;
    for (int64_t i = 0; i < operand_stored_count(input) && !isnan(most); i++) {
        double size = fabs(scalar_to_double(input->dtype, fill_element(&input->elements, input->dtype, i)));
        best = size <= most ? best : i;
        most = size <= most ? most : size;
    }
    return best;
}

void measure_values(extent_probe *probe) {
    const op_case *c = probe->c;
    const finding *found = probe->found;
    value_search self = {.probe = probe};
    for (int slot = 0; slot < c->op->input_count && case_work(c) <= 1 << 16; slot++) {
        const operand *input = &c->operands[slot];
        int64_t count = input_holds_data(c, slot) ? operand_stored_count(input) : 0;
        for (int64_t i = 0; i < count && count <= FEW_ELEMENTS; i++) {
            sweep_element(&self, slot, i);
        }
        bool aligned = finding_is_of_element(found) && count == operand_count(&c->operands[found->slot]);
        if (count > FEW_ELEMENTS && aligned) {
            sweep_element(&self, slot, found->index);
        }
        if (count > FEW_ELEMENTS && !(aligned && (c->op->element_wise || largest_element(input) == found->index))) {
            sweep_element(&self, slot, largest_element(input));
        }
    }
    for (int i = 0; i < self.count; i++) {
        add_condition(&self, &self.sweeps[i]);
    }
    try_combinations(&self);
}
