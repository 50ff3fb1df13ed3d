#include "harness/report/explain/origin.h"

#include "harness/case/memory/view.h"
#include "harness/case/scalar.h"
#include "harness/judge/slice.h"

#include <inttypes.h>

/* Fewer wrong elements than FEWEST would match some other place by chance. */
enum { FEWEST = 3, FARTHEST_SHIFT = 1 << 21, NEAR_ULPS = 4, MOST_RUNS = 4, BOTH_SIGNS = 2 };

/* The failures from one index to before another. */
typedef struct {
    const output_survey *output;
    const operand *tensor;
    int64_t first;
    int64_t end;
    int64_t count;
} stretch;

/* Where an element's value is supposed to come from. */
typedef struct {
    const operand *input; /* or NULL for the results */
    int64_t shift;
    int axes[2]; /* that are exchanged, if they differ */
    bool inverse;
} source;

static int64_t next_failure(const stretch *part, int64_t index) {
    while (index < part->end && !is_marked(&part->output->failed, index)) {
        index++;
    }
    return index;
}

static bool is_result_at(const output_survey *output, int64_t index, uint64_t bits) {
    if (output->computed != NULL) {
        return view_load(output->computed, index) == bits;
    }
    opfuzz_dtype dtype = output->view->dtype;
    double exact = output->estimates[index].exact;
    return fabs(scalar_to_double(dtype, bits) - exact) <=
               times_power_of_two(NEAR_ULPS * fabs(exact), -dtype_describe(dtype)->mantissa_bits) ||
           (!is_marked(&output->failed, index) && view_load(output->view, index) == bits);
}

/* A sum is further from its exact value than a few ulp. There are two signs that an element holds another's sum all the
 * same: it is close to that, and it is far closer to that than to its own. Returns how many hold. */
static int signs_of_result_at(const output_survey *output, int64_t index, int64_t own) {
    uint64_t bits = view_load(output->view, own);
    if (is_result_at(output, index, bits)) {
        return BOTH_SIGNS;
    }
    if (output->computed != NULL) {
        return 0;
    }
    double got = scalar_to_double(output->view->dtype, bits);
    double distance = fabs(got - output->estimates[index].exact);
    return (distance <= 0x1p-14 * fabs(got)) + (16 * distance <= fabs(got - output->estimates[own].exact));
}

/* An element whose source would lie outside the output may hold anything, if most have one. */
static bool comes_from(const stretch *part, source from) {
    const output_survey *output = part->output;
    int64_t matched = 0;
    for (int64_t i = part->first; i < part->end; i = next_failure(part, i + 1)) {
        int64_t index = from.axes[0] != from.axes[1]
                            ? operand_transposed_index(part->tensor, from.axes, from.inverse, i)
                            : i + from.shift;
        int64_t position[CASE_MAX_RANK];
        uint64_t bits = view_load(output->view, i);
        if (from.input != NULL) {
            operand_coordinates(from.input, index, position);
        }
        bool inside = index >= 0 && index < output->count;
        int signs = !inside              ? 0
                    : from.input != NULL ? (operand_element(from.input, position) == bits) * BOTH_SIGNS
                                         : signs_of_result_at(output, index, i);
        if (inside && signs == 0) {
            return false;
        }
        matched += signs == BOTH_SIGNS;
    }
    return matched >= FEWEST && 2 * matched >= part->count;
}

static char *describe_shift(const stretch *part) {
    const operand *tensor = part->tensor;
    int64_t step = 1;
    for (int axis = tensor->rank - 1; axis >= 0; step *= tensor->shape[axis--]) {
        for (int way = -1; way <= 1 && step > 1 && tensor->shape[axis] > 1; way += 2) {
            if (comes_from(part, (source){.shift = way * step})) {
                g_autofree char *unit =
                    axis == tensor->rank - 2 ? g_strdup("row") : g_strdup_printf("slice along axis %d", axis);
                return g_strdup_printf("the results of the %s %s%s", way < 0 ? "previous" : "next", unit,
                                       way < 0 ? ", as stale data would be" : "");
            }
        }
    }
    /* A failure from the middle, since the first of a shifted output has no source. */
    int64_t middle = next_failure(part, part->first + (part->end - 1 - part->first) / 2);
    for (int64_t turn = 2, tries = 0; turn < 2 * MIN(part->output->count, FARTHEST_SHIFT) && tries < 256; turn++) {
        int64_t shift = turn % 2 == 0 ? -turn / 2 : turn / 2;
        bool matches = middle + shift >= 0 && middle + shift < part->output->count &&
                       signs_of_result_at(part->output, middle + shift, middle) == BOTH_SIGNS;
        tries += matches;
        if (matches && comes_from(part, (source){.shift = shift})) {
            return g_strdup_printf("the results from %" PRId64 " element%s %s: the data is shifted%s", turn / 2,
                                   turn < 4 ? "" : "s", shift < 0 ? "earlier" : "later", shift < 0 ? ", or stale" : "");
        }
    }
    return NULL;
}

