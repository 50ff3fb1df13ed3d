/* Cummin: values and indices match bit for bit. Ties take the latest index, and a NaN persists. */
#include "oracles/core/explanation.h"
#include "oracles/core/judge_context.h"
#include "oracles/cummin/scan.h"

#include <inttypes.h>

enum { VALUES, INDICES };

static const char *const rule_names[CUMMIN_RULES] = {"ordinary", "tie", "nan"};

static const char *const reasons[CUMMIN_RULES] = {
    [CUMMIN_ORDINARY] = "is the least so far",
    [CUMMIN_TIE] = "is the last of several equal minima so far, and a tie takes the latest",
    [CUMMIN_NAN] = "is the latest NaN, and a NaN holds to the end of its line",
};

static opfuzz_status validate(const op_call *call, const char **why) {
    const opfuzz_tensor *self = call->inputs[0];
    const opfuzz_tensor *values = call->outputs[VALUES];
    const opfuzz_tensor *indices = call->outputs[INDICES];
    opfuzz_status status = oracle_check_tensors((const opfuzz_tensor *[]){self, values, indices}, 3, why);
    if (status != OPFUZZ_OK) {
        return status;
    }
    int axes = self->rank > 0 ? self->rank : 1;
    if (call->attrs[0].integer < -axes || call->attrs[0].integer >= axes) {
        return oracle_refuse(why, "dim is not an axis of self");
    }
    if (minimum_scan_dtype(self->dtype) == NULL) {
        return oracle_refuse(why, "self may not have an FP4 or FP8 dtype, or an unknown one");
    }
    if (values->dtype != self->dtype) {
        return oracle_refuse(why, "values must have the dtype of self");
    }
    if (indices->dtype != OPFUZZ_INT32 && indices->dtype != OPFUZZ_INT64) {
        return oracle_refuse(why, "indices must be int32 or int64");
    }
    oracle_shape shape = oracle_shape_of(self);
    if (!oracle_has_shape(values, &shape) || !oracle_has_shape(indices, &shape)) {
        return oracle_refuse(why, "values and indices must have the shape of self");
    }
    if (indices->dtype == OPFUZZ_INT32 && minimum_scan_length(call) > (int64_t)1 << 31) {
        return oracle_refuse(why, "int32 indices cannot count along an axis longer than 2^31");
    }
    return OPFUZZ_OK;
}

static int64_t specified(const op_call *call, int output) {
    return oracle_elements(call->outputs[output]);
}

static void compute(oracle_workspace *workspace, const op_call *call) {
    (void)workspace;
    minimum_scan scan;
    traversal values;
    traversal indices;
    minimum_scan_open(&scan, call);
    traversal_open(&values, call->outputs[VALUES]);
    traversal_open(&indices, call->outputs[INDICES]);
    while (minimum_scan_next(&scan)) {
        traversal_write_wide(&values, scan.sweep.start, scan.sweep.count, scan.values);
        traversal_write_wide(&indices, scan.sweep.start, scan.sweep.count, scan.indices);
    }
}

/* Judges one position of both outputs. Where flushing lets the target hold another row, its value must be that
 * row's. */
static void judge_pair(minimum_scan *scan, const judging_rules *rules, int64_t index, const held_minimum *held,
                       const uint64_t got[2], bool admitted[2]) {
    admitted[VALUES] = got[VALUES] == held->bits;
    admitted[INDICES] = got[INDICES] == (uint64_t)held->row;
    if (rules->flush_subnormals) {
        admitted[INDICES] = minimum_scan_may_hold(scan, index, held, (int64_t)got[INDICES]);
        int64_t row = admitted[INDICES] ? (int64_t)got[INDICES] : held->row;
        uint64_t bits = traversal_get(&scan->self, minimum_scan_index(scan, index, row));
        admitted[VALUES] = got[VALUES] == bits || got[VALUES] == minimum_scan_flush(scan->type, bits);
    }
}

static void judge_element(minimum_scan *scan, judge_context *session, int i, const uint64_t got[2]) {
    const held_minimum held = {
        .bits = scan->values[i], .row = (int64_t)scan->indices[i], .last_not_positive = scan->last_not_positive[i]};
    const uint64_t wanted[] = {scan->values[i], scan->indices[i]};
    int64_t index = scan->sweep.start + i;
    bool admitted[2];
    judge_pair(scan, session->rules, index, &held, got, admitted);
    for (int output = VALUES; output <= INDICES; output++) {
        if (!admitted[output]) {
            judge_context_report(session, (mismatch){output, index, scan->rules[i], got[output], wanted[output]});
        }
    }
}

VECTORISED static uint32_t rules_of_scan(const minimum_scan *scan) {
    uint32_t reached = 0;
    for (int i = 0; i < scan->sweep.count; i++) {
        reached |= 1U << scan->rules[i];
    }
    return reached;
}

