#include "harness/judge/taken_calls.h"

#include "harness/case/circumstances.h"
#include "harness/judge/conduct.h"

enum { KEPT_WORK = 1 << 12 };

void taken_calls_add(taken_calls *self, const op_case *c) {
    op_case *place = &self->calls[(unsigned)(c->op->number * 3 + c->operands[0].dtype) % TAKEN_CALLS];
    if (place->op == NULL && case_work(c) > 0 && case_work(c) <= KEPT_WORK) {
        case_copy(place, c);
        circumstances_clear(&place->around);
    }
}

bool taken_calls_repeat(taken_calls *self, trial *running, const trial_plan *plan, bool thorough, verdict *result,
                        GError **error) {
    for (int i = 0; i < TAKEN_CALLS; i++) {
        const op_case *c = &self->calls[self->next++ % TAKEN_CALLS];
        if (c->op != NULL && !trial_call(running, c, plan, error)) {
            return false;
        }
        bool declined = c->op != NULL && trial_was_declined(running);
        if (declined) {
            finding found;
            describe_late_decline(&found, c);
            found.target = plan->target_index;
            verdict_add(result, &found);
        }
        if (declined || (c->op != NULL && !thorough)) {
            break;
        }
    }
    return true;
}

void taken_calls_release(taken_calls *self) {
    for (int i = 0; i < TAKEN_CALLS; i++) {
        case_release(&self->calls[i]);
    }
}
