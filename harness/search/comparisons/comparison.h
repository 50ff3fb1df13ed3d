/* The integer comparisons that a target made in one call. */
#ifndef OPFUZZ_SEARCH_COMPARISONS_COMPARISON_H
#define OPFUZZ_SEARCH_COMPARISONS_COMPARISON_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_COMPARISONS = 1024 };

typedef struct {
    uint32_t key;    /* the same in every call: the place in the code, and which of its comparisons this is */
    bool met;        /* the two sides were equal at some time */
    bool is_literal; /* `wanted` stands in the code, and is no variable */
    int64_t wanted;
    int64_t observed[2]; /* the other side, the first time and the last */
} comparison;

/* In the order of their first occurrence. It holds no pointers. */
typedef struct {
    int64_t made; /* repeats included */
    int count;
    comparison entries[MOST_COMPARISONS];
} comparison_log;

#endif
