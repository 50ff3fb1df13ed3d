/* Passes the results that an estimate's error bound proves to be admitted. It never fails one. */
#ifndef OPFUZZ_ORACLES_CORE_POINTWISE_SCREEN_H
#define OPFUZZ_ORACLES_CORE_POINTWISE_SCREEN_H

#include "oracles/core/pointwise.h"

/* Clears `open[i]` for each result that is proved. Returns whether any stays open. */
bool pointwise_screen(const pointwise_operator *op, const ieee_format *format, const judging_rules *rules,
                      const pointwise_piece *piece, const double *got, int64_t *open);

/* Adds the piece's rules, margins and errors to the tally. They come from the estimates, whoever gives the verdicts. */
void pointwise_measure(const pointwise_operator *op, const ieee_format *format, judge_context *session,
                       const pointwise_piece *piece, const double *got);

#endif
