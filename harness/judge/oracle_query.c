#include "harness/judge/oracle_query.h"

#include "harness/case/memory/arena.h"
#include "harness/case/memory/view.h"
#include "harness/case/scalar.h"
#include "harness/judge/causes/model.h"
#include "harness/judge/conventions.h"
#include "harness/judge/op_triage.h"

struct oracle_query {
    arena *memory;
    oracle_workspace *workspace;
};

oracle_query *oracle_query_create(void) {
    oracle_query *self = g_new0(oracle_query, 1);
    self->memory = arena_create();
    self->workspace = oracle_workspace_create();
    return self;
}

void oracle_query_destroy(oracle_query *self) {
    arena_destroy(self->memory);
    oracle_workspace_destroy(self->workspace);
    g_free(self);
}

static bool is_copied_nan(const op_case *c, int slot) {
    return op_triage_of(c->op)->moves_nans && operand_count(&c->operands[slot]) == case_work(c);
}

bool results_match(const op_case *c, int slot, uint64_t a, uint64_t b) {
    opfuzz_dtype dtype = c->operands[slot].dtype;
    /* FP8 codes are compared as codes. */
    return a == b ||
           (dtype_size(dtype) > 1 && scalar_is_nan(dtype, a) && scalar_is_nan(dtype, b) && !is_copied_nan(c, slot));
}

typedef struct {
    const op_case *other;
    bool alike;
} comparison;

static bool compare_mismatch(void *context, const mismatch *found) {
    comparison *state = context;
    int slot = state->other->op->input_count + found->output;
    uint64_t other = recorded_element(state->other, slot, found->index);
    state->alike = state->alike && results_match(state->other, slot, other, found->got);
    return state->alike;
}

bool oracle_query_errors_recur(oracle_query *self, const judging_rules *rules, const op_case *c, const op_case *other) {
    comparison state = {other, arena_place(self->memory, c, ARENA_RECORDED, NULL)};
    judging_tally tally;
    if (state.alike) {
        conventions_judge(self->workspace, c, arena_call(self->memory), rules, compare_mismatch, &state, &tally);
    }
    return state.alike;
}

typedef struct {
    GArray *wrong;
    guint most;
} listing;

static bool list_mismatch(void *context, const mismatch *found) {
    listing *list = context;
    g_array_append_val(list->wrong, *found);
    return list->wrong->len < list->most;
}

GArray *oracle_query_list_wrong(oracle_query *self, const judging_rules *rules, const op_case *c, int slot, guint most,
                                int64_t *specified) {
    listing list = {g_array_new(FALSE, FALSE, sizeof(mismatch)), most};
    judging_tally tally;
    if (arena_place(self->memory, c, ARENA_RECORDED, NULL)) {
        *specified = c->op->oracle->specified(arena_call(self->memory), slot - c->op->input_count);
        conventions_judge(self->workspace, c, arena_call(self->memory), rules, list_mismatch, &list, &tally);
    }
    return list.wrong;
}

bool oracle_query_admits(oracle_query *self, const judging_rules *rules, const op_case *c, int slot, int64_t index,
                         uint64_t bits) {
    element_explanation explanation = {0};
    if (arena_place(self->memory, c, ARENA_BANDED, NULL)) {
        c->op->oracle->compute(self->workspace, arena_call(self->memory));
        view_store(arena_view(self->memory, slot), index, bits);
        c->op->oracle->explain(self->workspace, arena_call(self->memory), rules, slot - c->op->input_count, index,
                               &explanation);
    }
    return explanation.admitted;
}

static bool recordings_match(const op_case *a, const op_case *b) {
    for (int slot = a->op->input_count; slot < a->op->operand_count; slot++) {
        int64_t count = op_output_enabled(a, slot) ? operand_count(&a->operands[slot]) : 0;
        for (int64_t i = 0; i < count; i++) {
            if (!results_match(a, slot, recorded_element(a, slot, i), recorded_element(b, slot, i))) {
                return false;
            }
        }
    }
    return true;
}

bool oracle_query_errs_alike(oracle_query *self, const judging_rules *rules, const op_case *a, const op_case *b) {
    return recordings_match(a, b) ||
           (oracle_query_errors_recur(self, rules, a, b) && oracle_query_errors_recur(self, rules, b, a));
}
