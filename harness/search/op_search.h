/* What an operator tells the search about itself. Everything is optional: with nothing set, it is taken to work element
 * by element on inputs of one shape and dtype. */
#ifndef OPFUZZ_SEARCH_OP_SEARCH_H
#define OPFUZZ_SEARCH_OP_SEARCH_H

#include "harness/search/draft.h"
#include "harness/search/features.h"
#include "harness/search/giant.h"

#define SLOT_BIT(slot) (UINT32_C(1) << (slot))

typedef struct op_search {
    bool broadcasts;
    /* The dtypes of an operand that has a choice of its own. Other inputs follow the first; outputs are inferred. */
    dtype_set own_dtypes[CASE_MAX_OPERANDS];
    uint32_t control_inputs; /* by slot: short lists whose values decide validity. The hooks shape and fill them */
    uint32_t dense_outputs;  /* by slot: outputs that may not be strided */
    int element_cost;        /* about how many nanoseconds a run spends on an element; 0 is 15 */
    bool counts_elements;    /* results hold indices or sums, so the longest cases get a larger share */

    /* Reads `frame` and `form` from a parent, which may be invalid. */
    void (*lift)(draft *d);

    /* Chooses the attributes and `form`, anew or by one change. The frame is chosen already. */
    void (*vary)(draft *d, bool everything);

    /* Makes the frame and attributes legal and shapes every operand, in place of draft_shape_operands. */
    void (*settle)(draft *d);

    /* Makes this axis of the frame the one that is scanned, summed or cut into blocks. */
    void (*lengthen)(draft *d, int axis);

    /* Given independent values for the inputs at one place, relates them: ties, cancellation, the edge of a domain.
     * `relation` is a random number that neighbouring places often share. */
    void (*relate)(draft *d, uint32_t relation, uint64_t bits[CALL_MAX_INPUTS]);

    /* Gives the data inputs their values, in place of fills_draw. */
    void (*fill)(draft *d);

    /* Puts something remarkable at one place of the frame, in place of fills_spot_special. */
    void (*spot)(draft *d, const int64_t *coordinates);

    /* Brings every value into its input's domain, once all else is done. */
    void (*confine)(draft *d);

    /* Whether an input lacks some of the others' extent, where that is more than having another shape. */
    bool (*is_stretched)(const op_case *c, int slot);

    /* Breaks one rule of its own in a settled call. The rules on NULLs, ranks, shapes and dtypes need no hook. */
    void (*break_rule)(draft *d);

    /* Adds features of its own for a small valid case. */
    void (*features)(const op_case *c, const feature_sink *sink);

    /* Its giant cases, ended by one with no purpose. NULL gives those that suit element-wise work. */
    const giant_plan *giants;

    /* Puts the mark of this `number`, counting along the frame from 1, among the zeros of a giant case. */
    void (*mark)(draft *d, const int64_t *coordinates, int number);
} op_search;

/* Never NULL. */
const op_search *op_search_of(const op_descriptor *op);

/* Whether the slot is an input that is not a control input. */
bool op_search_is_data(const op_descriptor *op, int slot);

/* The dtypes that the settings leave an operand to choose from; 0 if it has no choice of its own. */
dtype_set op_search_dtypes(const op_descriptor *op, int slot, const search_settings *settings);

#endif
