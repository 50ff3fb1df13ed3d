/* What a target's comparisons leave to be tried. Each side of each constant is a goal: first to be reached, and then to
 * be varied for as long as few calls have been there. */
#ifndef OPFUZZ_SEARCH_COMPARISONS_GOALS_H
#define OPFUZZ_SEARCH_COMPARISONS_GOALS_H

#include "harness/base/random.h"
#include "harness/case/case.h"
#include "harness/search/comparisons/comparison.h"

/* A call with more work is long, and waits for the share of the run that judges such calls. */
enum { SHORT_CALL_WORK = 1 << 15 };

/* Comparisons this close in a trace may be parts of one expression. */
enum { NEARBY_COMPARISONS = 3 };

/* A call with its trace. Goals share these. */
typedef struct {
    GBytes *encoded;
    int64_t work;
    int count;
    comparison entries[];
} traced_call;

typedef struct {
    comparison_side side;
    bool reached;
    bool in_loop;       /* it sees several numbers in one call, which are seldom extents */
    double effort;      /* in usual steps: those made for it, and those that came there anyway */
    int steps;          /* that were taken for it */
    int long_calls;     /* that were judged there */
    traced_call *start; /* a cheap call that makes the comparison; once the goal is reached, one on its side */
    int place;          /* of the comparison in that call's trace */
} comparison_goal;

/* There is one for each operator. */
typedef struct goal_table goal_table;
goal_table *goal_table_create(void);
void goal_table_destroy(goal_table *self);

/* Returns whether the call is worth judging: it is the first to reach some goal, or it reaches `wanted`, which may be
 * NULL. */
bool goal_table_learn(goal_table *self, const op_case *c, const comparison_log *log, const comparison_goal *wanted,
                      rng *random);

/* Since one was the first to reach a goal. */
int64_t goal_table_calls_without_news(const goal_table *self);

/* The goal that has had the least effort, or NULL if there is none. */
comparison_goal *goal_table_next(const goal_table *self);

/* Of the goals that only long calls have reached, the one whose turn it is to have a call judged, or NULL. */
comparison_goal *goal_table_next_long(const goal_table *self, int64_t most_work);

/* Notes that a long call with this trace is judged. */
void goal_table_count_long(goal_table *self, const comparison *entries, int count);

#endif
