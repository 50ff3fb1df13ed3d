#include "harness/search/twins.h"

#include "harness/case/circumstances.h"
#include "harness/case/validity.h"
#include "harness/case/wire.h"
#include "harness/search/breeding.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"

enum { TWIN_PERCENT = 12, IN_PLACE_PERCENT = 40, MOST_ATTEMPTS = 6, MOST_WORK = 1 << 20, GROWN_WORK = 1 << 14 };

typedef enum {
    SAME_COUNT,    /* in another shape */
    SAME_TRAILING, /* extents, under another leading one */
    ONE_EXTENT,
    OTHER_DTYPE,
    OTHER_LAYOUT,
    OTHER_BROADCAST,
    OTHER_ATTRIBUTE,
    OTHER_VALUES,
    LARGER, /* and then the first call again */
} twin_kind;

struct twin_maker {
    draft twin;
    op_case first;
    bool goes_back;
};

twin_maker *twin_maker_create(const search_settings *settings, uint64_t seed) {
    twin_maker *self = g_new0(twin_maker, 1);
    self->twin.settings = settings;
    self->twin.random.state = random_mix(seed);
    return self;
}

void twin_maker_destroy(twin_maker *self) {
    case_release(&self->twin.call);
    case_release(&self->first);
    g_free(self);
}

/* Moves a factor of one extent to another axis, which may be a new one, or has two axes change places. */
static void reshape(frame *shape, rng *random) {
    if (shape->rank < 2 || (shape->rank < OPFUZZ_MAX_RANK && pick_percent(random, 20))) {
        frame_insert_axis(shape, (int)random_below(random, shape->rank + 1), 1);
    }
    int from = pick_percent(random, 50) ? frame_longest_axis(shape) : (int)random_below(random, shape->rank);
    int to = (from + 1 + (int)random_below(random, MAX(shape->rank - 1, 1))) % shape->rank;
    int64_t extent = shape->extents[from];
    int64_t factor = 2;
    while (factor < extent && extent % factor != 0) {
        factor++;
    }
    if (extent > 1 && pick_percent(random, 50)) {
        shape->extents[from] /= factor;
        shape->extents[to] *= factor;
    } else {
        shape->extents[from] = shape->extents[to];
        shape->extents[to] = extent;
    }
}

static void change(draft *d, twin_kind kind) {
    frame *shape = &d->frame;
    if (shape->rank == 0 && (kind <= ONE_EXTENT || kind == LARGER)) {
        frame_insert_axis(shape, 0, 1);
    }
    int axis = kind == SAME_TRAILING ? 0 : (int)random_below(&d->random, MAX(shape->rank, 1));
    switch (kind) {
    case SAME_COUNT:
        reshape(shape, &d->random);
        break;
    case SAME_TRAILING:
    case ONE_EXTENT:
        shape->extents[axis] = pick_between(&d->random, 1, 2 * shape->extents[axis] + 1);
        break;
    case LARGER:
        shape->extents[axis] *= pick_spread(&d->random, 2, MAX(GROWN_WORK / MAX(frame_count(shape), 1), 2));
        break;
    case OTHER_DTYPE:
        draft_vary_dtypes(d, false);
        break;
    case OTHER_LAYOUT:
        draft_vary_layouts(d, false);
        break;
    case OTHER_BROADCAST:
        draft_vary_broadcast(d, false);
        break;
    case OTHER_ATTRIBUTE:
        op_search_of(d->call.op)->vary(d, false);
        break;
    case OTHER_VALUES:
        break;
    }
}

static bool make_twin(twin_maker *self) {
    draft *d = &self->twin;
    const op_search *hooks = op_search_of(self->first.op);
    const uint8_t weights[] = {[SAME_COUNT] = 3,
                               [SAME_TRAILING] = 2,
                               [ONE_EXTENT] = 1,
                               [OTHER_DTYPE] = 2,
                               [OTHER_LAYOUT] = 2,
                               [OTHER_BROADCAST] = hooks->broadcasts,
                               [OTHER_ATTRIBUTE] = hooks->vary != NULL ? 3 : 0,
                               [OTHER_VALUES] = 2,
                               [LARGER] = 2};
    twin_kind kind = (twin_kind)PICK_WEIGHTED(&d->random, weights);
    self->goes_back = kind == LARGER;
    if (kind != OTHER_VALUES) {
        draft_lift(d);
        change(d, kind);
        draft_settle(d);
    }
    breed_values(d);
    return case_work(&d->call) <= 2 * (int64_t)MOST_WORK;
}

/* No two outputs get the same input. */
static bool put_in_place(draft *d) {
    op_case *c = &d->call;
    uint32_t taken = 0;
    memset(c->around.in_place, 0, sizeof c->around.in_place);
    for (int slot = c->op->input_count; slot < c->op->operand_count; slot++) {
        uint32_t inputs = 0;
        for (int input = 0; input < c->op->input_count; input++) {
            inputs |= case_may_be_in_place(c, slot, input) ? SLOT_BIT(input) & ~taken : 0;
        }
        if (inputs != 0 && (taken == 0 || pick_percent(&d->random, 50))) {
            int input = pick_bit(&d->random, inputs);
            c->around.in_place[slot - c->op->input_count] = input + 1;
            taken |= SLOT_BIT(input);
        }
    }
    case_lay_out_in_place(c);
    return taken != 0;
}

static bool is_sendable(const draft *d) {
    return search_admits(d->settings, &d->call) && case_broken_rule(&d->call) == NULL;
}

const op_case *twin_maker_next(twin_maker *self, engine_input last) {
    draft *d = &self->twin;
    if (self->goes_back) {
        self->goes_back = false;
        return &self->first;
    }
    bool in_place = d->settings->in_place && pick_percent(&d->random, IN_PLACE_PERCENT);
    if ((!in_place && !pick_percent(&d->random, TWIN_PERCENT)) ||
        !wire_decode(last.bytes, last.size, d->settings->memory_limit, &self->first, NULL) ||
        case_work(&self->first) == 0 || (!in_place && case_work(&self->first) > MOST_WORK) ||
        case_broken_rule(&self->first) != NULL) {
        return NULL;
    }
    for (int attempt = 0; attempt < (in_place ? 1 : MOST_ATTEMPTS); attempt++) {
        case_copy(&d->call, &self->first);
        if ((in_place ? put_in_place(d) : make_twin(self)) && is_sendable(d)) {
            return &d->call;
        }
    }
    self->goes_back = false;
    return NULL;
}
