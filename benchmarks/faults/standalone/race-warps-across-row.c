/* Common hidden sizes have a kernel of their own. In the widest, several warps share a row and exchange partial sums.
 */
#define _DEFAULT_SOURCE /* for pthread_barrier_t */
#define opfuzz_layer_norm sound_layer_norm
#include "../formulas/norms.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_layer_norm

#include "views.h"

#include <pthread.h>

enum { MAX_WARPS = 4 };

typedef struct block {
    const opfuzz_tensor *x;
    const opfuzz_tensor *y;
    row gains;
    row biases;
    float eps;
    int warps;
    float cells[MAX_WARPS];
    pthread_barrier_t barrier;
} block;

typedef struct warp {
    block *shared;
    int index;
} warp;

static int warps_across(int64_t width) {
    switch (width) {
    case 768:
    case 1024:
    case 1280:
    case 1536:
    case 1792:
        return 1;
    case 2048:
        return 2;
    case 4096:
        return 4;
    default:
        return 0;
    }
}

static float exchange(const warp *self, float part) {
    block *b = self->shared;
    b->cells[self->index] = part;
    pthread_barrier_wait(&b->barrier);
    float total = 0;
    for (int i = 0; i < b->warps; i++) {
        total += b->cells[i];
    }
    return total;
}

static void *run_warp(void *argument) {
    const warp *self = argument;
    block *b = self->shared;
    int axis = b->x->rank - 1;
    int64_t width = b->x->shape[axis];
    int64_t begin = width / b->warps * self->index;
    int64_t end = begin + width / b->warps;
    for (int64_t number = 0; number < row_count(b->x, axis); number++) {
        row in = row_at(b->x, axis, number);
        row out = row_at(b->y, axis, number);
        float mean = exchange(self, sum_in_lanes(in, begin, end, plain_term, 0)) / (float)width;
        float squares = sum_in_lanes(in, begin, end, square_term, mean);
        if (!FAULTY) {
            pthread_barrier_wait(&b->barrier);
        }
        float factor = 1 / sqrtf(exchange(self, squares) / (float)width + b->eps);
        for (int64_t i = begin; i < end; i++) {
            put(out, i, (get(in, i) - mean) * factor * get(b->gains, i) + get(b->biases, i));
        }
        pthread_barrier_wait(&b->barrier);
    }
    return NULL;
}

opfuzz_status opfuzz_layer_norm(const opfuzz_tensor *x, const opfuzz_tensor *gamma, const opfuzz_tensor *beta,
                                float eps, const opfuzz_tensor *y) {
    int count = warps_across(extent_of(x, -1));
    if (count == 0) {
        return sound_layer_norm(x, gamma, beta, eps, y);
    }
    block b = {.x = x, .y = y, .gains = row_at(gamma, 0, 0), .biases = row_at(beta, 0, 0), .eps = eps, .warps = count};
    warp warps[MAX_WARPS] = {{&b, 0}, {&b, 1}, {&b, 2}, {&b, 3}};
    pthread_t threads[MAX_WARPS];
    if (pthread_barrier_init(&b.barrier, NULL, count) != 0) {
        abort();
    }
    for (int i = 1; i < count; i++) {
        if (pthread_create(&threads[i], NULL, run_warp, &warps[i]) != 0) {
            abort();
        }
    }
    run_warp(&warps[0]);
    for (int i = 1; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    pthread_barrier_destroy(&b.barrier);
    return OPFUZZ_OK;
}
