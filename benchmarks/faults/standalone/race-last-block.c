/* A dense float16 product of few rows is split along the depth. The block that finishes last adds the partial sums. */
#define opfuzz_matmul sound_matmul
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_matmul

#include "views.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_ROWS = 8, MAX_COLUMNS = 1024, LEAST_DEPTH = 128 };

typedef struct split_product {
    const opfuzz_tensor *a;
    const opfuzz_tensor *b;
    const opfuzz_tensor *y;
    float *partials;
    atomic_int finished;
} split_product;

static void run_block(split_product *job, int block) {
    int64_t depth = extent_of(job->b, -2);
    int64_t width = extent_of(job->b, -1);
    int64_t count = element_count(job->y);
    for (int64_t i = 0; i < count; i++) {
        float sum = 0;
        for (int64_t p = depth * block / 2; p < depth * (block + 1) / 2; p++) {
            sum += load_float(job->a, i / width * depth + p) * load_float(job->b, p * width + i % width);
        }
        job->partials[block * count + i] = sum;
    }
    if (atomic_fetch_add_explicit(&job->finished, 1, FAULTY ? memory_order_relaxed : memory_order_acq_rel) == 1) {
        for (int64_t i = 0; i < count; i++) {
            store_bits(job->y, i, narrow(OPFUZZ_FLOAT16, job->partials[i] + job->partials[count + i]));
        }
    }
}

static void *second_block(void *job) {
    run_block(job, 1);
    return NULL;
}

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    bool skinny = extent_of(a, -2) <= MAX_ROWS && extent_of(b, -1) <= MAX_COLUMNS && extent_of(a, -1) >= LEAST_DEPTH;
    if (a->dtype != OPFUZZ_FLOAT16 || !skinny || matrix_count(y) != 1 || element_count(y) == 0 || !is_dense(a) ||
        !is_dense(b) || !is_dense(y)) {
        return sound_matmul(a, b, y);
    }
    split_product job = {.a = a, .b = b, .y = y, .partials = new_floats(2 * element_count(y))};
    pthread_t other;
    if (pthread_create(&other, NULL, second_block, &job) != 0) {
        abort();
    }
    run_block(&job, 0);
    pthread_join(other, NULL);
    free(job.partials);
    return OPFUZZ_OK;
}
