#include "harness/report/explain/pattern.h"

#include <inttypes.h>

enum { LONGEST_PERIOD = 64, FEWEST_FOR_PERIOD = 4, LISTED_RUNS = 4 };

/* The positions of the failures along one axis, or along the flat index. */
typedef struct {
    int64_t least;
    int64_t most;
    uint64_t residues; /* bit r: some position is r modulo LONGEST_PERIOD */
} position_range;

typedef struct {
    position_range flat;
    position_range axes[CASE_MAX_RANK];
    int64_t least_offset[CASE_MAX_OPERANDS];
} failure_bounds;

static void widen(position_range *range, int64_t position) {
    range->least = range->residues == 0 ? position : MIN(range->least, position);
    range->most = MAX(range->most, position);
    range->residues |= UINT64_C(1) << (position % LONGEST_PERIOD);
}

/* The offset in `tensor` of an output's coordinates, aligned at the right as in broadcasting. */
static int64_t aligned_offset(const operand *tensor, const int64_t *coordinates, int rank) {
    int64_t offset = 0;
    for (int axis = 0; axis < tensor->rank && tensor->rank <= rank; axis++) {
        offset += MIN(coordinates[rank - tensor->rank + axis], tensor->shape[axis] - 1) * tensor->strides[axis];
    }
    return offset;
}

static failure_bounds bound_failures(const output_survey *output) {
    const operand *tensor = &output->c->operands[output->slot];
    failure_bounds bounds = {0};
    for (int64_t index = output->failed.first; index < output->count; index++) {
        if (!is_marked(&output->failed, index)) {
            continue;
        }
        int64_t coordinates[CASE_MAX_RANK];
        operand_coordinates(tensor, index, coordinates);
        for (int slot = 0; slot < output->c->op->operand_count; slot++) {
            int64_t offset = aligned_offset(&output->c->operands[slot], coordinates, tensor->rank);
            bounds.least_offset[slot] = bounds.flat.residues == 0 ? offset : MIN(bounds.least_offset[slot], offset);
        }
        widen(&bounds.flat, index);
        for (int axis = 0; axis < tensor->rank; axis++) {
            widen(&bounds.axes[axis], coordinates[axis]);
        }
    }
    return bounds;
}

/* The largest block whose whole multiples end where the failures start, or 0. */
static int64_t block_before_tail(const position_range *range, int64_t extent) {
    int64_t block = range->least & -range->least;
    return block >= 2 && extent - range->least < block ? block : 0;
}

static void describe_period(json_t *phrases, const position_range *range, const char *where) {
    for (int period = LONGEST_PERIOD; period >= 2; period /= 2) {
        uint64_t one_lane = 0;
        for (int residue = (int)(range->least % period); residue < LONGEST_PERIOD; residue += period) {
            one_lane |= UINT64_C(1) << residue;
        }
        if ((range->residues & ~one_lane) == 0 &&
            range->most - range->least >= (int64_t)(FEWEST_FOR_PERIOD - 1) * period) {
            json_array_append_new(
                phrases, json_sprintf("only positions %" PRId64 " modulo %d %s", range->least % period, period, where));
            return;
        }
    }
}

static void describe_range(json_t *phrases, const position_range *range, int64_t extent, int64_t failures,
                           const char *where) {
    int64_t block = block_before_tail(range, extent);
    if (block > 0) {
        json_array_append_new(phrases,
                              json_sprintf("only the tail %s: the last %" PRId64 " of %" PRId64
                                           ", left over after whole blocks of %" PRId64 " or a divisor of that",
                                           where, extent - range->least, extent, block));
    } else if (range->least == range->most && extent > 1) {
        json_array_append_new(phrases,
                              json_sprintf("only position %" PRId64 " of %" PRId64 " %s", range->least, extent, where));
    } else if (range->least >= extent / 8 + 1 || extent - 1 - range->most >= extent / 8 + 1) {
        json_array_append_new(phrases, json_sprintf("only positions %" PRId64 " to %" PRId64 " of %" PRId64 " %s",
                                                    range->least, range->most, extent, where));
    }
    if (failures >= FEWEST_FOR_PERIOD) {
        describe_period(phrases, range, where);
    }
}

