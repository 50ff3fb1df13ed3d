#include "harness/judge/keys/needs.h"

#include "harness/judge/cut.h"

enum { FEW_ELEMENTS = 6, LARGEST_RERUN = 1 << 26 };

const char needs_size[] = "needs-size";
static const char needs_far_offsets[] = "needs-far-offsets";
static const char needs_strides[] = "needs-strides";

/* A case under some mistakes, and without them if that matters. */
typedef struct {
    op_case mistaken;
    op_case sound;
} recomputation;

static void recompute(recomputation *self, const op_case *c, const judging_rules *rules, model_choice choice) {
    model_run(&self->mistaken, c, choice, 0);
    /* Only at this level can a sound form be wrong by itself. */
    if (rules->level == ACCURACY_EXACT) {
        model_run(&self->sound, c, (model_choice){0, choice.form}, 0);
    }
}

static bool gives(const op_case *modelled, int slot, int64_t index, uint64_t got) {
    return modelled->op != NULL && results_match(modelled, slot, recorded_element(modelled, slot, index), got);
}

static void take_modelled(const op_case *c, const judging_rules *rules, model_choice choice, GArray *from, GArray *to) {
    const mismatch *last = &g_array_index(from, mismatch, from->len - 1);
    bool by_cell = case_cells_are_cheaper(c, c->op->input_count + last->output, last->index, from->len);
    g_auto(op_case) cell = {0};
    recomputation results = {0};
    if (!by_cell) {
        recompute(&results, c, rules, choice);
    }
    guint kept = 0;
    for (guint i = 0; i < from->len; i++) {
        mismatch wrong = g_array_index(from, mismatch, i);
        int slot = c->op->input_count + wrong.output;
        int64_t index = wrong.index;
        if (by_cell) {
            index = case_isolate(&cell, c, slot, wrong.index);
            recompute(&results, &cell, rules, choice);
        }
        if (!gives(&results.mistaken, slot, index, wrong.got) || gives(&results.sound, slot, index, wrong.got)) {
            g_array_index(from, mismatch, kept++) = wrong;
        } else if (to != NULL) {
            g_array_append_val(to, wrong);
        }
    }
    g_array_set_size(from, kept);
    case_release(&results.mistaken);
    case_release(&results.sound);
}

void take_explained(const op_case *c, const judging_rules *rules, mistake_set mistakes, GArray *from, GArray *to) {
    for (int form = 0; form < form_count_of(c->op) && from->len > 0; form++) {
        take_modelled(c, rules, (model_choice){mistakes, form}, from, to);
    }
}

outcome run_past_confirmed_mistakes(rerunner *rerun, const op_case *c, mistake_set confirmed) {
    if (rerunner_run(rerun, c, NULL) == OUTCOME_SKIP) {
        return OUTCOME_SKIP;
    }
    for (mistake_set rest = confirmed; rest != 0; rest &= rest - 1) {
        take_explained(c, &rerun->settings->rules, rest & -rest, rerun->plan.mismatches, NULL);
    }
    if ((confirmed & (confirmed - 1)) != 0) {
        take_explained(c, &rerun->settings->rules, confirmed, rerun->plan.mismatches, NULL);
    }
    return rerun->plan.mismatches->len > 0 ? OUTCOME_FAIL : OUTCOME_PASS;
}

static bool keep_if_failing(rerunner *rerun, op_case *cell, int axis, axis_pick pick, mistake_set confirmed) {
    g_auto(op_case) part = {0};
    window kept = {0};
    kept.axes[axis] = pick;
    case_cut(&part, cell, &kept);
    bool fails = run_past_confirmed_mistakes(rerun, &part, confirmed) == OUTCOME_FAIL;
    if (fails) {
        case_copy(cell, &part);
    }
    return fails;
}

/* Keeps two quarters, which holds any cause of two elements. Later ones come first, as the failing element is last. */
static bool halve(rerunner *rerun, op_case *cell, int axis, mistake_set confirmed) {
    int64_t extent = case_frame(cell).shape[axis];
    if (extent <= 2) {
        return extent == 2 && (keep_if_failing(rerun, cell, axis, pick_range(1, 1), confirmed) ||
                               keep_if_failing(rerun, cell, axis, pick_range(0, 1), confirmed));
    }
    int64_t piece = extent <= 4 ? 1 : INT64_C(1) << (g_bit_storage((gulong)extent - 1) - 2);
    for (int64_t second = (extent - 1) / piece * piece; second > 0; second -= piece) {
        for (int64_t first = second - piece; first >= 0; first -= piece) {
            axis_pick pick = {2, {{first, piece}, {second, MIN(piece, extent - second)}}};
            if (keep_if_failing(rerun, cell, axis, pick, confirmed)) {
                return true;
            }
        }
    }
    return false;
}

