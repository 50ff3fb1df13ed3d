#include "harness/run/sweep/piece.h"

#include "harness/case/memory/arena.h"
#include "harness/case/scalar.h"

/* Finding one input among 2^17 takes 18 failed calls. A piece that needs more than a few such searches fails widely. */
enum { UNANSWERED_A_PIECE = 64 };

/* Elements whose estimated errors lie this near the worst are all measured, up to a limit. */
#define ESTIMATE_DOUBT 1e-4
enum { MOST_MEASURED = 256 };

/* One call of the first variant, which is repeated only if a result looks like the prefill. */
static const check_request one_call = {.sampled = true, .choice = 1};

static void add_count(json_t *piece, const char *name, int64_t count) {
    if (count > 0) {
        json_object_set_new(piece, name, json_integer(json_member_integer(piece, name) + count));
    }
}

/* `count` of the box's inputs fail; 0 where the finding is not about single inputs. */
static void add_failure(json_t *piece, const sweep_space *space, const finding *found, input_box box, int64_t count) {
    json_t *low = json_array();
    json_t *high = json_array();
    for (int input = 0; input < space->input_count; input++) {
        json_array_append_new(low, json_integer(box.low[input]));
        json_array_append_new(high, json_integer(box.high[input]));
    }
    if (json_object_get(piece, "failures") == NULL) {
        json_object_set_new(piece, "failures", json_array());
    }
    json_array_append_new(json_object_get(piece, "failures"), json_pack("{ss sI so so}", "key", found->key, "count",
                                                                        (json_int_t)count, "low", low, "high", high));
}

static void add_finding(json_t *piece, const sweep_space *space, const input_box *box, const finding *found) {
    if (found->kind != KIND_WRONG_VALUE || found->sample_count == 0) {
        add_failure(piece, space, found, *box,
                    found->kind == KIND_UNWRITTEN ? found->count : box_size(space, box) == 1);
        return;
    }
    int64_t first = INT64_MAX;
    int64_t last = 0;
    for (int i = 0; i < found->sample_count; i++) {
        int64_t index = found->samples[i].index;
        first = MIN(first, index);
        last = MAX(last, index);
        if (found->count == found->sample_count) {
            add_failure(piece, space, found, box_part(space, box, index, index), 1);
        }
    }
    if (found->count > found->sample_count) {
        add_failure(piece, space, found, box_part(space, box, first, last), found->count);
    }
}

static void split(const sweep_space *space, const input_box *box, input_box halves[2]) {
    int input = 0;
    while (input < space->input_count - 1 && box->low[input] == box->high[input]) {
        input++;
    }
    halves[0] = halves[1] = *box;
    halves[0].high[input] = box->low[input] + (box->high[input] - box->low[input]) / 2;
    halves[1].low[input] = halves[0].high[input] + 1;
}

static void leave_unchecked(json_t *piece, int64_t count, const char *reason) {
    add_count(piece, "unchecked", count);
    json_object_set_new(piece, "reason", json_text(reason));
}

/* A call that gives no values, as when it crashes, is split until the inputs that do so stand alone. */
static bool check_box(piece_checker *self, const input_box *box, json_t *piece, int *splits_left, GError **error) {
    const verdict *result = &self->result;
    box_fill(self->space, box, &self->c);
    if (!session_check(self->checking, &self->c, &one_call, &self->result, NULL, error)) {
        return false;
    }
    for (int i = 0; i < result->finding_count; i++) {
        if (!self->on_finding(self->context, self->checking, &self->c, result, &result->findings[i], error)) {
            return false;
        }
    }
    int64_t size = box_size(self->space, box);
    bool unjudged = result->outcome == OUTCOME_FAIL && (result->tally.judged + result->tally.open == 0);
    *self->unanswered += unjudged;
    if (unjudged && size > 1 && (*splits_left)-- > 0) {
        g_autofree finding *whole = g_memdup2(&result->findings[0], sizeof *whole);
        size_t failures = json_array_size(json_object_get(piece, "failures"));
        input_box halves[2];
        split(self->space, box, halves);
        bool checked = check_box(self, &halves[0], piece, splits_left, error) &&
                       check_box(self, &halves[1], piece, splits_left, error);
        if (json_array_size(json_object_get(piece, "failures")) == failures) {
            add_failure(piece, self->space, whole, *box, 0);
        }
        return checked;
    }
    for (int i = 0; i < result->finding_count; i++) {
        add_finding(piece, self->space, box, &result->findings[i]);
    }
    if (result->outcome == OUTCOME_SKIP || !result->valid) {
        leave_unchecked(piece, size, result->reason);
    } else if (unjudged && size > 1) {
        leave_unchecked(piece, size, "the calls that held them failed before they could be judged");
    } else if (result->tally.judged + result->tally.open < case_output_count(&self->c) && !unjudged) {
        leave_unchecked(piece, size, "too many of the values beside them were wrong");
    }
    add_count(piece, "elements", result->tally.judged);
    add_count(piece, "open", result->tally.open);
    add_count(piece, "misrounded", result->tally.misrounded);
    if (result->tally.worst_ulps > json_member_number(piece, "ulps")) {
        json_object_set_new(piece, "ulps", json_real(MIN(result->tally.worst_ulps, G_MAXDOUBLE)));
    }
    return true;
}

