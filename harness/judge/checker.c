#include "harness/judge/checker.h"

#include "harness/case/circumstances.h"
#include "harness/judge/circumstantial.h"
#include "harness/judge/key.h"
#include "harness/judge/taken_calls.h"

/* A search calls twice for one case in this many, and more often where a result looks like the prefill. */
enum { REPEAT_ODDS = 8, REPEAT_WORK_LIMIT = 1 << 22 };

struct checker {
    const check_settings *settings;
    call_status own_status;
    call_status *current;
    target *targets[CHECK_MAX_TARGETS];
    taken_calls taken[CHECK_MAX_TARGETS];
    trial *running;
    cause_finder *finder;
    verdict unkeyed;
    verdict plain;
    op_case other; /* an earlier call, or the case without its circumstances */
    GArray *mismatches;
    op_case outputs; /* of the latest run, when they are asked for */
};

checker *checker_create(const check_settings *settings, call_status *current, GError **error) {
    g_autoptr(checker) self = g_new0(checker, 1);
    current = current != NULL ? current : &self->own_status;
    self->settings = settings;
    self->current = current;
    self->running = trial_create(settings, current);
    self->finder = finder_create(settings, current);
    self->mismatches = g_array_new(FALSE, FALSE, sizeof(mismatch));
    for (int i = 0; i < settings->target_count; i++) {
        self->targets[i] = target_create(settings, i, error);
        if (self->targets[i] == NULL) {
            return NULL;
        }
    }
    return g_steal_pointer(&self);
}

void checker_destroy(checker *self) {
    for (int i = 0; i < CHECK_MAX_TARGETS && self->targets[i] != NULL; i++) {
        self->targets[i]->destroy(self->targets[i]);
        taken_calls_release(&self->taken[i]);
    }
    finder_destroy(self->finder);
    g_array_unref(self->mismatches);
    trial_destroy(self->running);
    case_release(&self->outputs);
    case_release(&self->other);
    g_free(self);
}

const target *checker_target(const checker *self, int index) {
    return self->targets[index];
}

typedef struct {
    int first;
    int end;
} variant_range;

static variant_range choose_variants(const target *tested, const check_request *request) {
    for (int variant = 0; request->variant[0] != '\0' && variant < tested->variant_count; variant++) {
        if (g_str_equal(tested->variant_name(variant), request->variant)) {
            return (variant_range){variant, variant + 1};
        }
    }
    int count = MAX(tested->variant_count, 1);
    int drawn = (int)(request->choice / REPEAT_ODDS % (uint64_t)count);
    return request->sampled ? (variant_range){drawn, drawn + 1} : (variant_range){0, count};
}

/* `record` holds the outputs of a run that came to `recorded`; a worse run replaces them. */
static void keep_outputs(checker *self, op_case *record, outcome *recorded) {
    if (self->unkeyed.outcome > *recorded && case_has_recordings(&self->outputs)) {
        op_case replaced = *record;
        *record = self->outputs;
        self->outputs = replaced;
        *recorded = self->unkeyed.outcome;
    }
}

static bool compare_with_taken(checker *self, const op_case *c, const trial_plan *plan, bool thorough, GError **error) {
    taken_calls *taken = &self->taken[plan->target_index];
    if (trial_was_taken(self->running)) {
        taken_calls_add(taken, c);
    }
    bool doubted = self->unkeyed.outcome == OUTCOME_SKIP && trial_was_declined(self->running);
    self->current->experimenting = doubted && (thorough || plan->repeat) && !plan->no_experiments;
    bool ran = !self->current->experimenting ||
               taken_calls_repeat(taken, self->running, plan, thorough, &self->unkeyed, error);
    self->current->experimenting = false;
    return ran;
}

/* Only a fresh process can show that earlier calls are needless, so that is left to the session. */
static bool add_keyed(checker *self, const op_case *c, const trial_plan *plan, verdict *result, GError **error) {
    const verdict *unkeyed = &self->unkeyed;
    bool is_recording = plan->target->memory == ARENA_RECORDED;
    if (is_recording || !case_has_circumstances(c)) {
        return keys_add(self->finder, c, plan, unkeyed, result, error);
    }
    if (c->around.earlier == NULL &&
        verdict_find_of_target(unkeyed, plan->target_index, finding_is_of_values) != NULL) {
        trial_plan alone = *plan;
        alone.record = NULL;
        case_copy(&self->other, c);
        circumstances_clear(&self->other.around);
        if (!trial_run(self->running, &self->other, &alone, &self->plain, error)) {
            return false;
        }
        if (circumstances_are_needless(c, unkeyed, &self->plain)) {
            return keys_add(self->finder, &self->other, &alone, &self->plain, result, error);
        }
    }
    circumstantial_add(self->settings, c, unkeyed, result);
    return true;
}

static bool make_earlier_calls(checker *self, const GPtrArray *calls, const trial_plan *plan, GError **error) {
    bool ran = true;
    for (guint i = 0; ran && i < calls_count(calls); i++) {
        calls_get(calls, i, &self->other);
        self->current->earlier_call = (int)i + 1;
        ran = trial_call(self->running, &self->other, plan, error);
        if (trial_was_taken(self->running)) {
            taken_calls_add(&self->taken[plan->target_index], &self->other);
        }
    }
    self->current->earlier_call = 0;
    return ran;
}

static bool run_plan(checker *self, const op_case *c, const trial_plan *plan, bool thorough, verdict *result,
                     GError **error) {
    if (plan->record != NULL) {
        case_copy_call(plan->record, c);
    }
    verdict *unkeyed = &self->unkeyed;
    if (!trial_run(self->running, c, plan, unkeyed, error) || !compare_with_taken(self, c, plan, thorough, error) ||
        (unkeyed->finding_count > 0 && !add_keyed(self, c, plan, result, error))) {
        return false;
    }
    unkeyed->finding_count = 0;
    verdict_merge(result, unkeyed);
    return true;
}

bool checker_check(checker *self, const op_case *c, const check_request *request, verdict *result, op_case *record,
                   GError **error) {
    verdict_clear(result);
    outcome recorded = OUTCOME_SKIP;
    trial_plan plan = {
        /* After earlier calls, a second call would meet another state than the first. */
        .repeat = request->sampled ? request->choice % REPEAT_ODDS == 0 && case_work(c) <= REPEAT_WORK_LIMIT
                                   : c->around.earlier == NULL,
        .no_experiments = request->no_experiments,
        .mismatches = self->mismatches,
    };
    for (int index = 0; index < self->settings->target_count; index++) {
        plan.target = self->targets[index];
        plan.target_index = index;
        variant_range variants = choose_variants(plan.target, request);
        for (plan.variant = variants.first; plan.variant < variants.end && (request->skip_targets >> index & 1) == 0;
             plan.variant++) {
            plan.record = record != NULL && recorded != OUTCOME_FAIL ? &self->outputs : NULL;
            if (!make_earlier_calls(self, c->around.earlier, &plan, error) ||
                !run_plan(self, c, &plan, !request->sampled, result, error)) {
                return false;
            }
            if (plan.record != NULL) {
                keep_outputs(self, record, &recorded);
            }
        }
    }
    if (record != NULL && recorded == OUTCOME_SKIP) {
        case_copy_call(record, c);
    }
    case_release(&self->outputs);
    return true;
}
