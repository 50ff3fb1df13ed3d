/* Every combination of an element-wise operator's input values, cut into pieces of one call each. A value goes by its
 * scalar_ordinal, so the NaNs of each sign lie beyond that sign's infinity. */
#ifndef OPFUZZ_RUN_SWEEP_SPACE_H
#define OPFUZZ_RUN_SWEEP_SPACE_H

#include "harness/base/json.h"
#include "harness/case/settings.h"

/* For each input, the ordinals from `low` to `high`, both included. */
typedef struct {
    int64_t low[CALL_MAX_INPUTS];
    int64_t high[CALL_MAX_INPUTS];
} input_box;

typedef struct {
    int input_count;
    opfuzz_dtype dtypes[CALL_MAX_INPUTS];
    input_box whole;
    int64_t steps[CALL_MAX_INPUTS]; /* how many of each input's values a piece takes */
} sweep_space;

/* Makes `c` a call of `op` with this dtype and the domain's attributes, and `space` all of its inputs in the domain. A
 * piece has at most `most_elements`. */
bool space_plan(sweep_space *space, op_case *c, const op_descriptor *op, opfuzz_dtype dtype, const call_domain *domain,
                int64_t most_elements, GError **error);

json_t *space_to_json(const sweep_space *space, const op_descriptor *op);
bool space_from_json(sweep_space *space, const json_t *inputs);

int64_t space_piece_count(const sweep_space *space);
input_box space_piece(const sweep_space *space, int64_t number);

int64_t box_size(const sweep_space *space, const input_box *box);

/* Gives the call that space_plan made every combination in the box, in one axis, with the last input changing fastest.
 */
void box_fill(const sweep_space *space, const input_box *box, op_case *c);

/* The least box that holds the combinations numbered from `first` to `last` in that order. */
input_box box_part(const sweep_space *space, const input_box *box, int64_t first, int64_t last);

uint64_t ordinal_bits(opfuzz_dtype dtype, int64_t ordinal);

#endif
