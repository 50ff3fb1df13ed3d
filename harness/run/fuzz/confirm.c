#include "harness/run/fuzz/confirm.h"

#include "harness/run/job/worker_crash.h"
#include "harness/run/session/crash_finding.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

enum { RECORDED_OUTPUTS = 1 << 16, SOFT_TIMEOUT_GROWTH = 4 };

/* Seconds. A remote target has its whole time at first, since it may compile or load something on any call. */
static const double first_soft_timeout = 0.5;
static const double soft_timeout_after_hang = 0.03;
static const double external_soft_timeout_after_hang = 1;

/* Past the run's time: enough for one small call to prove hung under the default limit. */
static const double hang_overtime = 7;

void confirm_set_soft_timeouts(run_state *run) {
    for (int op = 0; op < op_count(); op++) {
        run->soft_timeout[op] =
            has_external_target(&run->checking[0]) ? INFINITY : MAX(first_soft_timeout, run->checking[0].timeout / 10);
    }
}

static bool op_has_hung(const run_context *context, int op) {
    const GArray *findings = context->summary->findings;
    for (guint i = 0; i < findings->len; i++) {
        const fuzz_finding *entry = &g_array_index(findings, fuzz_finding, i);
        if (entry->found.kind == KIND_HANG && entry->op == op_at(op)) {
            return true;
        }
    }
    return false;
}

static bool is_slow(const job_event *event) {
    return event->kind == EVENT_SLOW || event->alarm == ALARM_HANG;
}

bool confirm_is_needed(const finding_list *findings, const job_event *event) {
    const run_context *context = findings->context;
    if (event->kind == EVENT_FINDING) {
        return !finding_list_has(findings, event->found.key);
    }
    if (!is_slow(event)) {
        return true;
    }
    /* Each takes seconds. Past the run's time, one is examined only if the run's verdict depends on it. */
    bool late = context_seconds_left(context) < 0;
    if (!op_has_hung(context, event->op)) {
        return !late || fuzz_summary_new_findings(context->summary) == 0;
    }
    bool another_may_hang = session_settings(context->checking)->target_count > 1;
    return another_may_hang && !late && sighting_is_examined(event->sighting);
}

/* `record` becomes the case as a finding should hold it. */
static bool check_for_evidence(const run_context *context, const op_case *c, const check_request *request,
                               verdict *result, op_case *record, GError **error) {
    bool recorded = case_output_count(c) <= RECORDED_OUTPUTS;
    if (!recorded) {
        case_copy(record, c);
    }
    return session_check(context->checking, c, request, result, recorded ? record : NULL, error);
}

static bool confirms(const verdict *result, const job_event *event) {
    if (event->kind == EVENT_DEATH) {
        /* Only a death bears out a death, unless that was in no call of this very case. */
        bool in_own_call = event->flight.deadline != 0 && !event->flight.experimenting;
        return in_own_call ? (result->fatal_targets >> event->flight.target & 1) != 0 : result->finding_count > 0;
    }
    /* The key may differ from the job's, as where it depends on the contents of memory that was never written. */
    for (int i = 0; i < result->finding_count; i++) {
        if (result->findings[i].kind == event->found.kind && result->findings[i].target == event->found.target) {
            return true;
        }
    }
    return false;
}

static bool explain_lone_death(const run_context *context, const job_event *event, const op_case *c, finding *found,
                               GError **error) {
    g_autoptr(symbolizer) names = symbolizer_create();
    g_autofree char *log = symbolizer_annotate(names, event->text, error);
    death facts = {W_EXITCODE(0, event->silent ? SIGKILL : SIGABRT), event->alarm, log, &event->flight};
    return log != NULL && crash_explain(&facts, session_settings(context->checking), c, found, error);
}

static double seconds_into_run(const run_context *context, const job_event *event) {
    return (double)(event->time - context->start) / G_USEC_PER_SEC;
}

