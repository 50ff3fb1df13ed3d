/* Two threads share a single row of 4096 or more. The partial sums must be cleared before either starts. */
#define opfuzz_sum sound_sum
#include "../formulas/reductions.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_sum

#include "views.h"

#include <pthread.h>

typedef struct shared_row {
    row in;
    float sums[2];
} shared_row;

static void *second_half(void *argument) {
    shared_row *job = argument;
    job->sums[1] = sum_in_lanes(job->in, job->in.length / 2, job->in.length, plain_term, 0);
    return NULL;
}

opfuzz_status opfuzz_sum(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    if (x->shape[axis] < 4096 || row_count(x, axis) != 1) {
        return sound_sum(x, dim, y);
    }
    shared_row job = {.in = row_at(x, axis, 0)};
    pthread_t other;
    if (pthread_create(&other, NULL, second_half, &job) != 0) {
        abort();
    }
    if (FAULTY) {
        job.sums[0] = job.sums[1] = 0;
    }
    job.sums[0] = sum_in_lanes(job.in, 0, job.in.length / 2, plain_term, 0);
    pthread_join(other, NULL);
    put(row_at(y, -1, 0), 0, job.sums[0] + job.sums[1]);
    return OPFUZZ_OK;
}
