#include "harness/run/fuzz/confirm.h"

#include "harness/case/circumstances.h"
#include "harness/run/fuzz/reproduce.h"
#include "harness/run/job/worker_crash.h"
#include "harness/run/session/crash_finding.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

enum { SOFT_TIMEOUT_GROWTH = 4, MOST_FRUITLESS_SEARCHES = 4 };

/* Seconds. An external target has its whole time at first, since it may compile or load something on any call. */
static const double first_soft_timeout = 0.5;
static const double soft_timeout_after_hang = 0.03;
static const double external_soft_timeout_after_hang = 1;

enum { RACE_TRIES = 100 };

/* Past the run's time: enough for one small call to prove hung under the default limit. */
static const double hang_overtime = 7;
static const double longest_search = 60; /* for the circumstances of one finding */

void confirm_set_soft_timeouts(run_state *run) {
    for (int op = 0; op < op_count(); op++) {
        run->orders.soft_timeout[op] = has_external_target(&run->orders.checking[0])
                                           ? INFINITY
                                           : MAX(first_soft_timeout, run->orders.checking[0].timeout / 10);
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

/* State or a race gives wrong values of every description, and all that do not repeat alone are that one fault. */
static bool is_explained(const finding_list *findings, int op, const finding *found) {
    return finding_is_of_values(found) && (findings->circumstantial_targets[op] >> found->target & 1) != 0;
}

bool confirm_is_needed(const finding_list *findings, const job_event *event) {
    const run_context *context = findings->context;
    if (event->kind == EVENT_FINDING) {
        const fuzz_finding *entry = finding_list_find(findings, event->found.key);
        /* One fault of state has endless keys, which must not keep a run that has reported it from ending. */
        bool overdue = is_explained(findings, event->op, &event->found) && context_seconds_left(context) < 0;
        return !overdue && (entry != NULL ? !entry->repeats : event->sighting == 1);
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

static bool confirms(const verdict *result, const job_event *event) {
    if (event->kind == EVENT_DEATH) {
        /* Only a death bears out a death, unless that was in no call of this very case. */
        bool in_own_call = event->current.timer.deadline != 0 && !event->current.experimenting;
        return in_own_call ? (result->fatal_targets >> event->current.target & 1) != 0 : result->finding_count > 0;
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
    death facts = {W_EXITCODE(0, event->silent ? SIGKILL : SIGABRT), event->alarm, log, &event->current};
    return log != NULL && crash_explain(&facts, session_settings(context->checking), c, found, error);
}

static double seconds_into_run(const run_context *context, const job_event *event) {
    return (double)(event->time - context->start) / G_USEC_PER_SEC;
}

/* A worker that was killed or grew too large tells nothing about its last case. */
static bool is_excused(run_context *context, const job_event *event) {
    bool excused = event->kind == EVENT_DEATH &&
                   (event->alarm == ALARM_MEMORY ||
                    (event->silent && event->alarm == ALARM_NONE && event->sighting < SILENT_DEATHS));
    if (excused) {
        context_notice(context, "a worker %s; its last case passes in a fresh process, and a new worker took over",
                       event->alarm == ALARM_MEMORY ? "grew too large" : "was killed");
    }
    return excused;
}

static bool enter(finding_list *findings, const job_event *event, examination *examined, bool repeats, GError **error) {
    /* Whether two threads meet depends on the scheduler, however often they have just done so. */
    if (examined->result.finding_count > 0 && examined->result.findings[0].kind == KIND_DATA_RACE) {
        examined->record.around.tries = MAX(examined->record.around.tries, RACE_TRIES);
    }
    finding_report seen = {
        &examined->record, &examined->result, examined->log, repeats, seconds_into_run(findings->context, event),
        event->cases,      examined->measured};
    return finding_list_add(findings, &seen, error);
}

/* With --concurrent, the job made the case beside itself and the latest calls before it. */
static void add_concurrent_calls(op_case *c, const GPtrArray *history) {
    enum { LOOKED_AT = 64 };
    g_auto(op_case) earlier = {0};
    const GBytes *last = NULL;
    for (guint i = history->len - MIN(history->len, LOOKED_AT); i < history->len; last = history->pdata[i++]) {
        if (history->pdata[i] != last) {
            calls_get(history, i, &earlier);
            calls_keep_for_concurrency(&c->around.concurrent, &earlier);
        }
    }
    calls_keep_for_concurrency(&c->around.concurrent, c);
}

/* A known list that holds the finding as it was seen must go on covering it. */
static bool is_race(const run_context *context, examination *examined, const finding *wanted) {
    bool known = context->settings->known != NULL && known_list_match(context->settings->known, wanted->key) != NULL;
    return !known && reproduce_as_race(examined, wanted);
}

/* A case that has failed alone needs no other calls. */
static bool search_circumstances(const run_context *context, const job_event *event, examination *examined,
                                 const finding *wanted, bool failed_alone, bool *found, GError **error) {
    if (!failed_alone && !reproduce_as_sequence(examined, event->earlier, wanted, found, error)) {
        return false;
    }
    if (!*found && !failed_alone && context->settings->search.concurrent) {
        add_concurrent_calls(&examined->c, event->earlier);
    }
    *found = *found || is_race(context, examined, wanted);
    return *found || reproduce_by_trying(examined, wanted, found, error);
}

/* For a finding that a plain check does not give every time. If nothing repeats it, it is entered as it was seen. */
static bool pursue(finding_list *findings, const job_event *event, examination *examined, const finding *wanted,
                   bool failed_alone, GError **error) {
    run_context *context = findings->context;
    int op = examined->c.op->number;
    if (finding_list_has(findings, wanted->key) || is_explained(findings, op, wanted)) {
        return true;
    }
    bool found = false;
    /* The search would fault a device again and again, and report only the fault that it ended on. */
    bool faulted_device =
        session_settings(context->checking)->targets[wanted->target].kind == TARGET_NPU &&
        (wanted->kind == KIND_DEVICE_FAULT || wanted->kind == KIND_CRASH || wanted->kind == KIND_HANG);
    if (!faulted_device && findings->fruitless_searches[op] < MOST_FRUITLESS_SEARCHES) {
        context_begin_optional(context, MIN(context_seconds_left(context) + hang_overtime, longest_search));
        bool searched = search_circumstances(context, event, examined, wanted, failed_alone, &found, error);
        if (!context_end_optional(context, error) && !searched) {
            return false;
        }
        found = found && searched;
    }
    findings->fruitless_searches[op] += !found && !faulted_device;
    if (found && (finding_is_of_values(wanted) || finding_is_of_values(&examined->result.findings[0]))) {
        findings->circumstantial_targets[op] |= UINT32_C(1) << wanted->target;
    }
    if (!found) {
        wire_decode(event->input, event->size, INT64_MAX, &examined->record, NULL);
        verdict_clear(&examined->result);
        verdict_add(&examined->result, wanted);
        g_free(examined->log);
        examined->log = g_strdup(event->text);
    }
    return enter(findings, event, examined, found, error);
}

static void adjust_soft_timeout(const run_context *context, const job_event *event) {
    run_state *run = context->link->run;
    if (op_has_hung(context, event->op)) {
        run->orders.soft_timeout[event->op] =
            has_external_target(&run->orders.checking[0]) ? external_soft_timeout_after_hang : soft_timeout_after_hang;
    } else if (event->kind == EVENT_SLOW) {
        run->orders.soft_timeout[event->op] = run->orders.soft_timeout[event->op] * SOFT_TIMEOUT_GROWTH;
    }
}

/* Enters what the latest check gave, but pursues a finding that may not come again. */
static bool enter_checked(finding_list *findings, const job_event *event, examination *examined, GError **error) {
    verdict *result = &examined->result;
    g_autofree verdict *all = g_memdup2(result, sizeof *result);
    const finding *unsteady = NULL;
    result->finding_count = 0;
    for (const finding *found = all->findings; found < all->findings + all->finding_count; found++) {
        const finding *varying = verdict_find_of_target(all, found->target, finding_is_nondeterminism);
        bool steady = varying == NULL || !finding_is_of_values(found);
        if (steady && !finding_list_has(findings, found->key) &&
            !frequency_is_steady(examined->checking, &examined->c, found, &steady, error)) {
            return false;
        }
        if (steady) {
            verdict_add(result, found);
        } else {
            unsteady = varying != NULL ? varying : found;
        }
    }
    bool entered = enter(findings, event, examined, true, error) &&
                   (unsteady == NULL || pursue(findings, event, examined, unsteady, true, error));
    *result = *all;
    return entered;
}

/* Checks the case alone, and enters what that finds. Ctrl-C need not wait for a hang, and sets `cut`. */
static bool recheck(finding_list *findings, const job_event *event, examination *examined, const check_request *request,
                    bool *cut, GError **error) {
    run_context *context = findings->context;
    if (!wire_decode(event->input, event->size, INT64_MAX, &examined->c, error)) {
        return false;
    }
    examined->c.around.thread_sanitizer = session_settings(context->checking)->thread_sanitizer;
    examined->measured = (frequency){0, 0};
    session_renew(context->checking);
    if (is_slow(event)) {
        context_begin_optional(context, context_seconds_left(context) + hang_overtime);
    }
    bool checked = examination_check(examined, request, error);
    /* An external target's process is kept, and this one is known to carry state. */
    if (checked && examined->result.finding_count > 0 && findings->circumstantial_targets[event->op] != 0 &&
        has_external_target(session_settings(context->checking))) {
        session_suspend(context->checking);
        checked = examination_check(examined, request, error);
    }
    *cut = is_slow(event) && context_end_optional(context, error);
    return *cut || (checked && enter_checked(findings, event, examined, error));
}

/* What a job saw and the session did not. */
static bool pursue_event(finding_list *findings, const job_event *event, examination *examined, GError **error) {
    finding found = event->found;
    return is_excused(findings->context, event) ||
           ((event->kind != EVENT_DEATH || explain_lone_death(findings->context, event, &examined->c, &found, error)) &&
            pursue(findings, event, examined, &found, false, error));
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
    g_autoptr(examination) examined = examination_create(context->checking);
    const verdict *result = &examined->result;
    bool cut = false;
    if (!recheck(findings, event, examined, is_slow(event) ? &event->request : NULL, &cut, error)) {
        return false;
    }
    if (cut) {
        op_set_add(&context->summary->unanswered, op_at(event->op));
        return true;
    }
    /* That was the check that `opfuzz replay` will make. Another fault may have hidden what the job's own check saw. */
    if (!is_slow(event) && result->finding_count > 0 && !confirms(result, event) &&
        !recheck(findings, event, examined, &event->request, &cut, error)) {
        return false;
    }
    if (result->finding_count == 0 && !check_fork_is_not_to_blame(context, event, error)) {
        return false;
    }
    bool entered =
        event->kind == EVENT_SLOW || confirms(result, event) || pursue_event(findings, event, examined, error);
    adjust_soft_timeout(context, event);
    return entered;
}
