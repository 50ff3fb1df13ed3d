#include "harness/run/fuzz/counts.h"

const char *layout_class_name(layout_class layout) {
    static const char *const names[LAYOUT_COUNT] = {"contiguous", "strided",   "stride-0", "offset",
                                                    "far",        "broadcast", "scalar",   "empty"};
    return names[layout];
}

static unsigned operand_layout_classes(const operand *tensor) {
    const int64_t far_bytes = INT64_C(1) << 31;
    unsigned classes = (unsigned)(tensor->offset != 0) << LAYOUT_OFFSET;
    classes |= (unsigned)(tensor->rank == 0) << LAYOUT_SCALAR;
    classes |= (unsigned)(operand_count(tensor) == 0) << LAYOUT_EMPTY;
    if (!operand_is_dense(tensor)) {
        classes |= 1U << LAYOUT_STRIDED;
        classes |= (unsigned)(operand_stored_count(tensor) < operand_count(tensor)) << LAYOUT_STRIDE_ZERO;
        classes |= (unsigned)(dtype_bytes(tensor->dtype, operand_span(tensor)) >= far_bytes) << LAYOUT_FAR;
    }
    return classes;
}

unsigned case_layout_classes(const op_case *c) {
    unsigned classes = 0;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (!tensor->absent) {
            bool paired = slot < c->op->input_count && !c->op->operands[slot].optional;
            classes |= (unsigned)(paired && !operand_same_shape(tensor, &c->operands[0])) << LAYOUT_BROADCAST;
            classes |= operand_layout_classes(tensor);
        }
    }
    return (classes >> LAYOUT_STRIDED & 1) != 0 ? classes : classes | 1U << LAYOUT_CONTIGUOUS;
}

/* Should the table fill, its last row takes the rest. */
static void add_reason(op_counts *totals, const char *reason, int64_t count) {
    skip_count *row = totals->skips;
    const skip_count *last = &totals->skips[SKIP_REASONS - 1];
    while (row < last && row->count > 0 && !g_str_equal(row->reason, reason)) {
        row++;
    }
    if (row->count == 0) {
        g_strlcpy(row->reason, row < last ? reason : "other reasons", sizeof row->reason);
    }
    row->count += count;
}

void counts_add_skip(op_counts *totals, const char *reason) {
    totals->cases++;
    totals->skipped++;
    add_reason(totals, reason, 1);
}

static int dtype_place(const operand *tensor) {
    return tensor->absent ? MODE_ABSENT : (int)(dtype_describe(tensor->dtype) - dtype_table);
}

static void add_modes(dtype_counts *row, const op_case *c, const verdict *result, unsigned layouts) {
    row->cases++;
    row->elements += result->tally.judged;
    row->worst_ulps = MAX(row->worst_ulps, result->tally.worst_ulps);
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        row->layouts[layout] += layouts >> layout & 1;
    }
    for (int slot = 1; slot < c->op->operand_count; slot++) {
        row->operand_dtypes[slot][dtype_place(&c->operands[slot])]++;
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        uint64_t place = (uint64_t)c->attrs[i].integer - (uint64_t)MODE_LEAST_VALUE;
        row->attrs[i][MIN(place, MODE_VALUES - 1)]++;
    }
}

void counts_add_case(op_counts *totals, mode_counts *modes, const op_case *c, const verdict *result) {
    if (result->outcome == OUTCOME_SKIP) {
        counts_add_skip(totals, result->reason);
        return;
    }
    totals->cases++;
    totals->failed += result->outcome == OUTCOME_FAIL;
    totals->invalid += !result->valid;
    if (!result->valid) {
        return;
    }
    totals->elements += result->tally.judged;
    totals->audited += result->tally.audited;
    totals->worst_ulps = MAX(totals->worst_ulps, result->tally.worst_ulps);
    for (int i = 0; i < CHECK_MAX_TARGETS; i++) {
        totals->judged[i] += result->judged[i];
    }
    for (int rule = 0; rule < c->op->oracle->rule_count; rule++) {
        totals->worst_margin = MAX(totals->worst_margin, (double)result->tally.worst_margin[rule]);
    }
    unsigned layouts = case_layout_classes(c);
    totals->far += layouts >> LAYOUT_FAR & 1;
    totals->lengthy += case_work(c) > LONG_CASE_WORK;
    if (!c->operands[0].absent) {
        add_modes(&modes->dtypes[dtype_place(&c->operands[0])], c, result, layouts);
    }
}

static void add_all(int64_t *sums, const int64_t *more, int count) {
    for (int i = 0; i < count; i++) {
        sums[i] += more[i];
    }
}

void counts_merge(op_counts *totals, const op_counts *other) {
    totals->cases += other->cases;
    totals->elements += other->elements;
    totals->invalid += other->invalid;
    totals->failed += other->failed;
    totals->skipped += other->skipped;
    totals->audited += other->audited;
    totals->far += other->far;
    totals->lengthy += other->lengthy;
    totals->giant += other->giant;
    totals->worst_ulps = MAX(totals->worst_ulps, other->worst_ulps);
    totals->worst_margin = MAX(totals->worst_margin, other->worst_margin);
    add_all(totals->judged, other->judged, CHECK_MAX_TARGETS);
    for (int i = 0; i < SKIP_REASONS && other->skips[i].count > 0; i++) {
        add_reason(totals, other->skips[i].reason, other->skips[i].count);
    }
}

void counts_merge_modes(mode_counts *modes, const mode_counts *other) {
    for (int place = 0; place < DTYPE_COUNT; place++) {
        dtype_counts *row = &modes->dtypes[place];
        const dtype_counts *more = &other->dtypes[place];
        if (more->cases == 0) {
            continue;
        }
        row->cases += more->cases;
        row->elements += more->elements;
        row->worst_ulps = MAX(row->worst_ulps, more->worst_ulps);
        add_all(row->layouts, more->layouts, LAYOUT_COUNT);
        for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
            add_all(row->operand_dtypes[slot], more->operand_dtypes[slot], DTYPE_COUNT + 1);
        }
        for (int i = 0; i < CALL_MAX_ATTRS; i++) {
            add_all(row->attrs[i], more->attrs[i], MODE_VALUES);
        }
    }
}
