#include "harness/run/fuzz/counts.h"

#include "harness/case/circumstances.h"
#include "harness/search/op_search.h"

enum { MOST_TELLING_ULPS = 9999 };

#define FIELD(name)                                                                                                    \
    { #name, offsetof(op_counts, name) }
const count_field count_fields[] = {FIELD(cases),
                                    FIELD(elements),
                                    FIELD(invalid),
                                    FIELD(failed),
                                    FIELD(skipped),
                                    FIELD(audited),
                                    FIELD(far),
                                    FIELD(giant),
                                    FIELD(open),
                                    {"long", offsetof(op_counts, long_cases)},
                                    {0}};

const int64_t size_class_starts[SIZE_COUNT] = {1, 2, 16, 256, 4096, LONG_CASE_WORK + 1};

const char *layout_class_name(layout_class kind) {
    static const char *const names[LAYOUT_COUNT] = {"contiguous", "strided", "stride-0", "offset",  "far",
                                                    "broadcast",  "scalar",  "empty",    "in-place"};
    return names[kind];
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
    unsigned classes = (unsigned)case_is_in_place(c) << LAYOUT_IN_PLACE;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (!tensor->absent) {
            bool paired = op_search_of(c->op)->broadcasts && op_search_is_data(c->op, slot);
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

static int attr_place(attr_value value) {
    return (int)MIN((uint64_t)value.integer - (uint64_t)MODE_LEAST_VALUE, MODE_VALUES - 1);
}

static int dtype_place(const operand *tensor) {
    return tensor->absent ? MODE_ABSENT : (int)(dtype_describe(tensor->dtype) - dtype_table);
}

static void add_modes(dtype_counts *row, const op_case *c, const verdict *result, unsigned layouts) {
    row->cases++;
    row->elements += result->tally.judged;
    row->worst_ulps = MAX(row->worst_ulps, result->tally.worst_ulps);
    for (int kind = 0; kind < LAYOUT_COUNT; kind++) {
        row->layouts[kind] += layouts >> kind & 1;
    }
    for (int slot = 1; slot < c->op->operand_count; slot++) {
        row->operand_dtypes[slot][dtype_place(&c->operands[slot])]++;
    }
    for (int i = 0; i < c->op->attr_count; i++) {
        row->attrs[i][attr_place(c->attrs[i])]++;
    }
}

static void join_classes(case_classes *classes, const case_classes *more) {
    classes->sizes |= more->sizes;
    classes->layouts |= more->layouts;
    for (int slot = 0; slot < CASE_MAX_OPERANDS; slot++) {
        classes->operand_dtypes[slot] |= more->operand_dtypes[slot];
    }
    for (int i = 0; i < CALL_MAX_ATTRS; i++) {
        classes->attrs[i] |= more->attrs[i];
    }
}

/* A call with no work checks that the target takes an empty tensor, and nothing else about it. */
static void add_classes(dtype_counts *row, const op_case *c, const verdict *result, unsigned layouts) {
    bool empty = (layouts >> LAYOUT_EMPTY & 1) != 0;
    case_classes classes = {.layouts = empty ? 1U << LAYOUT_EMPTY : layouts};
    int64_t work = case_work(c);
    for (int size = 0; !empty && size < SIZE_COUNT && work >= size_class_starts[size]; size++) {
        classes.sizes = 1U << size;
    }
    for (int slot = 1; !empty && slot < c->op->operand_count; slot++) {
        classes.operand_dtypes[slot] = 1U << dtype_place(&c->operands[slot]);
    }
    for (int i = 0; !empty && i < c->op->attr_count; i++) {
        int place = attr_place(c->attrs[i]);
        classes.attrs[i] = place < MODE_VALUES - 1 ? UINT64_C(1) << place : 0;
    }
    bool specifies_nothing = result->outcome == OUTCOME_PASS && result->tally.judged + result->tally.open == 0;
    if (specifies_nothing && !empty) {
        return;
    }
    join_classes(&row->sent, &classes);
    for (int i = 0; i < CHECK_MAX_TARGETS; i++) {
        if (result->judged[i] > 0 || (empty && result->outcomes[i] != OUTCOME_SKIP)) {
            join_classes(&row->checked[i], &classes);
        }
    }
}

static void add_all(int64_t *sums, const int64_t *more, int count) {
    for (int i = 0; i < count; i++) {
        sums[i] += more[i];
    }
}

void counts_add_case(op_counts *totals, mode_counts *modes, const op_case *c, const verdict *result) {
    unsigned layouts = result->valid ? case_layout_classes(c) : 0;
    dtype_counts *row = result->valid && !c->operands[0].absent ? &modes->dtypes[dtype_place(&c->operands[0])] : NULL;
    if (row != NULL) {
        add_classes(row, c, result, layouts);
    }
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
    totals->open += result->tally.open;
    add_all(totals->widths, result->tally.widths, WIDTH_CLASSES);
    add_all(totals->judged, result->judged, CHECK_MAX_TARGETS);
    for (int rule = 0; rule < c->op->oracle->rule_count; rule++) {
        totals->worst_margin = MAX(totals->worst_margin, (double)result->tally.worst_margin[rule]);
    }
    totals->far += layouts >> LAYOUT_FAR & 1;
    totals->long_cases += case_work(c) > LONG_CASE_WORK;
    if (row != NULL) {
        add_modes(row, c, result, layouts);
    }
}

void counts_merge(op_counts *totals, const op_counts *other) {
    for (const count_field *field = count_fields; field->name != NULL; field++) {
        G_STRUCT_MEMBER(int64_t, totals, field->offset) += G_STRUCT_MEMBER(int64_t, other, field->offset);
    }
    add_all(totals->widths, other->widths, WIDTH_CLASSES);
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
        if (more->cases == 0 && more->sent.layouts == 0) {
            continue;
        }
        join_classes(&row->sent, &more->sent);
        for (int i = 0; i < CHECK_MAX_TARGETS; i++) {
            join_classes(&row->checked[i], &more->checked[i]);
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

bool ulps_come_from_wide_set(double worst_ulps, int64_t failed_cases) {
    return worst_ulps > MOST_TELLING_ULPS && failed_cases == 0;
}

scalar_text format_worst_ulps(double worst_ulps, int64_t failed_cases) {
    scalar_text shown = {"wide set"};
    if (!ulps_come_from_wide_set(worst_ulps, failed_cases)) {
        g_snprintf(shown.text, sizeof shown.text, "%s%.*g", worst_ulps > MOST_TELLING_ULPS ? "over " : "",
                   worst_ulps < 999.5 ? 3 : 4, MIN(worst_ulps, MOST_TELLING_ULPS));
    }
    return shown;
}
