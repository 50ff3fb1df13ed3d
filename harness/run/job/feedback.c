#include "harness/run/job/feedback.h"

/* From THREADED_WORK on, the built-in kernels may use threads unasked. A longer case than KEPT_WORK would slow down the
 * start of every later run, and the mutator makes its like anew anyway. */
enum { MOST_BUILTIN_WORK = 1 << 12, THREADED_WORK = 1 << 16, KEPT_WORK = 1 << 18 };

struct feedback {
    const exchange *link;
    const edge_counters *live;
    /* For targets without instrumentation: the built-in kernels, run on the same case for their edges alone. */
    target *builtin_kernels;
    arena *memory;
    target_reply reply;
};

/* features_collect passes no context. */
static struct {
    uint8_t *counters;
    uint8_t *seen;
    bool novel;
} features;

static void hit(uint32_t feature) {
    features.counters[feature] = 1;
    if (features.seen[feature] == 0) {
        features.seen[feature] = 1;
        features.novel = true;
    }
}

feedback *feedback_create(const exchange *link, const edge_counters *live, GError **error) {
    const check_settings *settings = &link->run->orders.checking[link->job->engine];
    feedback *self = g_new0(feedback, 1);
    self->link = link;
    self->live = live;
    if (has_target_kind(settings, TARGET_BUILTIN) || has_target_kind(settings, TARGET_SOURCE)) {
        return self;
    }
    g_autofree check_settings *builtin = g_new0(check_settings, 1);
    self->builtin_kernels = settings_add_target(builtin, "builtin", error) ? target_create(builtin, 0, error) : NULL;
    if (self->builtin_kernels == NULL) {
        g_free(self);
        return NULL;
    }
    self->memory = arena_create();
    return self;
}

static void run_builtin_kernels(feedback *self, const op_case *c, bool valid) {
    if (case_work(c) <= MOST_BUILTIN_WORK && arena_place(self->memory, c, ARENA_BANDED, NULL)) {
        target_request request = {.source = c, .extents = arena_extents(self->memory), .valid = valid};
        request.call = arena_lend(self->memory);
        self->builtin_kernels->call(self->builtin_kernels, &request, &self->reply, NULL);
        arena_reclaim(self->memory);
        arena_trim(self->memory, false);
    }
}

bool variant_uses_threads(const char *variant) {
    return g_str_has_suffix(variant, "-threads");
}

/* What is hidden from the engine still counts in the run's record. Without features, it is made to keep each seed. */
static void hide(const edge_counters *live, unsigned ignored, int imported) {
    for (int i = 0; (ignored & FEEDBACK_EDGES) != 0 && i < live->span_count; i++) {
        memset(live->edges[i].counters, 0, live->edges[i].count);
    }
    if ((ignored & FEEDBACK_FEATURES) != 0) {
        memset(live->features, 0, FEATURE_COUNT);
        live->features[MAX(imported, 0) % FEATURE_COUNT] = imported >= 0;
    }
}

bool feedback_show(feedback *self, const op_case *c, const verdict *result) {
    run_state *run = self->link->run;
    const job_state *job = self->link->job;
    /* Threads race on the counters, and a run that saw those would not repeat. */
    if (case_work(c) >= THREADED_WORK || variant_uses_threads(job->request.variant)) {
        memset(self->live->edges[0].counters, 0, self->live->edges[0].count);
    }
    if (self->builtin_kernels != NULL && result->outcome != OUTCOME_SKIP) {
        run_builtin_kernels(self, c, result->valid);
    }
    int op = c->op->number;
    features.counters = self->live->features;
    features.seen = run->progress.features_seen[op];
    features.novel = false;
    features_collect(c, result, hit);
    bool new_edges = edge_counters_absorb(self->live, run->progress.edges_seen[job->engine][op]);
    if (new_edges || features.novel) {
        run->progress.edge_counts[job->engine] = self->live->edge_count;
    }
    unsigned ignored = run->orders.search.no_feedback ? ~0U : run->orders.search.ignored_feedback;
    hide(self->live, ignored, job->imported);
    bool novel =
        (new_edges && (ignored & FEEDBACK_EDGES) == 0) || (features.novel && (ignored & FEEDBACK_FEATURES) == 0);
    return novel && (job->imported >= 0 || case_work(c) <= KEPT_WORK);
}
