/* Checks one piece of a sweep, and makes its line of the journal. */
#ifndef OPFUZZ_RUN_SWEEP_PIECE_H
#define OPFUZZ_RUN_SWEEP_PIECE_H

#include "harness/run/session/session.h"
#include "harness/run/sweep/space.h"

typedef struct {
    const sweep_space *space;
    session *checking;
    op_case c; /* from space_plan */
    verdict result;
    atomic_int *unanswered; /* calls of the whole sweep that failed before they could be judged */

    /* Hears of each finding, with the case that gave it. It may use the session. */
    bool (*on_finding)(void *context, session *checking, const op_case *c, const verdict *result, const finding *found,
                       GError **error);
    void *context;
} piece_checker;

json_t *piece_check(piece_checker *self, int64_t number, GError **error);

/* Runs a checked piece again, and adds its worst element as MPFR measures it, as the member "worst". */
bool piece_confirm_worst(piece_checker *self, json_t *piece, GError **error);

#endif
