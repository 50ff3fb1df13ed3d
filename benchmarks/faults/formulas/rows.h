/* Rows of strided tensors, for the sound kernels of the catalogue's operators. They take valid calls only. */
#ifndef FORMULAS_ROWS_H
#define FORMULAS_ROWS_H

#include "../sound/tensor.h"

enum { LANES = 8, CORES = 8, SPLIT_FROM = 1 << 16 };

/* A tensor's elements along one axis. */
typedef struct row {
    const opfuzz_tensor *tensor;
    int64_t start;
    int64_t step;
    int64_t length;
} row;

static inline int axis_of(const opfuzz_tensor *t, int64_t dim) {
    return (int)(dim < 0 ? dim + t->rank : dim);
}

/* Row `number` along an axis. With an axis of -1, each element is a row. */
static inline row row_at(const opfuzz_tensor *t, int axis, int64_t number) {
    row r = {t, 0, axis < 0 ? 0 : t->strides[axis], axis < 0 ? 1 : t->shape[axis]};
    for (int d = t->rank - 1; d >= 0; d--) {
        if (d != axis) {
            r.start += number % t->shape[d] * t->strides[d];
            number /= t->shape[d];
        }
    }
    return r;
}

static inline int64_t row_count(const opfuzz_tensor *t, int axis) {
    return axis < 0 ? element_count(t) : element_count(t) / t->shape[axis];
}

static inline float get(row r, int64_t i) {
    return load_float(r.tensor, r.start + i * r.step);
}

static inline void put(row r, int64_t i, float value) {
    store_bits(r.tensor, r.start + i * r.step, narrow(r.tensor->dtype, value));
}

/* The value once it has been stored in a dtype. */
static inline float through(opfuzz_dtype dtype, float value) {
    return widen(dtype, narrow(dtype, value));
}

static inline float larger(float a, float b) {
    return a > b || isnan(a) ? a : b;
}

/* One term of a sum, from an element and a value that the whole row shares. */
typedef float (*term_function)(row r, int64_t i, float shared);

static inline float sum_in_lanes(row r, int64_t begin, int64_t end, term_function term, float shared) {
    float lanes[LANES] = {0};
    for (int64_t i = begin; i < end; i += LANES) {
        for (int lane = 0; lane < LANES; lane++) {
            lanes[lane] = i + lane < end ? lanes[lane] + term(r, i + lane, shared) : lanes[lane];
        }
    }
    float total = 0;
    for (int lane = 0; lane < LANES; lane++) {
        total += lanes[lane];
    }
    return total;
}

/* A long row is shared among the cores. */
static inline float row_sum(row r, term_function term, float shared) {
    int64_t cores = r.length > SPLIT_FROM ? CORES : 1;
    int64_t share = ceil_div(r.length, cores);
    float total = 0;
    for (int64_t core = 0; core < cores; core++) {
        total += sum_in_lanes(r, core * share, smaller((core + 1) * share, r.length), term, shared);
    }
    return total;
}

static inline float plain_term(row r, int64_t i, float shared) {
    (void)shared;
    return get(r, i);
}

#endif
