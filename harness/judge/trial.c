#include "harness/judge/trial.h"

#include "harness/case/circumstances.h"
#include "harness/case/memory/view.h"
#include "harness/judge/concurrent_calls.h"
#include "harness/judge/conduct.h"
#include "harness/judge/values.h"

/* Past so many mismatches a case has failed beyond doubt. A thorough check goes further, since a second fault may lie
 * behind them. */
enum { MOST_MISMATCHES = 1 << 17, MOST_MISMATCHES_THOROUGH = 1 << 22 };

struct trial {
    const check_settings *settings;
    call_status *current;
    arena *memory;
    concurrent_calls *others;
    oracle_workspace *workspace;

    /* The run in progress. */
    const op_case *c;
    const trial_plan *plan;
    verdict *result;
    opfuzz_status wanted;
    const char *broken_rule;
    bool later_value; /* the call is invalid only for a target that --attr has not asked to take it */
    target_reply reply;
    int output_count;
    bool taken; /* by an earlier call of this run */
    int64_t specified[CALL_MAX_OUTPUTS];
    element_marks unwritten[CALL_MAX_OUTPUTS];
    verdict unjudged; /* of trial_call */
};

/* What came of one call. Anything but CALL_SUCCEEDED is already in the verdict, or in the error. */
typedef enum { CALL_SUCCEEDED, CALL_SETTLED, CALL_IMPOSSIBLE } call_result;

trial *trial_create(const check_settings *settings, call_status *current) {
    trial *self = g_new0(trial, 1);
    self->settings = settings;
    self->current = current;
    self->memory = arena_create();
    self->others = concurrent_calls_create();
    self->workspace = oracle_workspace_create();
    return self;
}

void trial_destroy(trial *self) {
    oracle_workspace_destroy(self->workspace);
    arena_destroy(self->memory);
    concurrent_calls_destroy(self->others);
    g_free(self);
}

/* A second call repeats the first one's misdeeds. */
static void report(trial *self, finding *found) {
    for (int i = 0; i < self->result->finding_count; i++) {
        if (self->result->findings[i].kind == found->kind && self->result->findings[i].slot == found->slot) {
            return;
        }
    }
    found->target = self->plan->target_index;
    verdict_add(self->result, found);
}

static void report_stray_writes(trial *self, int (*inspect)(arena *, stray_write *)) {
    stray_write stray_writes[ARENA_MAX_STRAY_WRITES];
    int count = inspect(self->memory, stray_writes);
    for (int i = 0; i < count; i++) {
        finding found;
        describe_stray_write(&found, self->c, &stray_writes[i]);
        report(self, &found);
    }
}

static void settle(trial *self, outcome reached, const char *reason) {
    verdict *result = self->result;
    result->outcome = MAX(result->outcome, reached);
    result->outcomes[self->plan->target_index] = result->outcome;
    g_strlcpy(result->reason, reason, sizeof result->reason);
}

static const char *variant_name(const trial_plan *plan) {
    return plan->target->variant_count > 0 ? plan->target->variant_name(plan->variant) : "";
}

static bool ask_target(trial *self, target_function *ask, GError **error) {
    target *tested = self->plan->target;
    call_status *current = self->current;
    target_request request = {
        .source = self->c,
        .extents = arena_extents(self->memory),
        .valid = self->wanted == OPFUZZ_OK,
        .variant = self->plan->variant,
        .time_limit = settings_call_limit(self->settings, self->c) + (ask != tested->call ? LEAK_SEARCH_SECONDS : 0),
    };
    self->reply.kind = REPLY_RETURNED;
    self->reply.status = OPFUZZ_OK;
    self->reply.message[0] = '\0';
    self->reply.may_leak = false;
    self->reply.has_fault = false;
    current->target = self->plan->target_index;
    current->valid = request.valid;
    g_strlcpy(current->variant, variant_name(self->plan), sizeof current->variant);
    memcpy(current->extents, request.extents, sizeof current->extents);
    current->timer.time_limit = request.time_limit;
    current->timer.calls++;
    request.call = arena_lend(self->memory);
    current->timer.deadline =
        tested->own_watchdog ? INT64_MAX : g_get_monotonic_time() + (int64_t)(request.time_limit * G_USEC_PER_SEC);
    const GPtrArray *others = ask == tested->call && tested->is_native ? self->c->around.concurrent : NULL;
    bool ran =
        concurrent_calls_start(self->others, others, self->settings->thread_sanitizer, tested, &request, error) &&
        ask(tested, &request, &self->reply, error);
    concurrent_calls_stop(self->others);
    current->timer.deadline = 0;
    arena_reclaim(self->memory);
    if (ran && self->reply.has_fault) {
        report(self, &self->reply.fault);
    }
    return ran;
}

