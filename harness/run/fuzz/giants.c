#include "harness/run/fuzz/giants.h"

#include "harness/base/random.h"
#include "harness/case/limits.h"

#include <math.h>

const char *giant_status_name(giant_status status) {
    static const char *const names[] = {"passed", "failed", "skipped", "no-memory", "no-time"};
    return names[status];
}

static bool enter_verdict(finding_list *findings, const op_case *c, const verdict *result, giant_outcome *giant,
                          GError **error) {
    static const giant_status statuses[] = {
        [OUTCOME_SKIP] = GIANT_SKIPPED, [OUTCOME_PASS] = GIANT_PASSED, [OUTCOME_FAIL] = GIANT_FAILED};
    run_context *context = findings->context;
    int op = c->op->number;
    giant->status = statuses[result->outcome];
    giant->elements = result->tally.judged;
    g_mutex_lock(&context->lock);
    counts_add_case(&context->summary->ops[op].giant_totals, &context->summary->ops[op].modes, c, result);
    context->summary->ops[op].giant_totals.giant += result->outcome != OUTCOME_SKIP;
    int64_t cases = fuzz_summary_totals(context->summary).cases;
    g_mutex_unlock(&context->lock);
    g_autofree char *log = g_strdup(session_log(context->checking));
    return finding_list_add(findings, &(finding_report){c, result, log, true, context_seconds(context), cases, {0, 0}},
                            error);
}

/* One variant of the target is enough for a case this dear; which one changes with the seed. */
static bool check_giant(finding_list *findings, const op_case *c, int number, giant_outcome *giant, GError **error) {
    run_context *context = findings->context;
    double seconds = context->settings->finish_giants ? INFINITY : context_seconds_left(context);
    if (seconds <= 0 || context_interrupted(context) || context->called_off) {
        return true;
    }
    check_request request = {.sampled = true, .choice = random_mix(context->settings->seed + (uint64_t)number)};
    g_autofree verdict *result = g_new(verdict, 1);
    g_autoptr(GError) cause = NULL;
    context_notice(context, "checking a giant case of %s: %s", c->op->name, giant->purpose);
    context_begin_optional(context, seconds);
    bool checked = session_check(context->checking, c, &request, result, NULL, &cause);
    bool cut = context_end_optional(context);
    if (!checked && !cut) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return !checked || enter_verdict(findings, c, result, giant, error);
}

bool giants_run(finding_list *findings, int number, bool *more, GError **error) {
    run_context *context = findings->context;
    g_auto(op_case) c = {0};
    giant_outcome giant = {.status = GIANT_NO_TIME};
    *more = giant_case(&context->settings->search, number, &c, &giant.purpose);
    if (!*more) {
        return true;
    }
    giant.op = c.op;
    giant.bytes = case_memory(&c);
    if (giant.bytes > session_settings(context->checking)->memory_limit) {
        giant.status = GIANT_NO_MEMORY;
    } else if (!check_giant(findings, &c, number, &giant, error)) {
        return false;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    g_array_append_val(context->summary->giants, giant);
    return true;
}
