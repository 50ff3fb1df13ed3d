/* Tells a leak from a cache, by repeating a call that grew this process's heap. Memory leaks if every repeat leaves
 * more that nothing points to, or if it is still growing after more calls than any cache would remember. */
#ifndef OPFUZZ_TARGETS_LEAK_H
#define OPFUZZ_TARGETS_LEAK_H

#include <stdbool.h>
#include <stdint.h>

/* What earlier searches learnt of one function. All zero is ready for use. */
typedef struct {
    bool leaks;
    /* Of the last call whose search ran out of time or memory. Its like are not searched again. */
    int64_t undecided_growth;
    int64_t undecided_work;
} leak_history;

/* The bytes that are allocated now; 0 in a program without a sanitizer. */
int64_t leak_heap_size(void);

/* The bytes that each `repeat` leaks, or 0. `work` is that of its case. It takes less than LEAK_SEARCH_SECONDS, beside
 * the time of a few calls. */
int64_t leak_measure(leak_history *history, int64_t work, void (*repeat)(void *context), void *context);

#endif
