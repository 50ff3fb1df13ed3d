#include "harness/judge/causes/finder.h"

#include "harness/case/limits.h"

cause_finder *finder_create(const check_settings *settings, call_status *current) {
    cause_finder *self = g_new0(cause_finder, 1);
    self->rules = &settings->rules;
    self->query = oracle_query_create();
    self->settings = settings;
    self->current = current;
    self->running = trial_create(settings, current);
    self->answers = g_hash_table_new(NULL, NULL);
    self->plan.mismatches = g_array_new(FALSE, FALSE, sizeof(mismatch));
    return self;
}

void finder_destroy(cause_finder *self) {
    trial_destroy(self->running);
    oracle_query_destroy(self->query);
    case_release(&self->probe);
    g_hash_table_unref(self->answers);
    g_array_unref(self->plan.mismatches);
    g_free(self);
}

void finder_begin(cause_finder *self, const op_case *c, const trial_plan *plan) {
    self->c = c;
    self->confirmed = 0;
    self->plan.target = plan->target;
    self->plan.target_index = plan->target_index;
    self->plan.variant = plan->variant;
    self->plan.no_experiments = plan->no_experiments;
    self->current->experimenting = true;
}

bool finder_end(cause_finder *self, GError **error) {
    self->current->experimenting = false;
    if (self->error == NULL) {
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&self->error));
    return false;
}

bool finder_has_recording(const cause_finder *self) {
    return self->plan.target->memory == ARENA_RECORDED;
}

bool finder_cannot_probe(const cause_finder *self) {
    return self->plan.no_experiments || finder_has_recording(self);
}

outcome finder_run(cause_finder *self, const op_case *c, op_case *record) {
    g_array_set_size(self->plan.mismatches, 0);
    verdict_clear(&self->result);
    if (self->error != NULL || self->plan.no_experiments || !case_check_size(c, self->settings->memory_limit, NULL) ||
        case_broken_rule(c) != NULL) {
        return OUTCOME_SKIP;
    }
    self->plan.record = record;
    if (record != NULL) {
        case_copy(record, c);
    }
    bool ran = trial_run(self->running, c, &self->plan, &self->result, &self->error);
    return ran && self->result.tally.judged > 0 ? self->result.outcome : OUTCOME_SKIP;
}

outcome finder_run_past_confirmed(cause_finder *self, const op_case *c) {
    if (finder_run(self, c, NULL) == OUTCOME_SKIP) {
        return OUTCOME_SKIP;
    }
    for (mistake_set rest = self->confirmed; rest != 0; rest &= rest - 1) {
        take_explained(self, c, rest & -rest, self->plan.mismatches, NULL);
    }
    if ((self->confirmed & (self->confirmed - 1)) != 0) {
        take_explained(self, c, self->confirmed, self->plan.mismatches, NULL);
    }
    return self->plan.mismatches->len > 0 ? OUTCOME_FAIL : OUTCOME_PASS;
}

bool finder_finds_wrong(cause_finder *self, const op_case *c) {
    g_autoptr(GArray) wrong =
        oracle_query_list_wrong(self->query, self->rules, c, c->op->input_count, 1, &(int64_t){0});
    return wrong->len > 0;
}

bool finder_errs_alike(cause_finder *self, const op_case *a, const op_case *b) {
    return oracle_query_errs_alike(self->query, self->rules, a, b);
}
