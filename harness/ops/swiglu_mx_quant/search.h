/* The parts of SwigluMxQuant's search. Its frame is the shape of y. */
#ifndef OPFUZZ_OPS_SWIGLU_MX_QUANT_SEARCH_H
#define OPFUZZ_OPS_SWIGLU_MX_QUANT_SEARCH_H

#include "harness/ops/swiglu_mx_quant/swiglu_mx_quant.h"
#include "harness/search/op_search.h"

/* The draft's form. */
enum {
    FORM_HALVE_ROWS = 1,     /* activate_dim is -2 */
    FORM_BLOCK_ROWS = 2,     /* axis is -2 */
    FORM_HALVE_POSITIVE = 4, /* activate_dim is counted from the front */
    FORM_BLOCK_POSITIVE = 8, /* and so is axis */
    FORM_GROUPED = 16,       /* group_index is passed */
    FORM_NEW_GROUPS = 32,    /* its entries are to be chosen anew */
    FORM_EVEN_GROUPS = 64,   /* as a few large groups that take every row */
};

typedef struct {
    int count;
    int64_t sizes[SWIGLU_MAX_GROUPS];
} group_sizes;

/* The rows in each group; false if group_index is absent or does not fit `rows`. */
bool swiglu_groups_read(const op_case *c, int64_t rows, group_sizes *groups);

/* Leaves a group_index that suits the frame, and keeps the one that is there if it can. */
void swiglu_groups_settle(draft *d);

/* Breaks one rule of group_index, in a call that has one. */
void swiglu_groups_break(draft *d);

void swiglu_groups_features(const op_case *c, const feature_sink *sink);

void swiglu_search_fill(draft *d);
void swiglu_search_spot(draft *d, const int64_t *coordinates);
void swiglu_search_mark(draft *d, const int64_t *coordinates, int number);
void swiglu_search_break(draft *d);

#endif
