#include "harness/search/comparisons/goals.h"

#include "harness/case/wire.h"
#include "harness/search/pick.h"

#include <math.h>

enum {
    TINY = 32,
    MOST_CONSTANTS = 4096,
};

/* All that is known of one comparison. */
typedef struct {
    int64_t wanted;
    int64_t first_observed;
    bool wanted_varies;
    bool observed_varies;
    comparison_goal *goals; /* one for each side, once `wanted` counts as a constant */
} comparison_state;

struct goal_table {
    GHashTable *states;   /* of comparison_state, by key */
    GPtrArray *constants; /* the states that have goals */
    int64_t calls_without_news;
};

/* A call that is being learned from. It is copied only if some goal keeps it. */
typedef struct {
    const op_case *c;
    const comparison_log *log;
    int64_t work;
    traced_call *copy;
} latest_call;

static void clear_call(void *call) {
    g_bytes_unref(((traced_call *)call)->encoded);
}

static void release(traced_call *call) {
    if (call != NULL) {
        g_rc_box_release_full(call, clear_call);
    }
}

static void start_at(comparison_goal *goal, latest_call *latest, int place) {
    if (latest->copy == NULL) {
        size_t size = (size_t)latest->log->count * sizeof(comparison);
        latest->copy = g_rc_box_alloc(sizeof(traced_call) + size);
        *latest->copy = (traced_call){wire_encode_bytes(latest->c), latest->work, latest->log->count};
        memcpy(latest->copy->entries, latest->log->entries, size);
    }
    release(goal->start);
    goal->start = g_rc_box_acquire(latest->copy);
    goal->place = place;
}

static void forget_starts(comparison_state *state) {
    for (int side = 0; state->goals != NULL && side < SIDE_COUNT; side++) {
        release(g_steal_pointer(&state->goals[side].start));
    }
}

static void free_state(void *state) {
    forget_starts(state);
    g_free(((comparison_state *)state)->goals);
    g_free(state);
}

goal_table *goal_table_create(void) {
    goal_table *self = g_new0(goal_table, 1);
    self->states = g_hash_table_new_full(NULL, NULL, NULL, free_state);
    self->constants = g_ptr_array_new();
    return self;
}

void goal_table_destroy(goal_table *self) {
    if (self != NULL) {
        g_ptr_array_unref(self->constants);
        g_hash_table_unref(self->states);
        g_free(self);
    }
}

/* A variable counts as a constant once it has kept its value while the other side changed. NULL if this is none. */
static comparison_state *constant_of(goal_table *self, const comparison *entry) {
    comparison_state *state = g_hash_table_lookup(self->states, GUINT_TO_POINTER(entry->key));
    if (state == NULL) {
        state = g_new(comparison_state, 1);
        *state = (comparison_state){.wanted = entry->wanted, .first_observed = entry->observed[0]};
        g_hash_table_insert(self->states, GUINT_TO_POINTER(entry->key), state);
    }
    state->observed_varies = state->observed_varies || entry->observed[0] != state->first_observed;
    state->wanted_varies = state->wanted_varies || entry->wanted != state->wanted;
    if (state->wanted_varies) {
        forget_starts(state);
        return NULL;
    }
    if (state->goals == NULL && (entry->is_literal || state->observed_varies) &&
        self->constants->len < MOST_CONSTANTS) {
        state->goals = g_new0(comparison_goal, SIDE_COUNT);
        for (comparison_side side = 0; side < SIDE_COUNT; side++) {
            state->goals[side].side = side;
        }
        g_ptr_array_add(self->constants, state);
    }
    return state->goals != NULL ? state : NULL;
}

static int equal_nearby(const comparison *entries, int count, int place) {
    int equal = 0;
    for (int i = MAX(place - NEARBY_COMPARISONS, 0); i < MIN(place + NEARBY_COMPARISONS + 1, count); i++) {
        equal += entries[i].sides == 1 << SIDE_EQUAL;
    }
    return equal;
}

/* A start is better if it is cheaper. One that costs about the same takes over by chance, since the old one may lead
 * nowhere. The tests of one expression must hold together, so a goal that is reached keeps those that hold beside it.
 */
