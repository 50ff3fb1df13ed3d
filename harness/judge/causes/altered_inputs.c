#include "harness/judge/causes/misreading.h"

#include <inttypes.h>

enum { LONGEST_CELL = 1 << 16, NEAR_SHIFTS = 8, FARTHEST_SHIFT = 256 };

typedef struct {
    enum { NARROWED, CONVERTED, SHIFTED, TRANSPOSED, ZEROED } kind;
    int64_t amount; /* mantissa bits, a dtype, or elements */
    bool variant;   /* rounded instead of cut; or the inverse transposition */
    int axes[2];
} alteration;

typedef struct {
    misreader reader;
    uint32_t slots;
    const char *subject; /* the inputs' names, and a verb */
    likely_cause *causes;
    int count;
    bool settled;
} alteration_search;

static uint64_t read_altered(const misreading *way, const operand *input, G_GNUC_UNUSED const opfuzz_tensor *placed,
                             int64_t number) {
    const alteration *how = way->details;
    int64_t count = operand_stored_count(input);
    number = how->kind == SHIFTED      ? ((number + how->amount) % count + count) % count
             : how->kind == TRANSPOSED ? operand_transposed_index(input, how->axes, how->variant, number) % count
                                       : number;
    uint64_t bits = fill_element(&input->elements, input->dtype, number);
    double value = scalar_to_double(input->dtype, bits);
    if (how->kind == NARROWED) {
        return scalar_from_double(input->dtype, round_to_bits(value, (int)how->amount, how->variant));
    }
    if (how->kind == CONVERTED) {
        return scalar_from_double(input->dtype, round_to((opfuzz_dtype)how->amount, value, ROUND_EVEN));
    }
    return how->kind == ZEROED ? 0 : bits;
}

G_GNUC_PRINTF(3, 4) static void attempt(alteration_search *self, alteration how, const char *format, ...) {
    static const char *const names[] = {"narrow-input", "narrow-input", "shifted-input", "transposed-input",
                                        "zero-input"};
    const finding *found = self->reader.found;
    bool whole = false;
    if (self->settled || !misreading_fits(&self->reader, &(misreading){self->slots, read_altered, &how}, &whole)) {
        return;
    }
    /* Among so many ways, one gives a few 16-bit results that miss by little. */
    if (whole || found->miss != MISS_NEAR) {
        va_list values;
        va_start(values, format);
        g_autofree char *words = g_strdup_vprintf(format, values);
        va_end(values);
        g_autofree char *sentence = g_strjoin(" ", self->subject, words, NULL);
        self->count = causes_add(self->causes, self->count,
                                 (likely_cause){names[how.kind], g_intern_string(sentence), whole, true});
        self->settled = whole;
    }
}

static void try_narrowing(alteration_search *self, int mantissa_bits) {
    attempt(self, (alteration){.kind = CONVERTED, .amount = OPFUZZ_FLOAT16},
            "rounded to float16, which has 10 mantissa bits");
    attempt(self, (alteration){.kind = CONVERTED, .amount = OPFUZZ_BFLOAT16},
            "rounded to bfloat16, which has 7 mantissa bits");
    for (int turn = 2; turn < 2 * MIN(mantissa_bits, 24); turn++) {
        attempt(self, (alteration){.kind = NARROWED, .amount = turn / 2, .variant = turn % 2 == 1},
                "%s to %d bits of mantissa", turn % 2 == 1 ? "rounded" : "cut", turn / 2);
    }
}

static void try_shifts(alteration_search *self, int64_t distance, const char *unit) {
    attempt(self, (alteration){.kind = SHIFTED, .amount = -distance},
            "read %" PRId64 " element%s too early%s: the data is shifted, or stale", distance, distance > 1 ? "s" : "",
            unit);
    attempt(self, (alteration){.kind = SHIFTED, .amount = distance},
            "read %" PRId64 " element%s too late%s: the data is shifted", distance, distance > 1 ? "s" : "", unit);
}

static void try_places(alteration_search *self, const operand *input) {
    attempt(self, (alteration){.kind = ZEROED}, "read as zero");
    int64_t step = 1;
    for (int axis = input->rank - 1; axis > 0; axis--) {
        step *= input->shape[axis];
        try_shifts(self, step, axis == input->rank - 1 ? ", which is one row" : "");
        for (int turn = 2 * axis - 1; turn >= 0; turn--) {
            attempt(self, (alteration){.kind = TRANSPOSED, .variant = turn % 2 == 0, .axes = {turn / 2, axis}},
                    "read transposed, with axes %d and %d exchanged", turn / 2, axis);
        }
    }
    for (int64_t distance = 1; distance <= FARTHEST_SHIFT; distance += distance < NEAR_SHIFTS ? 1 : distance) {
        try_shifts(self, distance, "");
    }
}

static bool samples_can_convince(const op_case *c, const finding *found) {
    int distinct = 0;
    for (int i = 0; i < found->sample_count; i++) {
        distinct += !sample_repeats_a_result(found, i);
    }
    g_auto(op_case) cell = {0};
    case_isolate(&cell, c, found->slot, found->samples[found->sample_count - 1].index);
    return found->kind == KIND_WRONG_VALUE && distinct >= CONVINCING_SAMPLES && case_work(&cell) <= LONGEST_CELL;
}

int altered_inputs_add(cause_finder *self, const finding *found, likely_cause causes[CAUSES_MAX], int count) {
    const op_case *c = self->c;
    if (case_work(c) > LARGEST_MODELLED || !samples_can_convince(c, found)) {
        return count;
    }
    alteration_search search = {.reader = {.finder = self, .found = found}, .causes = causes, .count = count};
    uint32_t floats = 0;
    for (int slot = 0; slot < c->op->input_count; slot++) {
        const operand *input = &c->operands[slot];
        g_autofree char *subject = g_strconcat(c->op->operands[slot].name, " was", NULL);
        search.slots = 1U << slot;
        search.subject = subject;
        if (operand_count(input) > 0 && dtype_is_float(input->dtype)) {
            floats |= search.slots;
            try_narrowing(&search, dtype_describe(input->dtype)->mantissa_bits);
        }
        if (operand_count(input) > 1 && !c->op->operands[slot].optional) {
            try_places(&search, input);
        }
    }
    search.slots = floats;
    search.subject = "every input was";
    if ((floats & (floats - 1)) != 0) {
        try_narrowing(&search, dtype_describe(c->operands[__builtin_ctz(floats)].dtype)->mantissa_bits);
    }
    misreader_release(&search.reader);
    return search.count;
}
