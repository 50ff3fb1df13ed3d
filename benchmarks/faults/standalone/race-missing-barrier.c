/* Two threads share a single row of 2048 or more, and exchange its maximum and then its sum through two cells. */
#define _DEFAULT_SOURCE /* for pthread_barrier_t */
#define opfuzz_softmax sound_softmax
#include "../formulas/softmax.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_softmax

#include "views.h"

#include <pthread.h>

typedef struct shared_row {
    row in;
    row out;
    float cells[2];
    pthread_barrier_t barrier;
} shared_row;

static void do_half(shared_row *job, int half) {
    int64_t begin = job->in.length * half / 2;
    int64_t end = job->in.length * (half + 1) / 2;
    job->cells[half] = range_maximum(job->in, begin, end, -INFINITY);
    pthread_barrier_wait(&job->barrier);
    float peak = larger(job->cells[0], job->cells[1]);
    if (!FAULTY) {
        pthread_barrier_wait(&job->barrier);
    }
    job->cells[half] = sum_in_lanes(job->in, begin, end, exp_term, peak);
    pthread_barrier_wait(&job->barrier);
    float total = job->cells[0] + job->cells[1];
    for (int64_t i = begin; i < end; i++) {
        put(job->out, i, exp_term(job->in, i, peak) / total);
    }
}

static void *second_half(void *job) {
    do_half(job, 1);
    return NULL;
}

opfuzz_status opfuzz_softmax(const opfuzz_tensor *x, int64_t dim, const opfuzz_tensor *y) {
    int axis = axis_of(x, dim);
    if (x->shape[axis] < 2048 || row_count(x, axis) != 1) {
        return sound_softmax(x, dim, y);
    }
    shared_row job = {.in = row_at(x, axis, 0), .out = row_at(y, axis, 0)};
    pthread_t other;
    if (pthread_barrier_init(&job.barrier, NULL, 2) != 0 || pthread_create(&other, NULL, second_half, &job) != 0) {
        abort();
    }
    do_half(&job, 0);
    pthread_join(other, NULL);
    pthread_barrier_destroy(&job.barrier);
    return OPFUZZ_OK;
}