static bool is_better_start(const comparison_goal *goal, const latest_call *latest, int place, rng *random) {
    const traced_call *old = goal->start;
    if (old == NULL || old->work == 0 || latest->work == 0) {
        return old == NULL || latest->work > 0;
    }
    int gained = equal_nearby(latest->log->entries, latest->log->count, place) -
                 equal_nearby(old->entries, old->count, goal->place);
    if (goal->reached && gained != 0 && MAX(latest->work, old->work) <= SHORT_CALL_WORK) {
        return gained > 0;
    }
    return latest->work < old->work || (latest->work <= old->work + TINY && pick_percent(random, 25));
}

static bool is_on_side(const comparison *entry, const comparison_goal *goal) {
    return (entry->sides >> goal->side & 1) != 0;
}

/* Returns whether the call is the first to reach the goal. */
static bool learn_side(comparison_goal *goal, latest_call *latest, int place, rng *random) {
    const comparison *entry = &latest->log->entries[place];
    bool is_first = is_on_side(entry, goal) && !goal->reached;
    goal->in_loop = goal->in_loop || entry->observed[0] != entry->observed[1];
    goal->reached = goal->reached || is_first;
    goal->effort = is_first ? 0 : goal->effort + is_on_side(entry, goal);
    if (is_first || (goal->reached == is_on_side(entry, goal) && is_better_start(goal, latest, place, random))) {
        start_at(goal, latest, place);
    }
    return is_first;
}

bool goal_table_learn(goal_table *self, const op_case *c, const comparison_log *log, const comparison_goal *wanted,
                      rng *random) {
    latest_call latest = {c, log, case_work(c), NULL};
    bool is_worth_judging = false;
    self->calls_without_news++;
    for (int place = 0; place < log->count; place++) {
        comparison_state *state = constant_of(self, &log->entries[place]);
        if (state == NULL) {
            continue;
        }
        /* Extents, strides and counts are seldom below 1. */
        for (comparison_side side = state->wanted <= 1 ? SIDE_EQUAL : SIDE_BELOW; side < SIDE_COUNT; side++) {
            comparison_goal *goal = &state->goals[side];
            bool is_first = learn_side(goal, &latest, place, random);
            self->calls_without_news = is_first ? 0 : self->calls_without_news;
            is_worth_judging |= is_first || (goal == wanted && is_on_side(&log->entries[place], goal));
            /* What no call has changed is a loop's first count, or the like. */
            goal->effort += state->observed_varies || goal->reached ? 0 : 0.05;
        }
    }
    release(latest.copy);
    return is_worth_judging;
}

int64_t goal_table_calls_without_news(const goal_table *self) {
    return self->calls_without_news;
}

/* A side that many steps have missed is likely out of reach. */
static double trace_rank(const comparison_goal *goal, G_GNUC_UNUSED int64_t most_work) {
    return (goal->effort + 1) * (goal->reached ? 1 : 1 + goal->steps / 16.0) * (goal->in_loop ? 8 : 1);
}

/* The cheap go first, but each has only a few turns before one that is far dearer. */
static double long_rank(const comparison_goal *goal, int64_t most_work) {
    int64_t work = goal->start->work;
    bool waits = goal->reached && work > SHORT_CALL_WORK && work <= most_work;
    return waits ? (double)work * pow(1 + goal->long_calls, 3) * (goal->in_loop ? 16 : 1) : INFINITY;
}

static comparison_goal *lowest(const goal_table *self, double (*rank_of)(const comparison_goal *, int64_t),
                               int64_t most_work) {
    comparison_goal *best = NULL;
    double least = INFINITY;
    for (guint i = 0; i < self->constants->len; i++) {
        const comparison_state *state = self->constants->pdata[i];
        for (comparison_goal *goal = state->goals; goal < state->goals + SIDE_COUNT; goal++) {
            double rank = goal->start != NULL ? rank_of(goal, most_work) : INFINITY;
            best = rank < least ? goal : best;
            least = MIN(rank, least);
        }
    }
    return best;
}

comparison_goal *goal_table_next(const goal_table *self) {
    return lowest(self, trace_rank, 0);
}

comparison_goal *goal_table_next_long(const goal_table *self, int64_t most_work) {
    return lowest(self, long_rank, most_work);
}

void goal_table_count_long(goal_table *self, const comparison *entries, int count) {
    for (const comparison *entry = entries; entry < entries + count; entry++) {
        const comparison_state *state = g_hash_table_lookup(self->states, GUINT_TO_POINTER(entry->key));
        for (int side = 0; state != NULL && state->goals != NULL && side < SIDE_COUNT; side++) {
            state->goals[side].long_calls += is_on_side(entry, &state->goals[side]);
        }
    }
}
