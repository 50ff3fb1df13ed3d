#include "harness/run/job/shape_pool.h"

#include "harness/base/random.h"
#include "harness/case/wire.h"
#include "harness/search/op_search.h"
#include "harness/search/traits.h"
#include "harness/search/values/fills.h"

#include <math.h>
#include <xxhash.h>

enum { LEAST_COMPILES = 2, FREE_TURN = 5 };

/* A shape of about this much work has several vectors and tiles, and is still judged hundreds of times a second. */
enum { BEST_WORK_BITS = 12, MOST_WORK = 1 << 18, VECTOR = 16 };

static const double least_compile_seconds = 1;
static const double novelty_weight = 12; /* what a shape is worth if its every trait is new */

/* Values get this long for each second of compiling, though no more than `most_seconds_a_shape` for one shape. */
static const double value_share = 1;
static const double most_seconds_a_shape = 5;

static size_t place_of(const op_case *c, int trait) {
    return random_mix((uint64_t)c->op->number * TRAIT_LIMIT + (uint64_t)trait) % POOL_TRAITS;
}

static int64_t row_length(const op_case *c) {
    const operand *first = &c->operands[0];
    return first->rank > 0 ? first->shape[first->rank - 1] : 1;
}

double shape_pool_worth(const shape_pool *self, const op_case *c) {
    trait_list list = case_traits(c);
    double worth = 0;
    for (int i = 0; i < list.count; i++) {
        worth += novelty_weight / list.count / (1 + self->traits[place_of(c, list.numbers[i])]);
    }
    /* The first shapes are the usual ones: several dense rows, longer than a vector and with a tail. */
    bool usual = operand_is_dense(&c->operands[0]) && operand_count(&c->operands[0]) > row_length(c) &&
                 row_length(c) > VECTOR && row_length(c) % VECTOR != 0;
    double distance = fabs(log2(1 + (double)case_work(c)) - BEST_WORK_BITS);
    return worth + (3 * usual - distance) / (1 + self->count / 4.0);
}

static size_t encode_shape(const op_case *c, uint8_t *bytes) {
    g_auto(op_case) bare = {0};
    case_copy(&bare, c);
    for (int slot = 0; op_search_is_data(c->op, slot); slot++) {
        fills_constant(&bare.operands[slot], 0);
    }
    return wire_encode(&bare, bytes, POOL_SHAPE_BYTES);
}

static void keep(shape_pool *self, const op_case *c, bool judged, bool compiled, double seconds) {
    uint8_t bytes[POOL_SHAPE_BYTES];
    size_t size = encode_shape(c, bytes);
    if (size > sizeof bytes) {
        return;
    }
    uint64_t signature = XXH3_64bits(bytes, size);
    for (int i = 0; i < MIN(self->count, POOL_SHAPES); i++) {
        if (self->shapes[i].signature == signature) {
            self->shapes[i].seconds += seconds;
            return;
        }
    }
    self->new_shapes_are_free = judged ? !compiled : self->new_shapes_are_free;
    if (!judged || !compiled || case_work(c) > MOST_WORK) {
        return;
    }
    int place = self->count++ % POOL_SHAPES;
    self->shapes[place].signature = signature;
    self->shapes[place].seconds = 0;
    self->shapes[place].size = size;
    memcpy(self->shapes[place].bytes, bytes, size);
    trait_list list = case_traits(c);
    for (int i = 0; i < list.count; i++) {
        uint8_t *seen = &self->traits[place_of(c, list.numbers[i])];
        *seen = (uint8_t)MIN(*seen + 1, UINT8_MAX);
    }
}

void shape_pool_note(shape_pool *self, const op_case *c, bool judged, double seconds, double compile_seconds) {
    self->compiles += compile_seconds > 0;
    self->compile_seconds += compile_seconds;
    self->other_seconds += MAX(seconds - compile_seconds, 0);
    if (self->active || compile_seconds > 0) {
        keep(self, c, judged, compile_seconds > 0, MAX(seconds - compile_seconds, 0));
    }
    bool dear = self->compile_seconds > MAX(self->other_seconds, least_compile_seconds);
    self->active = self->active || (self->compiles >= LEAST_COMPILES && dear);
}

pool_wish shape_pool_wish(const shape_pool *self) {
    double owed = MIN(value_share * self->compile_seconds, most_seconds_a_shape * self->compiles);
    if (self->active && self->count > 0 && self->other_seconds < owed) {
        return POOL_OLD_SHAPE;
    }
    /* Some turns go to the seeds, the corpus and the odd shapes that no choice would favour. */
    bool chooses = self->active && !self->new_shapes_are_free && self->compiles % FREE_TURN != 0;
    return chooses ? POOL_BEST_NEW_SHAPE : POOL_ANY_CASE;
}

int shape_pool_next(const shape_pool *self) {
    int least = 0;
    for (int i = 1; i < MIN(self->count, POOL_SHAPES); i++) {
        least = self->shapes[i].seconds < self->shapes[least].seconds ? i : least;
    }
    return least;
}
