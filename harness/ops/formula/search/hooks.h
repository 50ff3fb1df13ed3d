/* What the parts of a formula's search share. Its frame is the batch axes, and then one axis for each named extent. */
#ifndef OPFUZZ_OPS_FORMULA_SEARCH_HOOKS_H
#define OPFUZZ_OPS_FORMULA_SEARCH_HOOKS_H

#include "harness/ops/formula/search.h"
#include "harness/ops/formula/sizes.h"

enum {
    MOST_FRAME_NAMES = 6, /* further names stay short */
    MOST_GIANTS = 12,
};

typedef struct {
    op_search hooks;
    const formula_graph *graph;
    int frame_names;
    int most_batch_rank;
    uint32_t reduced; /* by name: extents that set the length of a sum, a maximum or the like */
    bool has_exponential;
    giant_plan giants[MOST_GIANTS + 1];
} formula_search;

static inline const formula_search *formula_search_of(const op_case *c) {
    return (const formula_search *)c->op->search;
}

/* shapes.c */
void formula_lift(draft *d);
void formula_settle(draft *d);
void formula_lengthen(draft *d, int axis);
bool formula_is_stretched(const op_case *c, int slot);
frame formula_frame_of(const formula_search *self, const formula_sizes *sizes);

/* An input's coordinates at a place of the frame. `variety` decides what the frame leaves open. */
void formula_input_place(const draft *d, int slot, const int64_t *coordinates, uint64_t variety, int64_t *own);

/* attributes.c */
void formula_vary(draft *d, bool everything);
void formula_settle_attributes(draft *d, int batch_rank);
void formula_break_rule(draft *d);

/* values.c */
void formula_fill(draft *d);
void formula_spot(draft *d, const int64_t *coordinates);
void formula_confine(draft *d);

/* rows.c: gives every input values that suit work along an axis. */
void formula_fill_rows(draft *d);

/* aim.c: moves the values so that some inner step is at an edge. With `widely`, many elements end up near it. */
void formula_aim(draft *d, const int64_t *coordinates, bool widely);

/* features.c */
void formula_features(const op_case *c, const feature_sink *sink);

/* giants.c */
void formula_plan_giants(formula_search *self, const attr_value *attrs);
void formula_mark(draft *d, const int64_t *coordinates, int number);

#endif
