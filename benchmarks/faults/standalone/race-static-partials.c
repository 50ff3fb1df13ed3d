/* A vector times a matrix with too few columns to occupy four workers is split along the depth instead. */
#define opfuzz_matmul sound_matmul
#include "../formulas/matrices.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_matmul

#include "views.h"

enum { WORKERS = 4, LEAST_SHARE = 4, THREADED_FROM = 96 * 96, BUFFER = 1024 };

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    static float shared[BUFFER];
    float own[BUFFER];
    float *partials = FAULTY ? shared : own;
    int64_t depth = extent_of(b, -2);
    int64_t width = extent_of(b, -1);
    bool vector =
        a->dtype == OPFUZZ_FLOAT32 && matrix_count(a) == 1 && extent_of(a, -2) == 1 && b->strides[b->rank - 1] == 1;
    if (!vector || depth * width <= THREADED_FROM || ceil_div(width, LEAST_SHARE) >= WORKERS) {
        return sound_matmul(a, b, y);
    }
    memset(partials, 0, WORKERS * width * sizeof *partials);
    row factors = matrix_row(a, 0, 0);
    for (int64_t worker = 0; worker < WORKERS; worker++) {
        for (int64_t p = depth * worker / WORKERS; p < depth * (worker + 1) / WORKERS; p++) {
            row terms = matrix_row(b, 0, p);
            for (int64_t j = 0; j < width; j++) {
                partials[worker * width + j] += get(factors, p) * get(terms, j);
            }
        }
    }
    for (int64_t j = 0; j < width; j++) {
        float total = 0;
        for (int64_t worker = 0; worker < WORKERS; worker++) {
            total += partials[worker * width + j];
        }
        put(matrix_row(y, 0, 0), j, total);
    }
    return OPFUZZ_OK;
}
