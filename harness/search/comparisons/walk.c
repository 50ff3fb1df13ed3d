#include "harness/search/comparisons/walk.h"

#include "harness/case/wire.h"
#include "harness/search/comparisons/edits.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

#include <math.h>

enum {
    STEPS = 8,       /* after the last new comparison */
    MOST_STEPS = 40, /* in all */
    ATTEMPTS = 12,
    NEARBY = 3,
    TINY = 16,
    /* Effort is counted in small cases. */
    ELEMENTS_A_STEP = 1 << 12,
    COMPARISONS_A_STEP = 1 << 14,
    CREDIT = 24,
};

/* All that is known of one comparison. */
typedef struct {
    int64_t wanted;
    int64_t first_observed;
    bool is_constant; /* as far as is known; only those are goals */
    bool varies;
    bool ever_met;
    int64_t effort;  /* spent on it; the least goes next */
    GBytes *witness; /* until it is met, a case that reached it: the first, or a tiny one */
} goal_state;

struct comparison_walk {
    GHashTable *goals; /* of goal_state, by key */
    op_case c;
    comparison_log log;
    int steps_left;
    int steps_taken;
    int focus;        /* the place in the log of what the walk last came closer to, or returned to; or -1 */
    goal_state *goal; /* of the latest case, or NULL for an ordinary one */
    double distance;  /* from the goal before that case; infinite for its witness */
};

static void free_goal(void *goal) {
    g_bytes_unref(((goal_state *)goal)->witness);
    g_free(goal);
}

comparison_walk *walk_create(void) {
    comparison_walk *self = g_new0(comparison_walk, 1);
    self->goals = g_hash_table_new_full(NULL, NULL, NULL, free_goal);
    return self;
}

void walk_destroy(comparison_walk *self) {
    if (self != NULL) {
        case_release(&self->c);
        g_hash_table_unref(self->goals);
        g_free(self);
    }
}

static goal_state *goal_of(const comparison_walk *self, const comparison *entry) {
    return g_hash_table_lookup(self->goals, GUINT_TO_POINTER(entry->key));
}

static double distance(const comparison *entry) {
    return entry->met ? 0 : fabs((double)entry->wanted - (double)entry->observed[0]);
}

/* What has been met before matters mostly beside the focus, since the tests of one expression must hold together. */
static const comparison *choose_goal(const comparison_walk *self, rng *random) {
    bool prefer_nearby = self->focus >= 0 && pick_percent(random, 70);
    const comparison *best = NULL;
    double least = INFINITY;
    for (int i = 0; i < self->log.count; i++) {
        const comparison *entry = &self->log.entries[i];
        const goal_state *goal = entry->met ? NULL : goal_of(self, entry);
        if (goal != NULL && goal->is_constant) {
            double weight = prefer_nearby && ABS(i - self->focus) <= NEARBY ? 0.1 : goal->ever_met ? 8 : 1;
            double score = weight * ((double)goal->effort + 1 + random_fraction(random));
            best = score < least ? entry : best;
            least = MIN(score, least);
        }
    }
    return best;
}

/* The number itself; a neighbour, to pass a limit; or a multiple, by a small number or by another that is compared. */
static int64_t choose_aim(const comparison_walk *self, rng *random, const goal_state *goal) {
    int64_t wanted = goal->wanted;
    int64_t other = self->log.entries[random_below(random, self->log.count)].wanted;
    if (pick_percent(random, goal->ever_met ? 50 : 90) || wanted < 0 || wanted > INT32_MAX) {
        return wanted;
    }
    int64_t aims[] = {wanted + 1,
                      wanted + 1,
                      wanted + 1,
                      wanted - 1,
                      wanted * pick_between(random, 2, 4),
                      wanted * CLAMP(other, 1, INT32_MAX)};
    return PICK(random, aims);
}

