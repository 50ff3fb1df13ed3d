#include "harness/case/scalar.h"
#include "harness/judge/cut.h"
#include "harness/run/extent/probe.h"

#include <math.h>

/* Two whole periods are tried in a row, so that no remainder passes by the chance of its values. */
enum { LONGEST_PERIOD = 64, DENSE_STRETCH = 2 * LONGEST_PERIOD + 2, LONGEST_TRIED = 1 << 13, FARTHEST_EDGE = 255 };

typedef struct {
    int64_t least; /* of the extents that fail */
    int64_t most;
    int64_t below; /* the nearest extents beyond those that pass, or 0 */
    int64_t above;
    uint64_t remainders; /* bit r: some extent that fails is r modulo LONGEST_PERIOD */
} failing_extents;

static void refill(op_case *c, const op_case *cell) {
    enum { PLAIN_VALUES = 61 };
    for (int slot = 0; slot < c->op->input_count; slot++) {
        operand *input = &c->operands[slot];
        if (cell != NULL) {
            fill_copy(&input->elements, &cell->operands[slot].elements);
        } else if (input_holds_data(c, slot)) {
            fill_reset(&input->elements, FILL_CYCLE, input->dtype, PLAIN_VALUES);
            for (int i = 0; i < PLAIN_VALUES; i++) {
                fill_set_value(&input->elements, i,
                               scalar_from_double(input->dtype, 1 + (i * 37 + slot * 11) % PLAIN_VALUES));
            }
        }
    }
}

/* A shrunk case is mostly zeros, on which a wrong size may pass. It gets distinct values, or else everywhere those of
 * its wrong element, if it still fails with them. */
static void choose_values(extent_probe *self, op_case *chosen) {
    g_auto(op_case) cell = {0};
    case_copy(chosen, self->c);
    refill(probe_draft(self), NULL);
    bool fails = probe_send(self) == PROBE_FAILS;
    if (!fails && self->found->sample_count > 0) {
        case_isolate(&cell, self->c, self->found->slot, self->found->index);
        refill(probe_draft(self), &cell);
        fails = probe_send(self) == PROBE_FAILS;
    }
    if (fails) {
        case_copy(chosen, &self->changed);
    }
}

op_case *probe_draft_resized(extent_probe *self, int frame_axis, int64_t extent) {
    op_case *c = probe_draft(self);
    int64_t old = case_frame(c).shape[frame_axis];
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        operand *tensor = &c->operands[slot];
        int axis = case_axis_of(self->c, slot, frame_axis);
        if (axis >= 0 && tensor->shape[axis] % old == 0) {
            bool dense = operand_is_dense(tensor);
            tensor->shape[axis] = tensor->shape[axis] / old * extent;
            if (dense) {
                operand_set_dense_strides(tensor);
            }
        }
    }
    return c;
}

static probe_result try_extent(extent_probe *self, int frame_axis, int64_t extent) {
    probe_draft_resized(self, frame_axis, extent);
    return probe_send(self);
}

static bool is_tried(int64_t extent, int64_t own) {
    int64_t power = INT64_C(1) << (g_bit_storage((gulong)extent + 1) - 1);
    return extent <= 8 || llabs(extent - power) <= 1 ||
           (extent >= own - LONGEST_PERIOD && extent <= own + DENSE_STRETCH);
}

static failing_extents sweep_axis(extent_probe *self, int axis, int64_t own) {
    failing_extents found = {0};
    for (int64_t extent = 1; extent <= MAX(LONGEST_TRIED, 2 * own) + 1; extent++) {
        probe_result result = extent == own           ? PROBE_FAILS
                              : is_tried(extent, own) ? try_extent(self, axis, extent)
                                                      : PROBE_UNSENT;
        if (result == PROBE_FAILS) {
            found.least = found.least == 0 ? extent : found.least;
            found.most = extent;
            found.above = 0;
            found.remainders |= UINT64_C(1) << extent % LONGEST_PERIOD;
        } else if (result == PROBE_PASSES) {
            found.below = found.least == 0 ? extent : found.below;
            found.above = found.least != 0 && found.above == 0 ? extent : found.above;
        }
    }
    return found;
}

static void add_extents(extent_probe *self, condition_subject subject, const failing_extents *found, int64_t own) {
    bool ends = found->above != 0 && found->most < MAX(LONGEST_TRIED, 2 * own) / 2;
    if (found->below != 0 || ends) {
        probe_add_range(self, subject, (double)found->below + 1, ends ? (double)found->above - 1 : INFINITY);
    }
    int period = LONGEST_PERIOD;
    uint64_t mask = found->remainders;
    if (ends && __builtin_popcountll(mask) == found->most - found->least + 1) {
        return;
    }
    while (period > 1 && mask == (mask >> period / 2 | mask << (LONGEST_PERIOD - period / 2))) {
        period /= 2;
    }
    condition limit = {.subject = subject, .modulus = period};
    for (int first = 0, end = 0; first < period; first = end + 1) {
        for (end = first; end < period && (mask >> end & 1) != 0;) {
            end++;
        }
        if (end > first) {
            condition_add_range(&limit, first, end - 1);
        }
    }
    if (period > 1) {
        g_array_append_val(self->scope, limit);
    }
}

static bool fails_at_any_extent(extent_probe *self, int axis) {
    static const int64_t extents[] = {1, 2, 8, 15, 64, 257, 4100};
    for (size_t i = 0; i < G_N_ELEMENTS(extents); i++) {
        if (try_extent(self, axis, extents[i]) == PROBE_PASSES) {
            return false;
        }
    }
    return true;
}

/* One axis cannot tell a row's length from the count of elements, so both are written. A case that has just one of them
 * later removes the other. */
static void measure_axes(extent_probe *self) {
    operand frame = case_frame(self->c);
    int64_t count = operand_count(&frame);
    int64_t longest = 0;
    if (frame.rank != 1) {
        probe_add_range(self, ON_RANK, frame.rank, frame.rank == 0 ? 0 : INFINITY);
    }
    for (int axis = frame.rank - 1; axis >= 0; axis--) {
        int64_t own = frame.shape[axis];
        bool is_last = axis == frame.rank - 1;
        if ((!is_last && (own == 1 || own * frame.shape[frame.rank - 1] != count)) || own > 1 << 24) {
            continue;
        }
        bool any = fails_at_any_extent(self, axis);
        failing_extents found = any ? (failing_extents){.most = 4100} : sweep_axis(self, axis, own);
        if (probe_is_spent(self)) {
            return;
        }
        longest = MAX(longest, found.most);
        if (!any) {
            add_extents(self, is_last ? ON_ROW_LENGTH : ON_ROWS, &found, own);
        }
        if (!any && own == count) {
            add_extents(self, ON_ELEMENTS, &found, own);
        }
    }
    for (condition_subject subject = ON_INDEX; subject < ON_ERROR_ULP; subject++) {
        if (self->most[subject] <= FARTHEST_EDGE && 4 * self->most[subject] + 8 < (double)longest) {
            probe_add_range(self, subject, 0, exp2(ceil(log2(self->most[subject] + 1))) - 1);
        }
    }
}

void measure_sizes(extent_probe *self) {
    const op_case *own = self->c;
    g_auto(op_case) chosen = {0};
    choose_values(self, &chosen);
    self->c = &chosen;
    measure_axes(self);
    self->c = own;
}