static char *describe_place(const stretch *part) {
    const op_case *c = part->output->c;
    for (int slot = 0; slot < c->op->input_count; slot++) {
        const operand *input = &c->operands[slot];
        if (!input->absent && input->dtype == part->tensor->dtype && operand_same_shape(input, part->tensor) &&
            comes_from(part, (source){.input = input})) {
            return g_strdup_printf("the values of the input %s", c->op->operands[slot].name);
        }
    }
    for (int second = part->tensor->rank - 1; second > 0; second--) {
        for (int turn = 2 * second - 1; turn >= 0; turn--) {
            if (comes_from(part, (source){.axes = {turn / 2, second}, .inverse = turn % 2 == 0})) {
                return g_strdup_printf("the results transposed, with axes %d and %d exchanged", turn / 2, second);
            }
        }
    }
    return describe_shift(part);
}

/* NULL if nothing fits. */
static char *describe(const stretch *part) {
    const opfuzz_tensor *view = part->output->view;
    uint64_t first = view_load(view, part->first);
    uint64_t any_bits = 0;
    bool constant = true;
    bool zero = true;
    bool rounded = dtype_is_float(view->dtype) && part->output->computed == NULL;
    for (int64_t i = part->first; i < part->end; i = next_failure(part, i + 1)) {
        any_bits |= view_load(view, i);
        constant = constant && view_load(view, i) == first;
        zero = zero && scalar_to_double(view->dtype, view_load(view, i)) == 0;
    }
    if (zero || constant) {
        return g_strdup_printf("%s, every one", zero ? "zero" : scalar_format_with_bits(view->dtype, first).text);
    }
    int mantissa = dtype_describe(view->dtype)->mantissa_bits;
    int kept = mantissa - MIN(__builtin_ctzll(any_bits), mantissa);
    rounded = rounded && (mantissa - kept) * part->count >= 24; /* low bits that are all zero, beyond chance */
    for (int64_t i = part->first; rounded && i < part->end; i = next_failure(part, i + 1)) {
        double exact = part->output->estimates[i].exact;
        double got = scalar_to_double(view->dtype, view_load(view, i));
        rounded = !isfinite(got) || fabs(got - exact) <= times_power_of_two(fmax(fabs(exact), 0x1p-14), 1 - kept);
    }
    return rounded ? g_strdup_printf("the results with only %d of %d mantissa bits", kept, mantissa)
                   : describe_place(part);
}

json_t *origin_describe(const output_survey *output) {
    json_t *phrases = json_array();
    stretch all = {output, &output->c->operands[output->slot], output->failed.first, output->count,
                   output->failed.count};
    if (all.count < 2) {
        return phrases;
    }
    while (!is_marked(&output->failed, all.end - 1)) {
        all.end--;
    }
    g_autofree char *whole = describe(&all);
    if (whole != NULL) {
        json_array_append_new(phrases, json_string(whole));
    }
    stretch run = all;
    for (int i = 0; whole == NULL && i < MOST_RUNS && run.first < all.end; i++) {
        for (run.end = run.first; run.end < all.end && is_marked(&output->failed, run.end);) {
            run.end++;
        }
        run.count = run.end - run.first;
        g_autofree char *own = run.count >= FEWEST && run.count < all.count ? describe(&run) : NULL;
        if (own != NULL) {
            json_array_append_new(
                phrases, json_sprintf("in the run at %s, %s", operand_format_index(all.tensor, run.first).text, own));
        }
        run.first = next_failure(&all, run.end);
    }
    return phrases;
}
