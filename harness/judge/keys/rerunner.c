#include "harness/judge/keys/rerunner.h"

#include "harness/case/limits.h"

rerunner *rerunner_create(const check_settings *settings, flight_record *flight) {
    rerunner *self = g_new0(rerunner, 1);
    self->settings = settings;
    self->flight = flight;
    self->answers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    self->plan.mismatches = g_array_new(FALSE, FALSE, sizeof(mismatch));
    return self;
}

void rerunner_destroy(rerunner *self) {
    if (self->running != NULL) {
        trial_destroy(self->running);
        oracle_query_destroy(self->query);
    }
    g_hash_table_unref(self->answers);
    g_array_unref(self->plan.mismatches);
    g_free(self);
}

void rerunner_begin(rerunner *self, const trial_plan *plan) {
    if (self->running == NULL) {
        self->running = trial_create(self->settings, self->flight);
        self->query = oracle_query_create();
    }
    self->plan.target = plan->target;
    self->plan.target_index = plan->target_index;
    self->plan.variant = plan->variant;
    self->plan.no_experiments = plan->no_experiments;
    self->flight->experimenting = true;
}

bool rerunner_end(rerunner *self, GError **error) {
    self->flight->experimenting = false;
    if (self->error == NULL) {
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&self->error));
    return false;
}

bool rerunner_is_recorded(const rerunner *self) {
    return self->plan.target->memory == ARENA_RECORDED;
}

bool rerunner_is_closed(const rerunner *self) {
    return self->plan.no_experiments || rerunner_is_recorded(self);
}

outcome rerunner_run(rerunner *self, const op_case *c, op_case *record) {
    g_array_set_size(self->plan.mismatches, 0);
    verdict_clear(&self->result);
    if (self->error != NULL || self->plan.no_experiments || !case_check_size(c, self->settings->memory_limit, NULL) ||
        oracle_query_broken_rule(self->query, c)[0] != '\0') {
        return OUTCOME_SKIP;
    }
    self->plan.record = record;
    if (record != NULL) {
        case_copy(record, c);
    }
    bool ran = trial_run(self->running, c, &self->plan, &self->result, &self->error);
    return ran && self->result.tally.judged > 0 ? self->result.outcome : OUTCOME_SKIP;
}

bool case_has_far_offsets(const op_case *c) {
    for (int slot = 0; slot < c->op->operand_count; slot++) {
        const operand *tensor = &c->operands[slot];
        if (!tensor->absent && operand_is_sparse(tensor) &&
            dtype_bytes(tensor->dtype, operand_span(tensor)) > INT32_MAX) {
            return true;
        }
    }
    return false;
}
