#include "harness/run/fuzz/reproduce.h"

#include "harness/case/circumstances.h"

enum { RECORDED_OUTPUTS = 1 << 16, SEQUENCE_GROWTH = 4 };

static const double trying_seconds = 2;

examination *examination_create(session *checking) {
    examination *self = g_new0(examination, 1);
    self->checking = checking;
    return self;
}

void examination_destroy(examination *self) {
    case_release(&self->c);
    case_release(&self->record);
    g_free(self->log);
    g_free(self);
}

bool examination_check(examination *self, const check_request *request, GError **error) {
    bool recorded = case_output_count(&self->c) <= RECORDED_OUTPUTS;
    if (!recorded) {
        case_copy(&self->record, &self->c);
    }
    bool checked =
        session_check(self->checking, &self->c, request, &self->result, recorded ? &self->record : NULL, error);
    g_free(self->log);
    self->log = g_strdup(session_log(self->checking));
    return checked;
}

/* In another process the same fault may hit other memory, or other elements. */
static const finding *find_like(const verdict *result, const finding *wanted) {
    for (const finding *found = result->findings; found < result->findings + result->finding_count; found++) {
        bool alike = found->kind == wanted->kind || (finding_is_of_values(found) && finding_is_of_values(wanted)) ||
                     (result->fatal_targets >> found->target & 1) != 0;
        if (found->target == wanted->target && alike) {
            return found;
        }
    }
    return NULL;
}

/* An earlier call that dies is the case, and those after it are of no interest. */
static bool try_sequence(examination *self, const finding *wanted, bool *found, GError **error) {
    if (!examination_check(self, NULL, error)) {
        return false;
    }
    if (self->result.fatal_earlier_call > 0) {
        g_autoptr(GPtrArray) calls = g_ptr_array_ref(self->c.around.earlier);
        guint position = (guint)self->result.fatal_earlier_call - 1;
        bool thread_sanitizer = self->c.around.thread_sanitizer;
        calls_get(calls, position, &self->c);
        calls_set(&self->c.around.earlier, calls_splice(calls, position, calls->len, NULL));
        self->c.around.thread_sanitizer = thread_sanitizer;
        session_suspend(self->checking);
        return try_sequence(self, wanted, found, error);
    }
    const finding *again = find_like(&self->result, wanted);
    return again == NULL || frequency_is_steady(self->checking, &self->c, again, found, error);
}

/* The fewest of the latest calls are tried first. Last, the case follows itself too, as it does when it is checked. */
bool reproduce_as_sequence(examination *self, const GPtrArray *history, const finding *wanted, bool *found,
                           GError **error) {
    g_auto(op_case) alone = {0};
    case_copy(&alone, &self->c);
    guint count = calls_count(history);
    bool checked = true;
    for (guint length = 0, last = false; checked && !*found && !last;) {
        last = length == count;
        length = MIN(MAX(length * SEQUENCE_GROWTH, 1), count);
        GPtrArray *earlier = calls_splice(history, 0, count - length, NULL);
        if (last) {
            calls_add(earlier, &alone);
        }
        calls_set(&self->c.around.earlier, earlier);
        checked = try_sequence(self, wanted, found, error);
        if (!*found) {
            case_copy(&self->c, &alone);
        }
    }
    return checked;
}

bool examination_try_as_sequence(examination *self, const GPtrArray *history, GError **error) {
    g_autoptr(examination) sequence = examination_create(self->checking);
    case_copy(&sequence->c, &self->c);
    bool found = false;
    bool checked = reproduce_as_sequence(sequence, history, &self->result.findings[0], &found, error);
    if (checked && found) {
        case_copy(&self->c, &sequence->c);
        return examination_check(self, NULL, error);
    }
    return checked;
}

/* The case has failed already, so a sanitizer that cannot run here only leaves it to the next way. */
bool reproduce_as_race(examination *self, const finding *wanted) {
    bool found = false;
    if (session_settings(self->checking)->targets[wanted->target].kind == TARGET_SOURCE &&
        !self->c.around.thread_sanitizer) {
        self->c.around.thread_sanitizer = true;
        bool checked =
            examination_check(self, &(check_request){.skip_targets = ~(UINT32_C(1) << wanted->target)}, NULL);
        found = checked && self->result.finding_count > 0 && self->result.findings[0].kind == KIND_DATA_RACE;
        self->c.around.thread_sanitizer = found;
    }
    return found;
}

bool reproduce_by_trying(examination *self, const finding *wanted, bool *found, GError **error) {
    frequency measured;
    if (!frequency_measure(self->checking, &self->c, wanted->target, NULL, trying_seconds, &measured, error)) {
        return false;
    }
    if (measured.failures == 0) {
        return true;
    }
    self->c.around.tries = frequency_tries_needed(measured);
    session_renew(self->checking);
    bool checked = examination_check(self, NULL, error);
    *found = checked && find_like(&self->result, wanted) != NULL;
    self->measured = *found ? measured : (frequency){0, 0};
    self->c.around.tries *= *found;
    return checked;
}
