/* Finds a fault's extent: it changes one thing at a time in a shrunk case, and sees whether the target still fails. */
#ifndef OPFUZZ_RUN_EXTENT_PROBE_H
#define OPFUZZ_RUN_EXTENT_PROBE_H

#include "harness/judge/scopes/scope.h"
#include "harness/run/session/session.h"
#include "harness/search/search.h"

typedef struct {
    session *checking;
    const search_settings *search; /* cases that it does not admit are not sent */
    const op_case *c;
    const finding *found;
    /* Hears of every verdict, since a probe may meet other findings. */
    void (*listener)(void *context, const op_case *c, const verdict *result);
    void *context;

    /* The rest starts as zeros. */
    GArray *scope;
    op_case changed;
    verdict result;
    int restarts;
    int64_t failed_work;        /* of the probes that failed, which MPFR had to confirm */
    double most[SUBJECT_COUNT]; /* the largest position and error of the finding so far */
    GError *error;
} extent_probe;

/* Returns the conditions under which the finding occurs, which hold for its own case. It releases the probe. */
GArray *extent_measure(extent_probe *self, GError **error);

/* False where each try would take seconds, or would not give the same answer twice. */
bool extent_can_be_measured(const check_settings *settings, const finding *found);

/* A fault with no known cause takes another key where it misses by more or by less. */
bool is_keyed_by_symptom(const op_descriptor *op, const finding *found);

/* A key without the ending that says it is outside a scope. Free it. */
char *key_within_scope(const char *key);

/* The bound to write for an error that was seen: a little above it, in two digits. */
double bound_above(double seen, double margin);

typedef enum { PROBE_PASSES, PROBE_FAILS, PROBE_UNSENT } probe_result;

/* Makes `changed` the case again, and returns it. */
op_case *probe_draft(extent_probe *self);

/* The same, with another extent on one axis of the frame. The values repeat, since a list is a cycle. */
op_case *probe_draft_resized(extent_probe *self, int frame_axis, int64_t extent);

/* Sends `changed`. */
probe_result probe_send(extent_probe *self);

/* Whether the probes so far have cost too much to go on. What is not yet measured then has no condition. */
bool probe_is_spent(const extent_probe *self);

void probe_add_range(extent_probe *self, condition_subject subject, double low, double high);

/* Whether an input's values are free, unlike counts of rows. */
static inline bool input_holds_data(const op_case *c, int slot) {
    const operand *input = &c->operands[slot];
    return !input->absent && (dtype_is_float(input->dtype) || input->dtype == c->operands[0].dtype);
}

/* Each adds its conditions to `scope`. */
void measure_sizes(extent_probe *self);
void measure_values(extent_probe *probe);

#endif
