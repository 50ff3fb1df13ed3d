#include "harness/search/comparisons/walk.h"

#include "harness/case/limits.h"
#include "harness/case/wire.h"
#include "harness/search/breeding.h"
#include "harness/search/comparisons/edits.h"
#include "harness/search/comparisons/goals.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

enum {
    STEPS = 12, /* before an ordinary call */
    MOST_WORK = 1 << 24,
    /* Nanoseconds for a trace, for each comparison in it, and for each byte of its tensors. */
    TRACE_COST = 60000,
    COMPARISON_COST = 12,
    BYTE_COST = 1,
    STEP_COST = 400000, /* about that of a usual step */
    /* Traces without news, and long calls at one goal, for each further surcharge. */
    PATIENCE = 1000,
    LONG_PATIENCE = 8,
    MOST_SURCHARGE = 7,
};

static const double timeout_cost = 1e9 * TRACE_SECONDS;

struct comparison_walk {
    call_tracer tracing;
    goal_table *goals;
    const comparison_log *log; /* of the latest step, or NULL if that was not traced */
    double cost;
    uint8_t encoded[WIRE_ENGINE_LIMIT];
};

comparison_walk *walk_create(call_tracer tracing) {
    comparison_walk *self = g_new0(comparison_walk, 1);
    self->tracing = tracing;
    self->goals = goal_table_create();
    return self;
}

void walk_destroy(comparison_walk *self) {
    if (self != NULL) {
        goal_table_destroy(self->goals);
        g_free(self);
    }
}

/* Returns whether the call is worth judging. */
static bool trace(comparison_walk *self, draft *d, const comparison_goal *wanted) {
    size_t size = wire_encode(&d->call, self->encoded, sizeof self->encoded);
    if (size > sizeof self->encoded || !search_admits(d->settings, &d->call)) {
        return false;
    }
    self->log = self->tracing.trace(self->tracing.context, (engine_input){self->encoded, size});
    self->cost += TRACE_COST + COMPARISON_COST * (double)self->log->made + BYTE_COST * (double)case_memory(&d->call) +
                  (self->log->ending == TRACE_TIMED_OUT ? timeout_cost : 0);
    return goal_table_learn(self->goals, &d->call, self->log, wanted, &d->random) || self->log->ending != TRACE_WHOLE;
}

static bool go_to(draft *d, const traced_call *call) {
    d->least_work = 0;
    d->most_work = INT32_MAX; /* a call that is cut down to size would miss its aim */
    return wire_decode(g_bytes_get_data(call->encoded, NULL), g_bytes_get_size(call->encoded), INT64_MAX, &d->call,
                       NULL);
}

/* Past a limit, it is mostly the next number. A multiple keeps to a rule of alignment that was tested before. */
static int64_t aim_at(const traced_call *call, int place, comparison_side side, rng *random) {
    int64_t wanted = call->entries[place].wanted;
    if (side == SIDE_EQUAL || wanted < 0 || wanted > INT32_MAX) {
        return wanted;
    }
    int64_t unit = INT64_C(1) << pick_between(random, 3, 7);
    int64_t other = call->entries[random_below(random, call->count)].wanted;
    int64_t below[] = {wanted - 1, wanted / 2, 1};
    int64_t above[] = {wanted + 1, wanted + 1, wanted + 1, (wanted / unit + 1) * unit,
                       wanted * (other > 1 && other < 64 ? other : 2)};
    return side == SIDE_BELOW ? PICK(random, below) : PICK(random, above);
}

static bool is_affordable(const draft *d, const traced_call *start) {
    return case_work(&d->call) <= 4 * start->work + SHORT_CALL_WORK;
}

static bool edit_from(draft *d, const traced_call *call, int place, int64_t aim) {
    return go_to(d, call) && edit_toward(d, PICK(&d->random, call->entries[place].observed), aim);
}

/* A guess is often wrong, so one that makes the call much dearer is first tried on a small scale. */
static bool approach(draft *d, const traced_call *call, int place, comparison_side side) {
    int64_t observed = CLAMP(call->entries[place].observed[0], 0, INT32_MAX);
    return edit_from(d, call, place, aim_at(call, place, side, &d->random)) &&
           (is_affordable(d, call) ||
            (edit_from(d, call, place, observed + 1 + MAX(observed, 1)) && is_affordable(d, call)));
}

/* Without a branch between them, two tests are both made on every call, and only their nearness ties them. */
static bool approach_neighbour(draft *d, const comparison_goal *goal) {
    int first = MAX(goal->place - NEARBY_COMPARISONS, 0);
    uint32_t unmet = 0;
    for (int place = first; place < MIN(goal->place + NEARBY_COMPARISONS + 1, goal->start->count); place++) {
        bool is_met = (goal->start->entries[place].sides & 1 << SIDE_EQUAL) != 0;
        unmet |= (uint32_t)(place != goal->place && !is_met) << (place - first);
    }
    comparison_side side = pick_percent(&d->random, 80) ? SIDE_EQUAL : SIDE_ABOVE;
    return unmet != 0 && approach(d, goal->start, first + pick_bit(&d->random, unmet), side);
}