static void check_nothing_written(trial *self, uint8_t prefill) {
    const op_descriptor *op = self->c->op;
    for (int slot = op->input_count; slot < op->operand_count; slot++) {
        const opfuzz_tensor *view = arena_view(self->memory, slot);
        int64_t index = view != NULL && view->data != NULL ? find_written(view, view_count(view), prefill) : -1;
        if (index >= 0) {
            finding found;
            describe_write_on_refusal(&found, self->c, slot, index, self->broken_rule);
            report(self, &found);
            return;
        }
    }
}

bool trial_was_declined(const trial *self) {
    return self->wanted == OPFUZZ_OK && self->reply.kind == REPLY_RETURNED &&
           self->reply.status == OPFUZZ_UNSUPPORTED && !self->plan->target->strict;
}

bool trial_was_taken(const trial *self) {
    return self->wanted == OPFUZZ_OK && self->reply.kind == REPLY_RETURNED && self->reply.status == OPFUZZ_OK;
}

static call_result judge_status(trial *self, uint8_t prefill) {
    const target *tested = self->plan->target;
    finding found;
    if (trial_was_declined(self) && self->taken) {
        describe_late_decline(&found, self->c);
        report(self, &found);
    } else if (trial_was_declined(self)) {
        settle(self, OUTCOME_SKIP, "declined by the target");
    } else if (self->later_value && self->reply.status == OPFUZZ_OK) {
        settle(self, OUTCOME_SKIP, self->broken_rule); /* it may have ignored the attribute */
    } else if (describe_wrong_status(&found, tested, &self->reply, self->wanted, self->broken_rule)) {
        report(self, &found);
    } else if (self->wanted != OPFUZZ_OK) {
        check_nothing_written(self, prefill);
        settle(self, OUTCOME_PASS, self->broken_rule);
    } else {
        self->taken = true;
        return CALL_SUCCEEDED;
    }
    return CALL_SETTLED;
}

static call_result call_once(trial *self, uint8_t prefill, GError **error) {
    bool recorded = self->plan->target->memory == ARENA_RECORDED;
    if (!recorded) {
        arena_prefill(self->memory, prefill);
    }
    if (!ask_target(self, self->plan->target->call, error)) {
        return CALL_IMPOSSIBLE;
    }
    if (self->reply.kind == REPLY_SKIPPED) {
        settle(self, OUTCOME_SKIP, self->reply.message);
    }
    if (self->reply.kind != REPLY_RETURNED) {
        return CALL_SETTLED;
    }
    if (!recorded) {
        report_stray_writes(self, arena_inspect_inputs);
    }
    return judge_status(self, prefill);
}

static output_digest digest(const trial *self, int output, uint8_t prefill) {
    return digest_output(arena_call(self->memory)->outputs[output], self->specified[output], prefill);
}

static void mark_outputs(trial *self, uint8_t prefill) {
    for (int output = 0; output < self->output_count; output++) {
        mark_prefilled(&self->unwritten[output], arena_call(self->memory)->outputs[output], self->specified[output],
                       prefill);
    }
}

/* Two calls differed. An element that shows each call's own prefill is unwritten; otherwise the target is unsteady. */
static call_result explain_difference(trial *self, const bool *differs, GError **error) {
    mark_outputs(self, SECOND_PREFILL);
    call_result third = call_once(self, FIRST_PREFILL, error);
    if (third != CALL_SUCCEEDED) {
        return third;
    }
    mark_outputs(self, FIRST_PREFILL);
    for (int output = 0; output < self->output_count; output++) {
        int slot = self->c->op->input_count + output;
        finding found;
        if (self->unwritten[output].count > 0) {
            describe_unwritten(&found, self->c, slot, &self->unwritten[output]);
            report(self, &found);
        } else if (differs[output]) {
            describe_nondeterminism(&found, self->c, slot);
            report(self, &found);
        }
    }
    return CALL_SUCCEEDED;
}

/* After a successful call: calls again under another prefill, if that is asked for or needed. */
static call_result confirm_written(trial *self, GError **error) {
    output_digest first[CALL_MAX_OUTPUTS] = {{0}};
    bool again = self->plan->repeat;
    for (int output = 0; output < self->output_count; output++) {
        self->specified[output] = self->c->op->oracle->specified(arena_call(self->memory), output);
        first[output] = digest(self, output, FIRST_PREFILL);
        again = again || first[output].shows_prefill;
    }
    call_result second = again ? call_once(self, SECOND_PREFILL, error) : CALL_SUCCEEDED;
    if (!again || second != CALL_SUCCEEDED) {
        return second;
    }
    bool differs[CALL_MAX_OUTPUTS] = {false};
    bool any_differs = false;
    for (int output = 0; output < self->output_count; output++) {
        differs[output] = digest(self, output, SECOND_PREFILL).hash != first[output].hash;
        any_differs = any_differs || differs[output];
    }
    return any_differs ? explain_difference(self, differs, error) : CALL_SUCCEEDED;
}