/* A comparison deep in the target is seldom reached by chance, so half of the walks start where one was. */
static bool return_to_witness(comparison_walk *self, draft *d) {
    GHashTableIter all;
    void *value = NULL;
    goal_state *best = NULL;
    for (g_hash_table_iter_init(&all, self->goals); g_hash_table_iter_next(&all, NULL, &value);) {
        goal_state *goal = value;
        best = goal->witness != NULL && (best == NULL || goal->effort < best->effort) ? goal : best;
    }
    self->goal = pick_percent(&d->random, 50) ? best : NULL;
    self->distance = INFINITY;
    return self->goal != NULL && wire_decode(g_bytes_get_data(best->witness, NULL), g_bytes_get_size(best->witness),
                                             INT64_MAX, &d->call, NULL);
}

bool walk_step(comparison_walk *self, draft *d) {
    bool going_on = self->steps_left-- > 0 && self->steps_taken++ < MOST_STEPS;
    for (int attempt = 0; going_on && attempt < ATTEMPTS; attempt++) {
        const comparison *entry = choose_goal(self, &d->random);
        if (entry == NULL) {
            break;
        }
        goal_state *goal = goal_of(self, entry);
        /* A long case must be saved up for, and one for a comparison that was met already gets no credit. */
        int64_t affordable = (++goal->effort + (goal->ever_met ? 0 : CREDIT)) * ELEMENTS_A_STEP;
        case_copy(&d->call, &self->c);
        if (edit_toward(d, PICK(&d->random, entry->observed), choose_aim(self, &d->random, goal)) &&
            case_work(&d->call) <= MIN(affordable, d->most_work)) {
            fills_finish(d);
            self->goal = goal;
            self->distance = distance(entry);
            return true;
        }
    }
    self->steps_left = 0;
    return return_to_witness(self, d);
}

/* A variable counts as a constant once it has kept its value while the other side changed. Returns whether this one
 * has just become a goal. */
static bool note(comparison_walk *self, const comparison *entry, const op_case *c, GBytes **encoded) {
    goal_state *goal = goal_of(self, entry);
    if (goal == NULL) {
        goal = g_memdup2(&(goal_state){.wanted = entry->wanted, .first_observed = entry->observed[0]}, sizeof *goal);
        g_hash_table_insert(self->goals, GUINT_TO_POINTER(entry->key), goal);
    }
    bool was_constant = goal->is_constant;
    goal->varies = goal->varies || entry->wanted != goal->wanted;
    goal->is_constant =
        !goal->varies && (was_constant || entry->is_literal || entry->observed[0] != goal->first_observed);
    goal->ever_met = goal->ever_met || entry->met;
    bool is_open = goal->is_constant && !goal->ever_met;
    if (!is_open || !was_constant || case_work(c) <= TINY) {
        *encoded = is_open && *encoded == NULL ? wire_encode_bytes(c) : *encoded;
        g_bytes_unref(goal->witness);
        goal->witness = is_open ? g_bytes_ref(*encoded) : NULL;
    }
    return is_open && !was_constant;
}

void walk_learn(comparison_walk *self, const op_case *c, const comparison_log *log) {
    g_autoptr(GBytes) encoded = NULL;
    bool starts = self->goal == NULL || isinf(self->distance);
    bool news = false;
    int focus = -1;
    for (int i = 0; i < log->count; i++) {
        const comparison *entry = &log->entries[i];
        news = note(self, entry, c, &encoded) || news;
        focus = goal_of(self, entry) == self->goal && distance(entry) < self->distance ? i : focus;
    }
    if (self->goal != NULL) {
        self->goal->effort += starts + case_work(c) / ELEMENTS_A_STEP + log->made / COMPARISONS_A_STEP;
    }
    if (starts || news || focus >= 0) {
        self->steps_left = starts || news ? STEPS : MAX(self->steps_left, STEPS / 4);
        self->steps_taken = starts ? 0 : self->steps_taken;
        self->focus = focus;
        case_copy(&self->c, c);
        self->log.count = log->count;
        memcpy(self->log.entries, log->entries, (size_t)log->count * sizeof *log->entries);
    }
}
