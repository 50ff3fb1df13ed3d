#include "harness/run/fuzz/giants.h"

#include "harness/base/random.h"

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
static bool check_giant(finding_list *findings, const op_case *c, guint number, giant_outcome *giant, GError **error) {
    run_context *context = findings->context;
    double seconds = context->settings->finish_giants ? INFINITY : context_seconds_left(context);
    if (seconds <= 0 || context_interrupted(context) || context->called_off) {
        return true;
    }
    check_request request = {.sampled = true, .choice = random_mix(context->settings->seed + (uint64_t)number)};
    g_autofree verdict *result = g_new(verdict, 1);
    context_notice(context, "checking a giant case of %s: %s", c->op->name, giant->purpose);
    context_begin_optional(context, seconds);
    bool checked = session_check(context->checking, c, &request, result, NULL, error);
    bool cut = context_end_optional(context, error);
    return checked ? enter_verdict(findings, c, result, giant, error) : cut;
}

static char *giant_key(const char *op, const char *purpose) {
    return g_strconcat(op, ": ", purpose, NULL);
}

void giants_note_night(GHashTable *last_rounds, const json_t *giants, int64_t round) {
    bool any_ran = false;
    for (size_t i = 0; i < json_array_size(giants); i++) {
        const json_t *giant = json_array_get(giants, i);
        const char *ended = json_member_text(giant, "outcome");
        bool no_time = g_str_equal(ended, giant_status_name(GIANT_NO_TIME));
        /* One that had a whole night and did not finish must not keep the others waiting for ever. */
        if (g_str_equal(ended, giant_status_name(GIANT_NO_MEMORY)) || (no_time && any_ran)) {
            continue;
        }
        any_ran = any_ran || !g_str_equal(ended, giant_status_name(GIANT_SKIPPED));
        char *key = giant_key(json_member_text(giant, "op"), json_member_text(giant, "purpose"));
        gsize last = GPOINTER_TO_SIZE(g_hash_table_lookup(last_rounds, key));
        g_hash_table_insert(last_rounds, key, GSIZE_TO_POINTER(MAX(last, (gsize)MAX(round, 0) + 1)));
    }
}

static gsize last_round(const giant_entry *entry, GHashTable *last_rounds) {
    g_autofree char *key = giant_key(entry->op->name, entry->plan->purpose);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(last_rounds, key));
}

static int compare_last_rounds(gconstpointer a, gconstpointer b, gpointer last_rounds) {
    gsize first = last_round(a, last_rounds);
    gsize second = last_round(b, last_rounds);
    return (first > second) - (first < second);
}

GArray *giants_plan(const fuzz_settings *settings) {
    GArray *giants = settings->giant ? giant_list(&settings->search) : g_array_new(FALSE, FALSE, sizeof(giant_entry));
    if (settings->giant_rounds != NULL) {
        g_array_sort_with_data(giants, compare_last_rounds, settings->giant_rounds); /* it is stable */
    }
    return giants;
}

bool giants_run(finding_list *findings, const GArray *giants, guint number, GError **error) {
    run_context *context = findings->context;
    const giant_entry *entry = &g_array_index(giants, giant_entry, number);
    giant_outcome giant = {entry->op, entry->plan->purpose, GIANT_NO_TIME, entry->bytes, 0};
    g_auto(op_case) c = {0};
    giant_make(&context->settings->search, entry, &c);
    if (giant.bytes > session_settings(context->checking)->memory_limit) {
        giant.status = GIANT_NO_MEMORY;
    } else if (!check_giant(findings, &c, number, &giant, error)) {
        return false;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    g_array_append_val(context->summary->giants, giant);
    return true;
}
