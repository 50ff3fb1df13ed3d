/* The custom mutator that afl-fuzz loads. */
#include "harness/ops/ops.h"
#include "harness/run/job/input_source.h"

/* afl-fuzz sorts its whole queue between turns, so they cannot be very short. As in libFuzzer, a few mutations build on
 * one another. */
enum { CHILDREN_A_TURN = 100, CHAIN_LENGTH = 5 };

typedef struct {
    exchange *link;
    input_source *proposing;
    int children; /* in this turn */
    size_t size;
    uint8_t child[WIRE_ENGINE_LIMIT];
} afl_mutator;

afl_mutator *afl_custom_init(void *engine, unsigned seed);
uint32_t afl_custom_fuzz_count(afl_mutator *self, const uint8_t *bytes, size_t size);
size_t afl_custom_fuzz(afl_mutator *self, uint8_t *bytes, size_t size, uint8_t **child, uint8_t *other,
                       size_t other_size, size_t capacity);
void afl_custom_deinit(afl_mutator *self);

afl_mutator *afl_custom_init(G_GNUC_UNUSED void *engine, G_GNUC_UNUSED unsigned seed) {
    ops_register_in_worker();
    g_autoptr(GError) error = NULL;
    afl_mutator *self = g_new0(afl_mutator, 1);
    self->link = exchange_attach(&error);
    if (self->link == NULL) {
        g_error("%s", error->message);
    }
    self->proposing = input_source_create(self->link);
    return self;
}

uint32_t afl_custom_fuzz_count(afl_mutator *self, G_GNUC_UNUSED const uint8_t *bytes, G_GNUC_UNUSED size_t size) {
    self->children = 0;
    return CHILDREN_A_TURN;
}

size_t afl_custom_fuzz(afl_mutator *self, uint8_t *bytes, size_t size, uint8_t **child, uint8_t *other,
                       size_t other_size, G_GNUC_UNUSED size_t capacity) {
    bool chained = self->children % CHAIN_LENGTH != 0;
    bool crossed = self->children++ % 2 != 0 && other != NULL;
    engine_input parent = chained ? (engine_input){self->child, self->size} : (engine_input){bytes, size};
    self->size =
        input_source_next(self->proposing, parent, (engine_input){other, crossed ? other_size : 0}, self->child);
    *child = self->child;
    return self->size;
}

void afl_custom_deinit(afl_mutator *self) {
    input_source_destroy(self->proposing);
    exchange_destroy(self->link);
    g_free(self);
}
