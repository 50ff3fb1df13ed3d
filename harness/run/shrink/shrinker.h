/* A shrink in progress, as its passes see it. A pass makes `candidate` out of `best`, and offers it. */
#ifndef OPFUZZ_RUN_SHRINK_SHRINKER_H
#define OPFUZZ_RUN_SHRINK_SHRINKER_H

#include "harness/case/validity.h"
#include "harness/judge/cut.h"
#include "harness/run/session/session.h"

typedef struct {
    op_case *whole;   /* the case that is being shrunk */
    op_case *best;    /* the call that the passes work on: that case, or else one of its other calls */
    GPtrArray **list; /* of `whole`, that holds `best` at `position`; or NULL */
    guint position;
    op_case candidate;
    finding found; /* as `best` gives it */
    int64_t gains; /* candidates that were taken */

    session *checking;
    check_request request;
    const char *broken_rule; /* every candidate must break the same one, or none */
    GHashTable *tried;       /* hashes of candidates */
    verdict result;
    cutoff stop;
    double soft_timeout; /* for a hang, the seconds that a small call is given; otherwise 0 */
    bool takes_any_key;
    GError *error;
} shrinker;

/* Starts a candidate as a copy of the best case. */
op_case *shrinker_draft(shrinker *self);

/* Takes the candidate as the best case if it gives the same key. If it no longer fits its outputs, it gets new ones. */
bool shrinker_offer(shrinker *self);

/* The same for a candidate with other calls of its own, while `best` is the whole case. */
bool shrinker_offer_calls(shrinker *self);

/* Whether a call can be laid out, and breaks this rule, or none if that is "". */
bool shrinker_is_like(shrinker *self, const op_case *c, const char *broken_rule);

/* Whether time has run out, or the session has failed. Every offer is then refused. */
bool shrinker_stopped(const shrinker *self);

/* The passes. */
void shrink_drop_calls(shrinker *self);
void shrink_calls_together(shrinker *self);
void shrink_to_cell(shrinker *self);
void shrink_shapes(shrinker *self);
void shrink_layouts(shrinker *self);
void shrink_attributes(shrinker *self);
void shrink_recipes(shrinker *self);
void shrink_values(shrinker *self);

#endif
