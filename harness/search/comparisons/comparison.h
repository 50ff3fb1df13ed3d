/* The integer comparisons that a target made in one call. */
#ifndef OPFUZZ_SEARCH_COMPARISONS_COMPARISON_H
#define OPFUZZ_SEARCH_COMPARISONS_COMPARISON_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_COMPARISONS = 1024, TRACE_SECONDS = 2 };

/* A trace does not tell `==` from `<` or `>`, so each side of a constant is worth reaching. */
typedef enum { SIDE_BELOW, SIDE_EQUAL, SIDE_ABOVE, SIDE_COUNT } comparison_side;

typedef struct {
    uint32_t key;    /* the same in every call: the place in the code, its caller, and which of its comparisons it is */
    uint8_t sides;   /* a bit for each side of `wanted` that was observed at some time */
    bool is_literal; /* `wanted` stands in the code, and is no variable */
    int64_t wanted;
    int64_t observed[2]; /* what it was compared with, the first time and the last */
} comparison;

/* A trace that was cut short only because it was long counts as whole. */
typedef enum { TRACE_WHOLE, TRACE_CRASHED, TRACE_TIMED_OUT } trace_ending;

/* In the order of their first occurrence. It holds no pointers. */
typedef struct {
    int64_t made; /* repeats included */
    trace_ending ending;
    int count;
    comparison entries[MOST_COMPARISONS];
} comparison_log;

static inline uint8_t side_bit(int64_t observed, int64_t wanted) {
    return (uint8_t)(1 << (observed < wanted ? SIDE_BELOW : observed == wanted ? SIDE_EQUAL : SIDE_ABOVE));
}

#endif