static void judge(oracle_workspace *workspace, const op_call *call, const judging_rules *rules,
                  mismatch_handler on_mismatch, void *context, judging_tally *tally) {
    judge_context session = judge_context_open(workspace, rules, on_mismatch, context, tally);
    minimum_scan scan;
    traversal outputs[2];
    minimum_scan_open(&scan, call);
    traversal_open(&outputs[VALUES], call->outputs[VALUES]);
    traversal_open(&outputs[INDICES], call->outputs[INDICES]);
    while (!session.stopped && minimum_scan_next(&scan)) {
        int count = scan.sweep.count;
        uint64_t values[PIECE];
        uint64_t indices[PIECE];
        traversal_read_wide(&outputs[VALUES], scan.sweep.start, count, values);
        traversal_read_wide(&outputs[INDICES], scan.sweep.start, count, indices);
        tally->judged += 2 * (int64_t)count;
        tally->rules_reached |= rules_of_scan(&scan);
        size_t size = count * sizeof *values;
        bool all_match = memcmp(values, scan.values, size) == 0 && memcmp(indices, scan.indices, size) == 0;
        for (int i = 0; !all_match && i < count; i++) {
            if (values[i] != scan.values[i] || indices[i] != scan.indices[i]) {
                judge_element(&scan, &session, i, (const uint64_t[]){values[i], indices[i]});
            }
        }
    }
}

/* Lists what flushing admits. `chosen` is the row that the value must come from. */
static void explain_flushing(minimum_scan *scan, int output, int64_t index, const held_minimum *held, int64_t chosen,
                             element_explanation *result) {
    explanation_add_extra(result, "whichever zero or subnormal wins once some are read as zero");
    if (output == VALUES) {
        uint64_t bits = traversal_get(&scan->self, minimum_scan_index(scan, index, chosen));
        result->range_count = 0;
        explanation_add_range(result, bits, bits);
        explanation_add_range(result, minimum_scan_flush(scan->type, bits), minimum_scan_flush(scan->type, bits));
        return;
    }
    for (int64_t row = 0; minimum_scan_index(scan, index, row) <= index; row++) {
        if (minimum_scan_may_hold(scan, index, held, row)) {
            explanation_add_range(result, (uint64_t)row, (uint64_t)row);
        }
    }
}

static void explain(oracle_workspace *workspace, const op_call *call, const judging_rules *rules, int output,
                    int64_t index, element_explanation *result) {
    (void)workspace;
    minimum_scan scan;
    minimum_scan_open(&scan, call);
    held_minimum held = minimum_scan_to(&scan, index);
    const uint64_t wanted[] = {held.bits, (uint64_t)held.row};
    const uint64_t got[] = {oracle_element(call->outputs[VALUES], index),
                            oracle_element(call->outputs[INDICES], index)};
    bool admitted[2];
    judge_pair(&scan, rules, index, &held, got, admitted);
    explanation_of_bits(result, held.rule, call->outputs[output]->dtype, got[output], wanted[output]);
    result->admitted = admitted[output];
    explanation_add_reason(result, "element %" PRId64 " of this line %s", held.row, reasons[held.rule]);
    if (rules->flush_subnormals && (held.bits & scan.type->infinity) == 0 && scan.type->infinity != 0) {
        explain_flushing(&scan, output, index, &held, admitted[INDICES] ? (int64_t)got[INDICES] : held.row, result);
    }

    /* The winner, the target's choice, then the nearest elements before. */
    int64_t first = minimum_scan_index(&scan, index, 0);
    result->source_total = (index - first) / scan.sweep.inner + 1;
    explanation_add_source(result, call, 0, minimum_scan_index(&scan, index, held.row));
    if (got[INDICES] < (uint64_t)result->source_total) {
        explanation_add_source(result, call, 0, minimum_scan_index(&scan, index, (int64_t)got[INDICES]));
    }
    for (int64_t at = index; at >= first && result->source_count < EXPLANATION_MAX_SOURCES / 2;
         at -= scan.sweep.inner) {
        explanation_add_source(result, call, 0, at);
    }
}

static void estimate(oracle_workspace *workspace, const op_call *call, int output, element_estimate *estimates) {
    (void)workspace;
    minimum_scan scan;
    minimum_scan_open(&scan, call);
    while (minimum_scan_next(&scan)) {
        for (int i = 0; i < scan.sweep.count; i++) {
            double value = explanation_value(scan.type->dtype, scan.values[i]);
            estimates[scan.sweep.start + i] =
                (element_estimate){output == VALUES ? value : (double)scan.indices[i], fabs(value)};
        }
    }
}

const oracle cummin_oracle = {rule_names, CUMMIN_RULES, validate, specified, compute, judge, explain, estimate};
