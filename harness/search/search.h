/* The search over cases, as an engine sees it: mutation and numeric features. */
#ifndef OPFUZZ_SEARCH_SEARCH_H
#define OPFUZZ_SEARCH_SEARCH_H

#include "harness/case/domain.h"
#include "harness/case/verdict.h"
#include "harness/search/comparisons/comparison.h"

typedef enum { FEEDBACK_EDGES = 1, FEEDBACK_FEATURES = 2, FEEDBACK_COMPARISONS = 4 } feedback_kind;

/* It holds no pointers, so a worker receives it as bytes. */
typedef struct {
    op_set ops;
    uint16_t weights[OP_LIMIT]; /* shares of the counted work; all zero means equal */
    dtype_set dtypes;           /* 0 means all */
    call_domain domain;
    bool no_later_values; /* of attributes, but for those that the domain names */
    bool contiguous_only;
    bool no_broadcast;
    bool invalid;              /* send invalid calls too */
    bool in_place;             /* send calls in place too */
    bool concurrent;           /* make each call while other threads make others */
    bool no_feedback;          /* the control for benchmarks: nothing that a run shows steers the search */
    unsigned ignored_feedback; /* of feedback_kind: the same for one kind or two */
    bool traceable;            /* some target can report its comparisons */
    int64_t memory_limit;
    int64_t max_elements; /* the most case_work, giant cases apart; 0 is no limit, and less than 4 counts as 4 */
    int slowness; /* about how many times more an element costs than in native code, for budgeting long cases; 0 is 1 */
} search_settings;

/* The selected operators for which these settings leave some call to make. */
op_set search_possible_ops(const search_settings *settings);

/* Whether a case keeps to the settings. Seeds and older corpora may not; they are then mutated but never run. */
bool search_admits(const search_settings *settings, const op_case *c);

typedef struct mutator mutator;
mutator *mutator_create(const search_settings *settings);
void mutator_destroy(mutator *self);

typedef struct {
    const uint8_t *bytes;
    size_t size;
} engine_input;

/* Writes a new engine input, which the settings admit, and returns its length. `parent` may be any bytes, and may be
 * where `child` is; `other` is a second parent for crossover, or empty. `capacity` is WIRE_ENGINE_LIMIT. Work is shared
 * out between operators, and between short and long cases, by counting: the same calls give the same children. */
size_t mutator_mutate(mutator *self, engine_input parent, engine_input other, uint64_t seed, uint8_t *child,
                      size_t capacity);

/* Writes `shape` with new values in its data inputs, and nothing else changed. Returns its length, or 0 if no values
 * that the settings admit were found. */
size_t mutator_refill(mutator *self, engine_input shape, uint64_t seed, uint8_t *child, size_t capacity);

/* For a worker that takes over from one that died. A new mutator starts with cheap cases; this one starts at a random
 * point of its schedule, so that long cases keep their share however often the target crashes. */
void mutator_resume(mutator *self, uint64_t seed);

/* Optional, where the mutator shares a process with the target: tells it what came of a valid call, so that it sends
 * fewer of those that the target declines. */
void mutator_learn(mutator *self, const op_case *c, bool declined);

/* Makes a call without judging it, and tells what the target compared. The log lasts until the next trace. */
typedef struct {
    const comparison_log *(*trace)(void *context, engine_input input);
    void *context;
} call_tracer;

/* Without one, no child follows the target's comparisons. */
void mutator_use_tracer(mutator *self, call_tracer tracing);

enum { FEATURE_COUNT = 1 << 14 };

/* Calls `hit` for each layout class, value class and step toward the edge of an admitted set that a checked case
 * reached. Features are below FEATURE_COUNT. */
void features_collect(const op_case *c, const verdict *result, void (*hit)(uint32_t feature));

#endif
