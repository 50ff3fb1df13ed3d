/* For a target that compiles for each new shape: the few shapes that a job has paid for, to which it then sends many
 * values. A "shape" is everything about a case but its values. The pool does nothing until compiles have taken half of
 * the job's time, so it never changes the cases of another target. */
#ifndef OPFUZZ_RUN_JOB_SHAPE_POOL_H
#define OPFUZZ_RUN_JOB_SHAPE_POOL_H

#include "harness/case/case.h"

enum { POOL_SHAPES = 128, POOL_SHAPE_BYTES = 1 << 12, POOL_TRAITS = 1 << 12 };

/* All zero is ready for use. It holds no pointers, so it outlives a worker. */
typedef struct {
    int compiles;
    double compile_seconds;
    double other_seconds;
    bool active;
    bool new_shapes_are_free; /* the latest was, as when the target has compiled for any extent */
    int count;
    uint8_t traits[POOL_TRAITS]; /* how many of the shapes have each */
    struct {
        uint64_t signature;
        double seconds; /* spent on it since its compile */
        size_t size;
        uint8_t bytes[POOL_SHAPE_BYTES]; /* an engine input whose data inputs are zero */
    } shapes[POOL_SHAPES];
} shape_pool;

/* Notes a checked case, which took `seconds`, of which `compile_seconds` went on compiling. */
void shape_pool_note(shape_pool *self, const op_case *c, bool judged, double seconds, double compile_seconds);

typedef enum { POOL_ANY_CASE, POOL_BEST_NEW_SHAPE, POOL_OLD_SHAPE } pool_wish;

/* What the next case should be. */
pool_wish shape_pool_wish(const shape_pool *self);

/* How much a case's shape would add to those in the pool. */
double shape_pool_worth(const shape_pool *self, const op_case *c);

/* The shape whose turn it is. The pool may not be empty. */
int shape_pool_next(const shape_pool *self);

#endif
