/* A call in the making. Mutators change its meaning (one shape, who broadcasts, how each tensor lies in memory), and
 * draft_settle turns that into a valid case. */
#ifndef OPFUZZ_SEARCH_DRAFT_H
#define OPFUZZ_SEARCH_DRAFT_H

#include "harness/search/search.h"
#include "harness/search/shapes/layout.h"
#include "harness/search/shapes/shape.h"

/* How much of the frame an input covers. All zero is the whole. */
typedef struct {
    int missing;   /* leading axes that it lacks */
    uint32_t ones; /* by depth: axes on which its extent is 1 */
} broadcast_form;

typedef struct {
    const search_settings *settings;
    rng random;
    op_case call;
    frame frame; /* the shape that the operator works through: the inputs' broadcast, unless its hooks say otherwise */
    broadcast_form broadcasts[CALL_MAX_INPUTS];
    layout layouts[CASE_MAX_OPERANDS];
    uint32_t form; /* flags that belong to the operator's hooks */
    bool reshaped; /* the frame is not the parent's */
    /* About how much case_work is wanted, for an operator whose work is not its frame's size. 0 asks for nothing. */
    int64_t least_work;
    int64_t most_work;
} draft;

/* Starts a dense rank-0 call with default attributes, random dtypes and no values. */
void draft_start(draft *d, const op_descriptor *op);

/* Reads the meaning out of `d->call`, which may be invalid, huge or at odds with the settings. */
void draft_lift(draft *d);

/* Gives every operand its shape and strides, so that the call is valid and keeps to the settings. */
void draft_settle(draft *d);

/* The usual first part of that: shapes the inputs from the frame, and infers the outputs. */
void draft_shape_operands(draft *d);

/* Infers the outputs, and keeps the dtypes that were chosen for them. */
void draft_infer_outputs(draft *d);

/* Chooses every dtype anew, or just one. Values are kept as far as the new dtype holds them. */
void draft_vary_dtypes(draft *d, bool everything);

/* Gives an operand this dtype, as draft_vary_dtypes does; inputs without a choice of their own follow the first. */
void draft_set_dtype(draft *d, int slot, opfuzz_dtype dtype);

/* Gives each operand its narrowest dtype, from those that are `preferred` if it can. */
void draft_take_narrowest(draft *d, dtype_set preferred);

/* Chooses who broadcasts, anew or by a small change. */
void draft_vary_broadcast(draft *d, bool everything);

/* Chooses how the tensors lie in memory, anew or by a small change. */
void draft_vary_layouts(draft *d, bool everything);

/* Makes every tensor dense and aligned. */
void draft_clear_layouts(draft *d);

/* After draft_settle, spreads a tensor or several over 2^31 or 2^32 elements or bytes. False if none can be. */
bool draft_spread_far(draft *d);

#endif