static void describe_far_offsets(json_t *phrases, const output_survey *output, const failure_bounds *bounds) {
    for (int slot = 0; slot < output->c->op->operand_count; slot++) {
        const operand *tensor = &output->c->operands[slot];
        int64_t elements = bounds->least_offset[slot];
        bool by_elements = elements > INT32_MAX;
        int64_t distance = by_elements ? elements : dtype_bytes(tensor->dtype, elements);
        if (!tensor->absent && distance > INT32_MAX) {
            json_array_append_new(phrases,
                                  json_sprintf("only past 2^%d %s into %s", distance > UINT32_MAX ? 32 : 31,
                                               by_elements ? "elements" : "bytes", output->c->op->operands[slot].name));
        }
    }
}

static void describe_group(json_t *phrases, const output_survey *output, const position_range *flat) {
    const op_case *c = output->c;
    int64_t group = c->op->group_of != NULL ? c->op->group_of(c, output->slot, flat->least) : -1;
    if (group >= 0 && group == c->op->group_of(c, output->slot, flat->most)) {
        json_array_append_new(phrases, json_sprintf("only group %" PRId64, group));
    }
}

static void describe_axes(json_t *phrases, const output_survey *output, const failure_bounds *bounds) {
    const operand *tensor = &output->c->operands[output->slot];
    int64_t width = tensor->rank > 0 ? tensor->shape[tensor->rank - 1] : 1;
    bool one_row = tensor->rank > 1 && output->count > width && bounds->flat.least / width == bounds->flat.most / width;
    if (one_row) {
        json_array_append_new(phrases, json_sprintf("only row %" PRId64 " of %" PRId64, bounds->flat.least / width,
                                                    output->count / width));
    }
    for (int axis = one_row ? tensor->rank - 1 : 0; axis < tensor->rank; axis++) {
        g_autofree char *where = g_strdup_printf("along axis %d", axis);
        describe_range(phrases, &bounds->axes[axis], tensor->shape[axis], output->failed.count, where);
    }
    if (output->count > width && block_before_tail(&bounds->flat, output->count) > 0) {
        describe_range(phrases, &bounds->flat, output->count, 0, "in row-major order");
    }
}

/* Runs of neighbouring failures are worth telling if they are few or all alike. */
static void describe_runs(json_t *phrases, const output_survey *output) {
    g_autoptr(GString) starts = g_string_new("");
    int64_t runs = 0;
    int64_t shortest = INT64_MAX;
    int64_t longest = 0;
    for (int64_t first = output->failed.first, end = 0; first < output->count; first = end + 1) {
        for (end = first; end < output->count && is_marked(&output->failed, end);) {
            end++;
        }
        if (end > first && runs++ < LISTED_RUNS) {
            g_string_append_printf(starts, "%s%s%s", runs > 1 ? ", " : "", output->c->op->operands[output->slot].name,
                                   operand_format_index(&output->c->operands[output->slot], first).text);
        }
        shortest = end > first ? MIN(shortest, end - first) : shortest;
        longest = MAX(longest, end - first);
    }
    g_autofree char *lengths = shortest == longest ? g_strdup_printf("%" PRId64, longest)
                                                   : g_strdup_printf("%" PRId64 " to %" PRId64, shortest, longest);
    if (shortest > 1 && (runs <= LISTED_RUNS || shortest == longest)) {
        json_array_append_new(phrases, json_sprintf("%" PRId64 " run%s of %s elements, starting at %s%s", runs,
                                                    runs > 1 ? "s" : "", lengths, starts->str,
                                                    runs > LISTED_RUNS ? " and so on" : ""));
    }
}

json_t *pattern_describe(const output_survey *output) {
    json_t *phrases = json_array();
    if (output->failed.count == 0 || output->count == 1) {
        return phrases;
    }
    if (output->cut_short || output->failed.count == output->count) {
        json_array_append_new(phrases, json_string(output->cut_short ? "too many to place" : "every element"));
        return phrases;
    }
    failure_bounds bounds = bound_failures(output);
    describe_runs(phrases, output);
    describe_far_offsets(phrases, output, &bounds);
    describe_group(phrases, output, &bounds.flat);
    if (output->failed.count > 1) {
        describe_axes(phrases, output, &bounds);
    }
    if (json_array_size(phrases) == 0 && output->failed.count > 1) {
        json_array_append_new(phrases, json_string("scattered, so probably tied to values and not to places"));
    }
    return phrases;
}
