/* How TTK should compare a row with its goldens. Its default tolerance passes most findings. */
#ifndef OPFUZZ_FORMATS_EXPORT_TTK_COMPARISON_H
#define OPFUZZ_FORMATS_EXPORT_TTK_COMPARISON_H

#include "harness/case/descriptor.h"

typedef struct {
    /* By output, for `--compare close`: the least that passes every admitted result. */
    double relative[CALL_MAX_OUTPUTS];
    double absolute[CALL_MAX_OUTPUTS];
    bool needs_close; /* some tolerance is above zero, so `--compare binary` would fail a sound kernel */
    bool too_strict;  /* no tolerance covers some admitted result, such as a second code or an overflow */
    bool close_shows; /* the recording fails under that comparison */
    bool binary_shows;
} ttk_comparison;

/* `golden` is `c` with the oracle's results as its recordings. Both are dense. */
bool ttk_compare(const op_case *c, const op_case *golden, const judging_rules *rules, ttk_comparison *result,
                 GError **error);

#endif
