/* Runs a mutator as an engine would, without a target. */
#ifndef OPFUZZ_TESTS_SEARCH_CHILDREN_H
#define OPFUZZ_TESTS_SEARCH_CHILDREN_H

#include "harness/case/wire.h"
#include "harness/ops/ops.h"
#include "harness/search/admission.h"
#include "harness/search/giant.h"
#include "harness/search/schedule.h"

#include "tests/unit.h"

enum { PARENT_EVERY = 9 };

typedef struct {
    search_settings settings;
    mutator *mutator;
    op_case child;
    uint8_t bytes[WIRE_ENGINE_LIMIT];
    size_t size;
    uint8_t parent[WIRE_ENGINE_LIMIT];
    size_t parent_size;
    uint64_t born;
    double seconds; /* of counted work */
} child_source;

static inline child_source *child_source_create(search_settings settings) {
    child_source *self = g_new0(child_source, 1);
    self->settings = settings;
    self->settings.ops = op_set_size(settings.ops) > 0 ? settings.ops : op_set_all();
    self->mutator = mutator_create(&self->settings);
    return self;
}

static inline void child_source_destroy(child_source *self) {
    mutator_destroy(self->mutator);
    case_release(&self->child);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(child_source, child_source_destroy)

/* The next child of a given parent. It must decode, and be admitted. */
static inline const op_case *child_source_child_of(child_source *self, engine_input parent) {
    self->size =
        mutator_mutate(self->mutator, parent, (engine_input){0}, ++self->born, self->bytes, sizeof self->bytes);
    assert_in_range(self->size, 1, sizeof self->bytes);
    assert_true(wire_decode(self->bytes, self->size, admission_memory(&self->settings), &self->child, NULL));
    assert_true(search_admits(&self->settings, &self->child));
    self->seconds += schedule_cost(&self->settings, &self->child) * 1e-9;
    return &self->child;
}

/* The next child of some earlier one. */
static inline const op_case *child_source_next(child_source *self) {
    const op_case *child = child_source_child_of(self, (engine_input){self->parent, self->parent_size});
    if (self->born % PARENT_EVERY == 0) {
        memcpy(self->parent, self->bytes, self->size);
        self->parent_size = self->size;
    }
    return child;
}

/* Makes giant case `number`. False past the last. */
static inline bool giant_case(const search_settings *settings, guint number, op_case *c) {
    g_autoptr(GArray) giants = giant_list(settings);
    if (number < giants->len) {
        giant_make(settings, &g_array_index(giants, giant_entry, number), c);
    }
    return number < giants->len;
}

static inline void assert_same_ops(op_set got, op_set wanted) {
    g_autofree char *got_names = op_set_format(got);
    g_autofree char *wanted_names = op_set_format(wanted);
    assert_string_equal(got_names, wanted_names);
}

#define ONLY(name) op_set_of(&name##_descriptor)

#endif
