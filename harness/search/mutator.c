#include "harness/case/wire.h"
#include "harness/search/admission.h"
#include "harness/search/breeding.h"
#include "harness/search/comparisons/walk.h"
#include "harness/search/pick.h"
#include "harness/search/unsupported_filter.h"

#include <xxhash.h>

enum {
    MOST_ATTEMPTS = 40,
    FIRST_CALLS = 200,
    /* Children that go to the target whatever it has declined so far. */
    PROBE_PERCENT = 10,
    /* Without feedback, this many children in a hundred become parents, whatever they did. */
    BLIND_PARENT_PERCENT = 5,
    /* Traced calls that start afresh, and so show comparisons that no step has led to. */
    ORDINARY_PERCENT = 10,
};

struct mutator {
    search_settings settings;
    schedule schedule;
    reservoir *parents;
    unsupported_filter unsupported_filter;
    draft child;
    draft second_parent;
    call_tracer tracing;
    comparison_walk *walks[OP_LIMIT];
    uint64_t child_hash; /* of the last child */
    uint64_t first_seed;
    bool declined_any;
};

mutator *mutator_create(const search_settings *settings) {
    mutator *self = g_new0(mutator, 1);
    self->settings = *settings;
    self->settings.traceable = false;
    schedule_init(&self->schedule, &self->settings);
    self->parents = reservoir_create();
    self->child.settings = &self->settings;
    self->second_parent.settings = &self->settings;
    return self;
}

void mutator_destroy(mutator *self) {
    if (self != NULL) {
        reservoir_destroy(self->parents);
        case_release(&self->child.call);
        case_release(&self->second_parent.call);
        for (int number = 0; number < op_count(); number++) {
            walk_destroy(self->walks[number]);
        }
        g_free(self);
    }
}

void mutator_resume(mutator *self, uint64_t seed) {
    schedule_scramble(&self->schedule, &(rng){seed});
}

void mutator_learn(mutator *self, const op_case *c, bool declined) {
    if (case_work(c) > 0 && !self->settings.no_feedback) {
        unsupported_filter_learn(&self->unsupported_filter, c, declined);
        self->declined_any = self->declined_any || declined;
    }
}

/* libFuzzer offers each child back as the next parent, whatever came of it. Only what it chose to keep counts. */
static void offer(mutator *self, engine_input input) {
    if (!self->settings.no_feedback && input.size > 0 && XXH3_64bits(input.bytes, input.size) != self->child_hash) {
        reservoir_offer(self->parents, input);
    }
}

void mutator_use_tracer(mutator *self, call_tracer tracing) {
    self->tracing = tracing;
    self->settings.traceable = true;
}

static bool breed_traced(mutator *self, const work_order *order) {
    draft *d = &self->child;
    comparison_walk **walk = &self->walks[order->op->number];
    *walk = *walk != NULL ? *walk : walk_create(self->tracing);
    bool made = (order->kind == SHARE_TRACED_LONG && walk_take_long(*walk, d, order->high)) ||
                (!pick_percent(&d->random, ORDINARY_PERCENT) && walk_step(*walk, d));
    /* A large constant multiplies the size, so most walks start tiny. */
    work_order start = {order->op, SHARE_SMALL, 2, MIN(order->high, pick_percent(&d->random, 80) ? 24 : 512), 0};
    if (!made && breed(d, &self->second_parent, self->parents, &start)) {
        walk_learn(*walk, d);
        made = true;
    }
    schedule_charge(&self->schedule, order, walk_take_cost(*walk));
    return made;
}

static size_t make_child(mutator *self, const work_order *order, uint8_t *child, size_t capacity) {
    draft *d = &self->child;
    bool traced = order->kind >= SHARE_TRACED; /* what a declined call was compared with shows the way in */
    bool filtered =
        self->declined_any && order->kind != SHARE_INVALID && !traced && !pick_percent(&d->random, PROBE_PERCENT);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (!(traced ? breed_traced(self, order) : breed(d, &self->second_parent, self->parents, order)) ||
            !search_admits(&self->settings, &d->call)) {
            continue;
        }
        /* Threads race on what a first call sets up only once, and an empty call would not read it. */
        if (self->settings.concurrent && order->turn < FIRST_CALLS && case_work(&d->call) == 0) {
            continue;
        }
        /* Even the narrowest target takes empty calls, so trying again would favour those. */
        if (filtered && attempt < MOST_ATTEMPTS / 2 &&
            (case_work(&d->call) == 0 ? attempt > 0
                                      : unsupported_filter_rejects(&self->unsupported_filter, &d->call))) {
            continue;
        }
        size_t size = wire_encode(&d->call, child, capacity);
        if (size <= capacity) {
            return size;
        }
    }
    breed_small(d, order->op);
    return wire_encode(&d->call, child, capacity);
}

size_t mutator_mutate(mutator *self, engine_input parent, engine_input other, uint64_t seed, uint8_t *child,
                      size_t capacity) {
    offer(self, other);
    offer(self, parent);
    self->child.random.state = random_mix(self->child.random.state ^ seed);
    self->first_seed = self->first_seed != 0 ? self->first_seed : random_mix(seed);
    work_order order = schedule_next(&self->schedule);
    /* Short runs and parallel jobs must not all see the same few real sizes. */
    if (order.kind == SHARE_MODEL || (order.kind == SHARE_WIDE && order.turn > 0)) {
        order.turn += (uint16_t)self->first_seed;
    }
    size_t size = make_child(self, &order, child, capacity);
    schedule_charge(&self->schedule, &order, schedule_cost(&self->settings, &self->child.call));
    self->child_hash = XXH3_64bits(child, size);
    if (self->settings.no_feedback && pick_percent(&self->child.random, BLIND_PARENT_PERCENT)) {
        reservoir_offer(self->parents, (engine_input){child, size});
    }
    return size;
}

size_t mutator_refill(mutator *self, engine_input shape, uint64_t seed, uint8_t *child, size_t capacity) {
    draft *d = &self->child;
    d->random.state = random_mix(d->random.state ^ seed);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (wire_decode(shape.bytes, shape.size, self->settings.memory_limit, &d->call, NULL)) {
            breed_values(d);
            size_t size = search_admits(&self->settings, &d->call) ? wire_encode(&d->call, child, capacity) : 0;
            if (size > 0 && size <= capacity) {
                return size;
            }
        }
    }
    return 0;
}
