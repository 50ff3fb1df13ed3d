#include "harness/run/fuzz/summary.h"

static void clear_finding(void *entry) {
    g_free(((fuzz_finding *)entry)->path);
}

fuzz_summary *fuzz_summary_create(void) {
    fuzz_summary *summary = g_new0(fuzz_summary, 1);
    summary->findings = g_array_new(FALSE, FALSE, sizeof(fuzz_finding));
    summary->giants = g_array_new(FALSE, FALSE, sizeof(giant_outcome));
    g_array_set_clear_func(summary->findings, clear_finding);
    return summary;
}

void fuzz_summary_destroy(fuzz_summary *summary) {
    g_array_unref(summary->findings);
    g_array_unref(summary->giants);
    g_free(summary);
}

op_counts fuzz_summary_totals(const fuzz_summary *summary) {
    op_counts totals = {0};
    for (int op = 0; op < op_count(); op++) {
        counts_merge(&totals, &summary->ops[op].totals);
    }
    return totals;
}

int fuzz_summary_new_findings(const fuzz_summary *summary) {
    int count = 0;
    for (guint i = 0; i < summary->findings->len; i++) {
        count += g_array_index(summary->findings, fuzz_finding, i).known == NULL;
    }
    return count;
}

void summary_refresh(run_context *context) {
    const run_state *run = context->link->run;
    context->summary->seconds = context_seconds(context);
    for (int op = 0; op < op_count(); op++) {
        op_counts *totals = &context->summary->ops[op].totals;
        *totals = context->summary->ops[op].giant_totals;
        for (int number = 0; number < run->orders.job_count; number++) {
            counts_merge(totals, &run->jobs[number].totals[op]);
        }
    }
}

static int64_t count_reached(const uint8_t *seen, size_t count) {
    int64_t reached = 0;
    for (size_t i = 0; i < count; i++) {
        reached += seen[i] != 0;
    }
    return reached;
}

void summary_complete(run_context *context) {
    const run_state *run = context->link->run;
    fuzz_summary *summary = context->summary;
    summary_refresh(context);
    summary->interrupted = context_interrupted(context);
    for (int number = 0; number < run->orders.job_count; number++) {
        summary->mutations[run->jobs[number].engine] += run->jobs[number].mutations;
    }
    for (int op = 0; op < op_count(); op++) {
        op_summary *row = &summary->ops[op];
        row->features = count_reached(run->progress.features_seen[op], FEATURE_COUNT);
        for (int engine = 0; engine < ENGINE_COUNT; engine++) {
            int64_t edges = count_reached(run->progress.edges_seen[engine][op], run->progress.edge_counts[engine]);
            row->edges = MAX(row->edges, edges);
        }
        for (int number = 0; number < run->orders.job_count; number++) {
            counts_merge_modes(&row->modes, &run->jobs[number].modes[op]);
        }
    }
}