/* What a job saw and the session did not: the target is flaky, or carries state from call to call. */
static bool enter_unrepeated(finding_list *findings, const job_event *event, const op_case *c, GError **error) {
    run_context *context = findings->context;
    if (event->kind == EVENT_DEATH && (event->alarm == ALARM_MEMORY || (event->silent && event->alarm == ALARM_NONE &&
                                                                        event->sighting < SILENT_DEATHS))) {
        context_notice(context, "a worker %s; its last case passes in a fresh process, and a new worker took over",
                       event->alarm == ALARM_MEMORY ? "grew too large" : "was killed");
        return true;
    }
    finding found = event->found;
    if (event->kind == EVENT_DEATH && !explain_lone_death(context, event, c, &found, error)) {
        return false;
    }
    g_autofree verdict *result = g_new0(verdict, 1);
    verdict_add(result, &found);
    finding_report seen = {c, result, event->text, false, seconds_into_run(context, event), event->cases};
    return finding_list_add(findings, &seen, error);
}

static void adjust_soft_timeout(const run_context *context, const job_event *event) {
    run_state *run = context->link->run;
    if (op_has_hung(context, event->op)) {
        run->soft_timeout[event->op] =
            has_external_target(&run->checking[0]) ? external_soft_timeout_after_hang : soft_timeout_after_hang;
    } else if (event->kind == EVENT_SLOW) {
        run->soft_timeout[event->op] = run->soft_timeout[event->op] * SOFT_TIMEOUT_GROWTH;
    }
}

/* Checks the case in the session, and enters what that finds. Ctrl-C need not wait for a hang, and sets `cut`. */
static bool recheck(finding_list *findings, const job_event *event, const op_case *c, const check_request *request,
                    verdict *result, bool *cut, GError **error) {
    run_context *context = findings->context;
    if (!has_external_target(session_settings(context->checking))) {
        session_suspend(context->checking); /* a fresh process is cheap */
    }
    if (is_slow(event)) {
        context_begin_optional(context, context_seconds_left(context) + hang_overtime);
    }
    g_auto(op_case) record = {0};
    g_autoptr(GError) cause = NULL;
    bool checked = check_for_evidence(context, c, request, result, &record, &cause);
    *cut = is_slow(event) && context_end_optional(context);
    if (*cut) {
        return true;
    }
    if (!checked) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_autofree char *log = g_strdup(session_log(context->checking));
    finding_report seen = {&record, result, log, true, seconds_into_run(context, event), event->cases};
    return finding_list_add(findings, &seen, error);
}

/* AFL++ runs every case in a fork, where a call may wait in vain for the threads that its library started. */
static bool check_fork_is_not_to_blame(const run_context *context, const job_event *event, GError **error) {
    const job_state *job = &context->link->run->jobs[event->job];
    bool hung = event->kind == EVENT_DEATH && event->alarm == ALARM_HANG;
    return !hung || job->engine != ENGINE_AFL || !job->load_started_threads ||
           fail(error, STATUS_CANNOT_RUN,
                "a target starts threads as it loads, and waits for them in vain after AFL++ forks; start them on the "
                "first call, or use --engine libfuzzer");
}

bool confirm_event(finding_list *findings, const job_event *event, GError **error) {
    run_context *context = findings->context;
    g_auto(op_case) c = {0};
    g_autofree verdict *result = g_new(verdict, 1);
    bool cut = false;
    if (!wire_decode(event->input, event->size, INT64_MAX, &c, error) ||
        !recheck(findings, event, &c, is_slow(event) ? &event->request : NULL, result, &cut, error)) {
        return false;
    }
    if (cut) {
        if (!context_interrupted(context)) {
            op_set_add(&context->summary->unanswered, op_at(event->op));
        }
        return true;
    }
    /* That was the check that `opfuzz replay` will make. Another fault may have hidden what the job's own check saw. */
    if (!is_slow(event) && result->finding_count > 0 && !confirms(result, event) &&
        !recheck(findings, event, &c, &event->request, result, &cut, error)) {
        return false;
    }
    if (result->finding_count == 0 && !check_fork_is_not_to_blame(context, event, error)) {
        return false;
    }
    bool entered = event->kind == EVENT_SLOW || confirms(result, event) || enter_unrepeated(findings, event, &c, error);
    adjust_soft_timeout(context, event);
    return entered;
}
