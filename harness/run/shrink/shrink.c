#include "harness/run/shrink/shrink.h"

#include "harness/case/circumstances.h"
#include "harness/case/limits.h"
#include "harness/case/wire.h"
#include "harness/run/findings/frequency.h"
#include "harness/run/shrink/shrinker.h"

#include <xxhash.h>

/* Later rounds seldom gain anything. */
enum { MOST_ROUNDS = 5 };

/* So that a fault which comes only sometimes does not become rarer as it shrinks. */
enum { FAILURES_IN_A_ROW = 4 };

static const double first_soft_timeout = 0.1;
static const double soft_timeout_per_element = 2e-7;

bool shrinker_stopped(const shrinker *self) {
    return self->error != NULL || cutoff_passed(self->stop);
}

op_case *shrinker_draft(shrinker *self) {
    case_copy(&self->candidate, self->best);
    return &self->candidate;
}

static bool is_new(shrinker *self, const op_case *c) {
    g_autoptr(GBytes) bytes = wire_encode_bytes(c);
    uint64_t hash = XXH3_64bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    for (guint i = 0; i < calls_count(c->around.earlier); i++) {
        hash = hash * 31 + g_bytes_hash(c->around.earlier->pdata[i]);
    }
    for (guint i = 0; i < calls_count(c->around.concurrent); i++) {
        hash = hash * 37 + g_bytes_hash(c->around.concurrent->pdata[i]);
    }
    return g_hash_table_add(self->tried, g_memdup2(&hash, sizeof hash));
}

/* A target that is sent no invalid calls must not get one from here. */
bool shrinker_is_like(shrinker *self, const op_case *c, const char *broken_rule) {
    return case_check_size(c, session_settings(self->checking)->memory_limit, NULL) && case_check_overlap(c, NULL) &&
           g_strcmp0(case_broken_rule(c), broken_rule) == 0;
}

static const finding *check(shrinker *self, const op_case *c) {
    double own_timeout = session_settings(self->checking)->timeout;
    if (self->soft_timeout > 0) {
        double limit = settings_call_limit(session_settings(self->checking), c);
        session_set_timeout(self->checking,
                            MIN(limit, self->soft_timeout + soft_timeout_per_element * (double)case_work(c)));
    }
    bool checked = session_check(self->checking, c, &self->request, &self->result, NULL, &self->error);
    if (self->soft_timeout > 0) {
        session_set_timeout(self->checking, own_timeout);
    }
    if (checked && self->takes_any_key && self->result.finding_count > 0) {
        return &self->result.findings[0];
    }
    return checked && self->result.fatal_earlier_call == 0 ? verdict_find(&self->result, self->found.key) : NULL;
}

/* Checks the whole case with the candidate in its place, and keeps it so if it still fails. */
static bool still_fails(shrinker *self) {
    g_autoptr(GPtrArray) before = self->list != NULL ? g_steal_pointer(self->list) : NULL;
    if (before != NULL) {
        *self->list = calls_splice(before, self->position, 1, &self->candidate);
    }
    const op_case *c = before != NULL ? self->whole : &self->candidate;
    const finding *again = check(self, c);
    for (int failures = 1; again != NULL && c->around.tries > 0 && failures < FAILURES_IN_A_ROW; failures++) {
        again = check(self, c);
    }
    if (before == NULL && again != NULL) {
        self->found = *again;
    } else if (before != NULL && again == NULL) {
        calls_set(self->list, g_steal_pointer(&before));
    }
    return again != NULL;
}

static void take_candidate(shrinker *self) {
    op_case replaced = *self->best;
    *self->best = self->candidate;
    self->candidate = replaced;
    self->gains++;
}

bool shrinker_offer_calls(shrinker *self) {
    op_case *candidate = &self->candidate;
    if (shrinker_stopped(self)) {
        return false;
    }
    if (!shrinker_is_like(self, candidate, self->broken_rule)) {
        if (case_has_recordings(candidate)) {
            return false;
        }
        case_infer_outputs(candidate);
        if (!shrinker_is_like(self, candidate, self->broken_rule)) {
            return false;
        }
    }
    case_lay_out_in_place(candidate);
    bool taken = is_new(self, candidate) && still_fails(self);
    if (taken) {
        take_candidate(self);
    }
    return taken;
}

bool shrinker_offer(shrinker *self) {
    circumstances_copy(&self->candidate.around, &self->best->around);
    return shrinker_offer_calls(self);
}

static void shrink_one_call(shrinker *self) {
    g_hash_table_remove_all(self->tried);
    is_new(self, self->best);
    shrink_to_cell(self);
    int64_t gains = -1;
    for (int round = 0; round < MOST_ROUNDS && gains != self->gains; round++) {
        gains = self->gains;
        shrink_layouts(self);
        shrink_recipes(self);
        shrink_attributes(self);
        shrink_shapes(self);
        shrink_values(self);
    }
}