static bool call_and_judge(trial *self, GError **error) {
    bool recorded = self->plan->target->memory == ARENA_RECORDED;
    call_result called = call_once(self, FIRST_PREFILL, error);
    if (called == CALL_SUCCEEDED && !recorded) {
        called = confirm_written(self, error);
    }
    if (called == CALL_SUCCEEDED) {
        const trial_plan *plan = self->plan;
        value_judging how = {&self->settings->rules, self->unwritten, plan->target_index,
                             affordable_mismatches(self->c, plan->repeat ? MOST_MISMATCHES_THOROUGH : MOST_MISMATCHES),
                             plan->mismatches};
        judge_values(self->workspace, self->c, arena_call(self->memory), &how, self->result);
        settle(self, OUTCOME_PASS, "");
        if (self->plan->record != NULL) {
            arena_record(self->memory, self->plan->record);
        }
    }
    if (self->reply.may_leak && !ask_target(self, self->plan->target->look_for_leak, error)) {
        return false;
    }
    if (called != CALL_IMPOSSIBLE && !recorded) {
        report_stray_writes(self, arena_inspect_surroundings);
    }
    if (self->result->tally.audit_failed) {
        return fail(error, STATUS_CANNOT_RUN,
                    "MPFR overruled the oracle's fast screen on a case of %s, so no pass can be trusted. This is a "
                    "fault in opfuzz; --no-screen avoids it",
                    self->c->op->name);
    }
    return called != CALL_IMPOSSIBLE;
}

static void decide_status(trial *self) {
    const attr_spec *later = domain_omitted_later_attr(&self->settings->domain, self->c);
    self->broken_rule = "";
    self->wanted = self->c->op->oracle->validate(arena_call(self->memory), &self->broken_rule);
    self->later_value =
        later != NULL && !target_kind_is_current(self->settings->targets[self->plan->target_index].kind);
    if (self->later_value) {
        self->wanted = OPFUZZ_INVALID_ARGUMENT;
        self->broken_rule = later->later_rule;
    }
}

/* Lays the case out. `placed` stays false if it is skipped. */
static bool begin_run(trial *self, const op_case *c, const trial_plan *plan, verdict *result, bool *placed,
                      GError **error) {
    self->c = c;
    self->plan = plan;
    self->result = result;
    self->output_count = c->op->operand_count - c->op->input_count;
    self->taken = false;
    self->reply.kind = REPLY_SKIPPED;
    verdict_clear(result);
    if (!op_set_has(plan->target->ops, c->op)) {
        settle(self, OUTCOME_SKIP, "the target lacks this operator");
        return true;
    }
    if (!domain_holds(&self->settings->domain, c)) {
        settle(self, OUTCOME_SKIP, "outside --attr, --range or --finite");
        return true;
    }
    if (plan->target->own_watchdog && (case_is_in_place(c) || c->around.concurrent != NULL)) {
        settle(self, OUTCOME_SKIP, "only C and C++ targets are called in place or concurrently");
        return true;
    }
    *placed = arena_place(self->memory, c, plan->target->memory, error);
    if (*placed) {
        decide_status(self);
        result->valid = self->wanted == OPFUZZ_OK;
    }
    if (*placed && result->valid && plan->target->is_native) {
        arena_share_in_place(self->memory);
    }
    return *placed;
}

bool trial_call(trial *self, const op_case *c, const trial_plan *plan, GError **error) {
    bool placed = false;
    bool ran = begin_run(self, c, plan, &self->unjudged, &placed, error);
    if (placed && plan->target->memory != ARENA_RECORDED) {
        arena_prefill(self->memory, FIRST_PREFILL);
        ran = ask_target(self, plan->target->call, error);
    }
    arena_trim(self->memory, true);
    return ran;
}

bool trial_run(trial *self, const op_case *c, const trial_plan *plan, verdict *result, GError **error) {
    if (plan->mismatches != NULL) {
        g_array_set_size(plan->mismatches, 0);
    }
    bool placed = false;
    bool begun = begin_run(self, c, plan, result, &placed, error);
    if (!placed) {
        return begun;
    }
    bool judged = call_and_judge(self, error);
    for (int i = 0; i < result->finding_count; i++) {
        g_strlcpy(result->findings[i].variant, variant_name(plan), sizeof result->findings[i].variant);
    }
    for (int output = 0; output < self->output_count; output++) {
        marks_release(&self->unwritten[output]);
    }
    arena_trim(self->memory, result->outcome == OUTCOME_FAIL);
    return judged;
}
