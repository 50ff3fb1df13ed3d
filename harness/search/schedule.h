/* Shares a run's work between operators, and between sizes of case. It counts and never reads a clock, so that a run
 * can be repeated. */
#ifndef OPFUZZ_SEARCH_SCHEDULE_H
#define OPFUZZ_SEARCH_SCHEDULE_H

#include "harness/base/random.h"
#include "harness/search/search.h"

typedef enum {
    SHARE_SMALL,
    SHARE_INVALID,
    SHARE_FAR,         /* a few elements, spread past 2^31 and 2^32 */
    SHARE_MEDIUM,      /* several vectors and rows */
    SHARE_TILED,       /* several tiles, each way */
    SHARE_LARGE,       /* past 2^15 and 2^16 */
    SHARE_LONG,        /* past the sizes at which kernels turn to threads and streaming stores */
    SHARE_LONGEST,     /* past 2^24 */
    SHARE_MODEL,       /* a few rows of a public model's size, or an axis past a launch limit */
    SHARE_WIDE,        /* two large extents together */
    SHARE_TRACED,      /* steered by what the target compares */
    SHARE_TRACED_LONG, /* the long calls that this steering has come to */
    SHARE_COUNT,
} share_kind;

typedef struct {
    const op_descriptor *op;
    share_kind kind;
    int64_t low; /* about how many elements */
    int64_t high;
    uint64_t turn; /* earlier orders of this operator and kind */
} work_order;

typedef struct {
    const search_settings *settings;
    op_set ops;
    double spent[OP_LIMIT][SHARE_COUNT]; /* estimated nanoseconds */
    double op_spent[OP_LIMIT];
    double weights[OP_LIMIT];
    double total_spent;
    uint64_t turns[OP_LIMIT][SHARE_COUNT];
} schedule;

/* Borrows the settings. */
void schedule_init(schedule *self, const search_settings *settings);

/* Moves to a random point of the schedule's cycle. */
void schedule_scramble(schedule *self, rng *random);

/* What is furthest behind its share. */
work_order schedule_next(schedule *self);

/* Estimated nanoseconds to run and judge a case. */
double schedule_cost(const search_settings *settings, const op_case *c);

/* Counts work against an order. */
void schedule_charge(schedule *self, const work_order *order, double cost);

#endif