/* The finding's place tells nothing about these calls. */
static void shrink_other_calls(shrinker *self, GPtrArray **list) {
    g_auto(op_case) call = {0};
    shrinker own = *self;
    self->best = &call;
    self->list = list;
    self->found.slot = -1;
    for (self->position = 0; self->position < calls_count(*list) && !shrinker_stopped(self); self->position++) {
        calls_get(*list, self->position, &call);
        self->broken_rule = case_broken_rule(&call);
        shrink_one_call(self);
    }
    self->best = self->whole;
    self->list = NULL;
    self->found = own.found;
    self->broken_rule = own.broken_rule;
}

static void try_out_of_place(shrinker *self) {
    if (case_is_in_place(self->best)) {
        memset(shrinker_draft(self)->around.in_place, 0, sizeof self->best->around.in_place);
        shrinker_offer_calls(self);
    }
}

static void run_passes(shrinker *self) {
    g_hash_table_remove_all(self->tried);
    shrink_drop_calls(self);
    try_out_of_place(self);
    shrink_calls_together(self);
    shrink_one_call(self);
    if (self->whole->around.earlier != NULL || self->whole->around.concurrent != NULL) {
        int64_t gains = self->gains;
        shrink_other_calls(self, &self->whole->around.earlier);
        shrink_other_calls(self, &self->whole->around.concurrent);
        if (self->gains > gains) {
            run_passes(self);
        }
    }
}

/* A short limit makes the search quick, but only the real one tells a hang from a slow call. */
static void shrink_hang(shrinker *self) {
    g_auto(op_case) original = {0};
    case_copy(&original, self->best);
    finding found = self->found;
    double soft_timeout = first_soft_timeout;
    while (!shrinker_stopped(self)) {
        self->soft_timeout = soft_timeout;
        self->gains = 0;
        run_passes(self);
        self->soft_timeout = 0;
        if (self->gains == 0 || (self->error == NULL && check(self, self->best) != NULL)) {
            return;
        }
        case_copy(self->best, &original);
        self->found = found;
        soft_timeout *= 8;
    }
}

static void shrink_recording(shrinker *self) {
    finding found = self->found;
    bool cut = false;
    for (int i = 0; i < found.sample_count && !cut; i++) {
        case_isolate(&self->candidate, self->best, found.slot, found.samples[i].index);
        cut = shrinker_offer(self);
    }
    /* Alone, an element may fit a known mistake that the rest of the recording ruled out. */
    if (!cut && found.kind == KIND_WRONG_VALUE) {
        g_hash_table_remove_all(self->tried);
        case_isolate(&self->candidate, self->best, found.slot, found.index);
        self->takes_any_key = true;
        cut = shrinker_offer(self);
        self->takes_any_key = false;
    }
    for (int axis = case_frame(self->best).rank - 1; cut && axis >= 0; axis--) {
        if (case_frame(self->best).rank > 1 && case_drop_axis(shrinker_draft(self), axis)) {
            shrinker_offer(self);
        }
    }
}

/* Candidates are checked one after another in one worker, and each only once. What comes of that must also fail in a
 * fresh one, time after time, or the case stays as it was. */
static void shrink_live(shrinker *self) {
    op_case *c = self->whole;
    g_auto(op_case) original = {0};
    case_drop_recordings(c);
    case_copy(&original, c);
    c->around.tries = MIN(c->around.tries, 1);
    (self->found.kind == KIND_HANG ? shrink_hang : run_passes)(self);
    bool steady = false;
    if (self->error == NULL && self->gains > 0) {
        frequency_is_steady(self->checking, c, &self->found, &steady, &self->error);
    }
    c->around.tries = original.around.tries;
    if (!steady) {
        case_copy(c, &original);
    }
}

bool shrink_case(session *checking, op_case *c, const finding *found, double seconds, GError **error) {
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    shrinker self = {
        .whole = c,
        .best = c,
        .found = *found,
        .checking = checking,
        .request = {.skip_targets = ~(UINT32_C(1) << found->target)},
        .broken_rule = case_broken_rule(c),
        .tried = tried,
        .stop = cutoff_after(seconds),
    };
    g_strlcpy(self.request.variant, found->variant, sizeof self.request.variant);
    if (session_settings(checking)->targets[found->target].kind == TARGET_RECORDED) {
        shrink_recording(&self);
    } else {
        shrink_live(&self);
    }
    case_release(&self.candidate);
    if (self.error != NULL) {
        g_propagate_error(error, self.error);
    }
    return self.error == NULL;
}