bool narrow_cell(rerunner *rerun, op_case *cell, mistake_set confirmed) {
    operand frame = case_frame(cell);
    int64_t longest = 0;
    for (int axis = 0; axis < frame.rank; axis++) {
        while (halve(rerun, cell, axis, confirmed)) {
        }
        int64_t extent = case_frame(cell).shape[axis];
        longest = MAX(longest, extent);
    }
    return longest <= FEW_ELEMENTS;
}

/* Brings far elements near, in the same order and still with gaps. */
static void draw_together(operand *tensor) {
    bool placed[CASE_MAX_RANK] = {false};
    int64_t stride = 1;
    for (int round = 0; round < tensor->rank; round++) {
        int finest = -1;
        for (int axis = 0; axis < tensor->rank; axis++) {
            finest = !placed[axis] && (finest < 0 || tensor->strides[axis] < tensor->strides[finest]) ? axis : finest;
        }
        placed[finest] = true;
        if (tensor->strides[finest] > 0 && tensor->shape[finest] > 1) {
            tensor->strides[finest] = MIN(tensor->strides[finest], stride + 1);
            stride = MAX(stride, tensor->strides[finest] * tensor->shape[finest]);
        }
    }
}

static bool drop_far_offsets(op_case *c) {
    bool far = case_has_far_offsets(c);
    for (int slot = 0; far && slot < c->op->operand_count; slot++) {
        draw_together(&c->operands[slot]);
    }
    return far;
}

static bool drop_strides(op_case *c) {
    bool odd = false;
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        odd = odd || (!tensor->absent && (!operand_is_dense(tensor) || tensor->offset != 0));
    }
    case_pack(c);
    return odd;
}

static bool drop_broadcast(op_case *c) {
    operand frame = case_frame(c);
    bool broadcast = false;
    for (int slot = 0; op_triage_of(c->op)->frame == NULL && slot < c->op->input_count; slot++) {
        if (!c->operands[slot].absent && operand_count(&c->operands[slot]) < operand_count(&frame)) {
            bool summed = false; /* an output of its shape would no longer be valid */
            for (int output = c->op->input_count; output < c->op->operand_count; output++) {
                summed = summed || operand_same_shape(&c->operands[output], &c->operands[slot]);
            }
            if (!summed) {
                operand_broadcast(&c->operands[slot], &frame);
                broadcast = true;
            }
        }
    }
    return broadcast;
}

static bool drop_optional_inputs(op_case *c) {
    bool present = false;
    for (int slot = 0; slot < c->op->input_count; slot++) {
        present = present || (c->op->operands[slot].optional && !c->operands[slot].absent);
        c->operands[slot].absent = c->operands[slot].absent || c->op->operands[slot].optional;
    }
    if (present) {
        case_infer_outputs(c);
    }
    return present;
}

static bool has_unwritten(const verdict *result) {
    for (int i = 0; i < result->finding_count; i++) {
        if (result->findings[i].kind == KIND_UNWRITTEN) {
            return true;
        }
    }
    return false;
}

static bool writes_all(rerunner *rerun, const op_case *c) {
    return rerunner_run(rerun, c, NULL) != OUTCOME_SKIP && !has_unwritten(&rerun->result);
}

const char *unwritten_need(rerunner *rerun, const op_case *c) {
    bool strided = false;
    for (int output = c->op->input_count; output < c->op->operand_count; output++) {
        strided = strided || !operand_is_dense(&c->operands[output]);
    }
    if (!strided || case_work(c) > LARGEST_RERUN) {
        return NULL;
    }
    g_auto(op_case) plainer = {0};
    case_copy(&plainer, c);
    case_drop_recordings(&plainer);
    if (drop_far_offsets(&plainer) && writes_all(rerun, &plainer)) {
        return needs_far_offsets;
    }
    for (int output = c->op->input_count; output < c->op->operand_count; output++) {
        operand_pack(&plainer.operands[output]);
    }
    return writes_all(rerun, &plainer) ? needs_strides : NULL;
}

const char *position_need(rerunner *rerun, const op_case *c, mistake_set confirmed) {
    static const struct {
        bool (*drop)(op_case *c);
        const char *word;
    } features[] = {
        {drop_far_offsets, needs_far_offsets},
        {drop_strides, needs_strides},
        {drop_broadcast, "needs-broadcast"},
        {drop_optional_inputs, "needs-groups"},
    };
    g_auto(op_case) plainer = {0};
    case_copy(&plainer, c);
    case_drop_recordings(&plainer);
    for (size_t i = 0; i < G_N_ELEMENTS(features) && case_work(c) <= LARGEST_RERUN; i++) {
        if (features[i].drop(&plainer) && run_past_confirmed_mistakes(rerun, &plainer, confirmed) == OUTCOME_PASS &&
            !has_unwritten(&rerun->result)) {
            return features[i].word;
        }
    }
    return needs_size;
}
