/* The counters that an engine reads after each case. Where they lie is all that differs between the engines. */
#ifndef OPFUZZ_RUN_JOB_EDGE_COUNTERS_H
#define OPFUZZ_RUN_JOB_EDGE_COUNTERS_H

#include "harness/search/search.h"

enum { COVERAGE_MAX_SPANS = 64, COVERAGE_MAX_EDGES = 1 << 20 };

typedef struct {
    uint8_t *counters;
    size_t count;
} counter_span;

typedef struct {
    uint8_t *features; /* FEATURE_COUNT of them */
    size_t edge_count;
    int span_count;
    counter_span edges[COVERAGE_MAX_SPANS]; /* the built-in kernels' come first, then the plug-ins' */
} coverage;

/* The counters at one moment, in a form that another process can read. */
typedef struct {
    uint8_t features[FEATURE_COUNT];
    uint8_t edges[COVERAGE_MAX_EDGES];
} coverage_copy;

/* Edges past the limits above still guide the engine, but not once its cases run in a process of their own. */
void coverage_add_edges(coverage *live, uint8_t *counters, size_t count);

void coverage_clear(const coverage *live);
void coverage_save(const coverage *live, coverage_copy *copy);
void coverage_restore(const coverage *live, const coverage_copy *copy);

/* Adds the edge counters to `seen`, which holds one bit for each size of count so far. Returns whether any is new. */
bool coverage_absorb_edges(const coverage *live, uint8_t seen[COVERAGE_MAX_EDGES]);

#endif
