#include "harness/run/job/input_source.h"

#include "harness/base/random.h"
#include "harness/run/job/tracer.h"
#include "harness/search/twins.h"

#include <math.h>

/* A seed may lead to a second fault, so a few cheap crashes on others like it do not hold it back. */
enum { MOST_ATTEMPTS = 256, SHAPE_CANDIDATES = 200, DEBT_TOLERATED_FOR_IMPORTS = 8 * COST_CRASH };

struct input_source {
    const exchange *link;
    mutator *changes;
    tracer *tracing;
    rng random;
    twin_maker *twins;
    int next_import;
    int inherited; /* entries before this are imported even if this job found them: it was in an earlier process */
    op_case c;
    uint8_t candidate[WIRE_ENGINE_LIMIT];
};

input_source *input_source_create(const exchange *link) {
    input_source *self = g_new0(input_source, 1);
    self->link = link;
    self->changes = mutator_create(&link->run->orders.search);
    self->tracing = tracer_create(link->run);
    if (link->run->orders.search.traceable) {
        mutator_use_tracer(self->changes, (call_tracer){tracer_trace, self->tracing});
    }
    self->random.state = link->job->seed;
    self->twins = twin_maker_create(&link->run->orders.search, link->job->seed);
    self->inherited = link->run->orders.corpus.count;
    if (link->job->crashes.deaths > 0) {
        mutator_resume(self->changes, link->job->seed);
    }
    return self;
}

void input_source_destroy(input_source *self) {
    mutator_destroy(self->changes);
    tracer_destroy(self->tracing);
    case_release(&self->c);
    twin_maker_destroy(self->twins);
    g_free(self);
}

static bool decode(input_source *self, engine_input input) {
    return wire_decode(input.bytes, input.size, self->link->run->orders.search.memory_limit, &self->c, NULL);
}

static size_t mutate(input_source *self, engine_input parent, engine_input other, uint8_t *child) {
    backoff *crashes = &self->link->job->crashes;
    if (crashes->deaths == 0) {
        return mutator_mutate(self->changes, parent, other, random_bits(&self->random), child, WIRE_ENGINE_LIMIT);
    }
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        size_t size = mutator_mutate(self->changes, parent, other, random_bits(&self->random), self->candidate,
                                     WIRE_ENGINE_LIMIT);
        if (decode(self, (engine_input){self->candidate, size}) && backoff_admits(crashes, &self->c, 0)) {
            memcpy(child, self->candidate, size);
            return size;
        }
    }
    child[0] = 0;
    return 1;
}

/* 0 if the entry is of no use to this run. One that may not be run as it is can still be a parent. */
static size_t import(input_source *self, int index, uint8_t *child) {
    const run_state *run = self->link->run;
    engine_input entry = feed_input(&run->orders.corpus, index);
    bool own = index >= self->inherited && run->orders.corpus.entries[index].origin == self->link->job_number;
    if (own || !decode(self, entry) || !op_set_has(run->orders.search.ops, self->c.op)) {
        return 0;
    }
    if (!search_admits(&run->orders.search, &self->c) ||
        !backoff_admits(&self->link->job->crashes, &self->c, DEBT_TOLERATED_FOR_IMPORTS)) {
        return run->orders.prune ? 0 : mutate(self, entry, (engine_input){0}, child);
    }
    self->link->job->imported = index;
    memcpy(child, entry.bytes, entry.size);
    return entry.size;
}

/* The case may have run in another process. */
static void learn(input_source *self) {
    job_state *job = self->link->job;
    engine_input last = {job->input, job->size};
    if (job->has_last_outcome && decode(self, last)) {
        mutator_learn(self->changes, &self->c, job->last_outcome == OUTCOME_SKIP);
    }
    job->has_last_outcome = false;
}

static size_t choose_new_shape(input_source *self, engine_input parent, engine_input other, uint8_t *child) {
    g_autofree uint8_t *offered = g_malloc(WIRE_ENGINE_LIMIT);
    size_t best_size = mutate(self, parent, other, offered);
    memcpy(child, offered, best_size);
    double best = -INFINITY;
    for (int i = 0; i < SHAPE_CANDIDATES; i++) {
        size_t size = mutate(self, (engine_input){0}, (engine_input){0}, offered);
        double worth = decode(self, (engine_input){offered, size})
                           ? shape_pool_worth(&self->link->job->shapes, &self->c)
                           : -INFINITY;
        if (worth > best) {
            best = worth;
            best_size = size;
            memcpy(child, offered, size);
        }
    }
    return best_size;
}

/* 0 if any case will do. */
static size_t spare_compiles(input_source *self, engine_input parent, engine_input other, uint8_t *child) {
    const shape_pool *pool = &self->link->job->shapes;
    pool_wish wish = self->link->run->orders.prune ? POOL_ANY_CASE : shape_pool_wish(pool);
    if (wish != POOL_OLD_SHAPE) {
        return wish == POOL_BEST_NEW_SHAPE ? choose_new_shape(self, parent, other, child) : 0;
    }
    int turn = shape_pool_next(pool);
    engine_input shape = {pool->shapes[turn].bytes, pool->shapes[turn].size};
    return mutator_refill(self->changes, shape, random_bits(&self->random), child, WIRE_ENGINE_LIMIT);
}

/* 0 if the last call is not to have one. */
static size_t make_twin(input_source *self, uint8_t *child) {
    job_state *job = self->link->job;
    const op_case *twin = twin_maker_next(self->twins, (engine_input){job->input, job->size});
    bool wanted = twin != NULL && wire_encode(twin, NULL, 0) <= WIRE_ENGINE_LIMIT &&
                  (job->crashes.deaths == 0 || backoff_admits(&job->crashes, twin, 0));
    return wanted ? wire_encode(twin, child, WIRE_ENGINE_LIMIT) : 0;
}

size_t input_source_next(input_source *self, engine_input parent, engine_input other, uint8_t *child) {
    job_state *job = self->link->job;
    learn(self);
    job->imported = -1;
    size_t spared = spare_compiles(self, parent, other, child);
    if (spared > 0) {
        return spared;
    }
    while (self->next_import < self->link->run->orders.corpus.count) {
        size_t size = import(self, self->next_import++, child);
        if (size > 0) {
            return size;
        }
    }
    if (self->link->run->orders.prune) {
        job->runs_left = 0;
    }
    job->mutations += wire_recognize(parent.bytes, parent.size);
    size_t twin_size = make_twin(self, child);
    return twin_size > 0 ? twin_size : mutate(self, parent, other, child);
}
