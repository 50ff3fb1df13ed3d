#include "harness/search/reservoir.h"

#include "harness/case/wire.h"
#include "harness/search/pick.h"

#include <xxhash.h>

enum { PARENTS_KEPT = 24, SMALL_UP_TO = 1 << 9, MEDIUM_UP_TO = 1 << 13 };

typedef struct {
    uint64_t hashes[PARENTS_KEPT];
    size_t sizes[PARENTS_KEPT];
    uint8_t bytes[PARENTS_KEPT][WIRE_ENGINE_LIMIT]; /* pages that no parent reaches cost nothing */
    int64_t stored;
} parent_list;

struct reservoir {
    op_case scratch;
    GHashTable *kept;             /* the hashes in all lists */
    parent_list *lists[OP_LIMIT]; /* one for each size, once the operator has a parent */
};

reservoir *reservoir_create(void) {
    reservoir *self = g_new0(reservoir, 1);
    self->kept = g_hash_table_new(g_int64_hash, g_int64_equal);
    return self;
}

void reservoir_destroy(reservoir *self) {
    case_release(&self->scratch);
    g_hash_table_unref(self->kept);
    for (int op = 0; op < op_count(); op++) {
        g_free(self->lists[op]);
    }
    g_free(self);
}

void reservoir_offer(reservoir *self, engine_input input) {
    if (input.size > WIRE_ENGINE_LIMIT || !wire_recognize(input.bytes, input.size)) {
        return;
    }
    uint64_t hash = XXH3_64bits(input.bytes, input.size);
    if (g_hash_table_contains(self->kept, &hash) ||
        !wire_decode(input.bytes, input.size, INT64_MAX, &self->scratch, NULL)) {
        return;
    }
    int64_t work = case_work(&self->scratch);
    parent_size size = work <= SMALL_UP_TO ? PARENT_SMALL : work <= MEDIUM_UP_TO ? PARENT_MEDIUM : PARENT_LARGE;
    parent_list **lists = &self->lists[self->scratch.op->number];
    *lists = *lists != NULL ? *lists : g_new0(parent_list, PARENT_SIZES);
    parent_list *parents = &(*lists)[size];
    int64_t place = parents->stored++ % PARENTS_KEPT;
    g_hash_table_remove(self->kept, &parents->hashes[place]);
    parents->hashes[place] = hash;
    g_hash_table_add(self->kept, &parents->hashes[place]);
    parents->sizes[place] = input.size;
    memcpy(parents->bytes[place], input.bytes, input.size);
}

bool reservoir_draw(const reservoir *self, const op_descriptor *op, parent_size size, rng *random, op_case *c) {
    const parent_list *parents = self->lists[op->number] != NULL ? &self->lists[op->number][size] : NULL;
    if (parents == NULL || parents->stored == 0) {
        return false;
    }
    int64_t place = (parents->stored - pick_spread(random, 1, MIN(parents->stored, PARENTS_KEPT))) % PARENTS_KEPT;
    return wire_decode(parents->bytes[place], parents->sizes[place], INT64_MAX, c, NULL);
}