static bool vary(draft *d, const traced_call *call) {
    if (!go_to(d, call)) {
        return false;
    }
    if (pick_percent(&d->random, call->work > SHORT_CALL_WORK ? 40 : 20)) {
        draft_lift(d);
        edit_widen(d);
        breed_values(d);
    } else {
        breed_variant(d);
    }
    return is_affordable(d, call);
}

/* A start that is cheaper makes every later step from it so. */
static bool thin_out(draft *d, const traced_call *call) {
    if (!go_to(d, call)) {
        return false;
    }
    draft_lift(d);
    edit_thin_out(d, -1);
    return case_work(&d->call) < call->work;
}

static bool make_step(draft *d, const comparison_goal *goal) {
    if (goal->start->work > WORK_WORTH_THINNING && pick_percent(&d->random, 30) && thin_out(d, goal->start)) {
        return true;
    }
    if (!goal->reached && pick_percent(&d->random, 85)) {
        return approach(d, goal->start, goal->place, goal->side);
    }
    return (goal->reached && pick_percent(&d->random, 30) && approach_neighbour(d, goal)) || vary(d, goal->start);
}

static void finish_values(draft *d) {
    if (!fills_present(d)) {
        fills_generate(d);
    }
    fills_finish(d);
}

/* Returns whether the step in `d->call` is worth judging. */
static bool trace_step(comparison_walk *self, draft *d, const comparison_goal *goal) {
    self->log = NULL;
    if (case_work(&d->call) > MOST_WORK) {
        return false;
    }
    finish_values(d);
    return trace(self, d, goal);
}

/* A guess that moved the number and missed, as with a wrong tile size, is mostly right the second time. */
static bool correct(comparison_walk *self, draft *d, const comparison_goal *goal, comparison before) {
    for (int i = 0; !goal->reached && goal->start != NULL && self->log != NULL && i < self->log->count; i++) {
        const comparison *entry = &self->log->entries[i];
        if (entry->key == before.key && entry->observed[0] != before.observed[0]) {
            return edit_toward(d, entry->observed[0], aim_at(goal->start, goal->place, goal->side, &d->random));
        }
    }
    return false;
}

/* A walk that finds nothing new is charged more and more, which leaves the run's time to the other shares. */
static double surcharge(double cost, int64_t times) {
    return cost * (double)MIN(times, MOST_SURCHARGE);
}

bool walk_step(comparison_walk *self, draft *d) {
    for (int step = 0; step < STEPS && self->cost < timeout_cost; step++) {
        comparison_goal *goal = goal_table_next(self->goals);
        if (goal == NULL) {
            break;
        }
        comparison before = goal->start->entries[goal->place];
        double cost_before = self->cost;
        bool is_worth_judging = make_step(d, goal) && (trace_step(self, d, goal) ||
                                                       (correct(self, d, goal, before) && trace_step(self, d, goal)));
        bool is_judged = is_worth_judging && case_work(&d->call) <= SHORT_CALL_WORK;
        double cost = self->cost - cost_before + (is_judged ? schedule_cost(d->settings, &d->call) : 0);
        goal->steps++;
        goal->effort += 1 + cost / STEP_COST;
        self->cost += surcharge(cost, goal_table_calls_without_news(self->goals) / PATIENCE);
        if (is_judged) {
            return true;
        }
    }
    return false;
}

bool walk_take_long(comparison_walk *self, draft *d, int64_t most_work) {
    comparison_goal *goal = goal_table_next_long(self->goals, most_work);
    for (int step = 0; goal != NULL && goal->start != NULL && step < STEPS; step++) {
        /* A short call's values may leave a long one's sums too wide to judge, so it gets new ones if it can. */
        bool is_varied = (goal->long_calls > 0 || pick_percent(&d->random, 30)) && vary(d, goal->start);
        if (!is_varied && go_to(d, goal->start) && step < STEPS / 2) {
            breed_values(d);
        }
        finish_values(d);
        if (case_work(&d->call) <= most_work && trace(self, d, goal)) {
            self->cost += surcharge(schedule_cost(d->settings, &d->call), goal->long_calls / LONG_PATIENCE);
            goal_table_count_long(self->goals, self->log->entries, self->log->count);
            return true;
        }
    }
    if (goal != NULL) {
        goal->long_calls++;
    }
    return false;
}

void walk_learn(comparison_walk *self, draft *d) {
    trace(self, d, NULL);
}

double walk_take_cost(comparison_walk *self) {
    double cost = self->cost;
    self->cost = 0;
    return cost;
}
