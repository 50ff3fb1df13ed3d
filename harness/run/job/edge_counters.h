/* The counters that an engine reads after each case. Where they lie is all that differs between the engines. */
#ifndef OPFUZZ_RUN_JOB_EDGE_COUNTERS_H
#define OPFUZZ_RUN_JOB_EDGE_COUNTERS_H

#include "harness/search/search.h"

enum { COUNTERS_MAX_SPANS = 64, COUNTERS_MAX_EDGES = 1 << 20 };

typedef struct {
    uint8_t *counters;
    size_t count;
} counter_span;

typedef struct {
    uint8_t *features; /* FEATURE_COUNT of them */
    size_t edge_count;
    int span_count;
    counter_span edges[COUNTERS_MAX_SPANS]; /* the built-in kernels' come first, then the plug-ins' */
} edge_counters;

/* The counters at one moment, in a form that another process can read. */
typedef struct {
    uint8_t features[FEATURE_COUNT];
    uint8_t edges[COUNTERS_MAX_EDGES];
} edge_counters_copy;

/* Edges past the limits above still guide the engine, but not once its cases run in a process of their own. */
void edge_counters_add(edge_counters *live, uint8_t *counters, size_t count);

void edge_counters_clear(const edge_counters *live);
void edge_counters_save(const edge_counters *live, edge_counters_copy *copy);
void edge_counters_restore(const edge_counters *live, const edge_counters_copy *copy);

/* Adds the edge counters to `seen`, which holds one bit for each size of count so far. Returns whether any is new. */
bool edge_counters_absorb(const edge_counters *live, uint8_t seen[COUNTERS_MAX_EDGES]);

#endif