json_t *piece_check(piece_checker *self, int64_t number, GError **error) {
    g_autoptr(json_t) piece = json_pack("{sI}", "piece", (json_int_t)number);
    input_box box = space_piece(self->space, number);
    int splits_left = UNANSWERED_A_PIECE;
    return check_box(self, &box, piece, &splits_left, error) ? g_steal_pointer(&piece) : NULL;
}

static json_t *describe_element(const op_case *c, int slot, int64_t index, const element_explanation *found) {
    json_t *inputs = json_object();
    for (int input = 0; input < c->op->input_count; input++) {
        const operand *tensor = &c->operands[input];
        uint64_t bits = fill_element(&tensor->elements, tensor->dtype, index);
        json_object_set_new(inputs, c->op->operands[input].name,
                            json_string(scalar_format_with_bits(tensor->dtype, bits).text));
    }
    return json_pack("{sf so ss ss ss sb}", "ulps", fabs(found->ulps), "inputs", inputs, "output",
                     c->op->operands[slot].name, "got",
                     scalar_format_with_bits(c->operands[slot].dtype, found->got).text, "exact", found->exact,
                     "admitted", found->admitted);
}

static void measure_output(const op_case *c, const op_call *call, const judging_rules *rules, int slot, json_t *piece) {
    const operand *tensor = &c->operands[slot];
    const dtype_info *info = dtype_describe(tensor->dtype);
    int output = slot - c->op->input_count;
    int64_t count = operand_count(tensor);
    oracle_workspace *workspace = oracle_workspace_create();
    g_autofree element_estimate *estimates = g_new(element_estimate, count);
    g_autofree element_explanation *found = g_new(element_explanation, 1);
    c->op->oracle->estimate(workspace, call, output, estimates);
    double least = json_member_number(piece, "ulps") * (1 - ESTIMATE_DOUBT);
    for (int64_t index = 0, measured = 0; index < count && measured < MOST_MEASURED; index++) {
        double exact = estimates[index].exact;
        double got = scalar_to_double(tensor->dtype, fill_element(&tensor->elements, tensor->dtype, index));
        int exponent = exact != 0 && isfinite(exact) ? MAX(exponent_of(exact), 1 - info->bias) : 1 - info->bias;
        double ulps = times_power_of_two(fabs(got - exact), info->mantissa_bits - exponent);
        if (!isfinite(ulps) || ulps < least) {
            continue;
        }
        measured++;
        c->op->oracle->explain(workspace, call, rules, output, index, found);
        if (isfinite(found->ulps) && fabs(found->ulps) > json_member_number(json_object_get(piece, "worst"), "ulps")) {
            json_object_set_new(piece, "worst", describe_element(c, slot, index, found));
        }
    }
    oracle_workspace_destroy(workspace);
}

static bool measure_box(piece_checker *self, const input_box *box, json_t *piece, int *splits_left, GError **error) {
    g_auto(op_case) record = {0};
    g_autoptr(arena) memory = arena_create();
    box_fill(self->space, box, &self->c);
    if (!session_check(self->checking, &self->c, &one_call, &self->result, &record, error)) {
        return false;
    }
    if (!case_has_recordings(&record)) {
        input_box halves[2];
        split(self->space, box, halves);
        return box_size(self->space, box) == 1 || (*splits_left)-- <= 0 ||
               (measure_box(self, &halves[0], piece, splits_left, error) &&
                measure_box(self, &halves[1], piece, splits_left, error));
    }
    if (!arena_place(memory, &record, ARENA_RECORDED, error)) {
        return false;
    }
    for (int slot = record.op->input_count; slot < record.op->operand_count; slot++) {
        if (dtype_is_float(record.operands[slot].dtype)) {
            measure_output(&record, arena_call(memory), &session_settings(self->checking)->rules, slot, piece);
        }
    }
    return true;
}

bool piece_confirm_worst(piece_checker *self, json_t *piece, GError **error) {
    input_box box = space_piece(self->space, json_member_integer(piece, "piece"));
    int splits_left = UNANSWERED_A_PIECE;
    return measure_box(self, &box, piece, &splits_left, error);
}
