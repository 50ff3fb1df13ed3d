/* matmul through packed tiles, attention with a running maximum, and rope. */
#include "rows.h"

#include <stdlib.h>

enum { TILE = 32, KEY_TILE = 64 };

/* Row i of one of a tensor's matrices. */
static row matrix_row(const opfuzz_tensor *t, int64_t matrix, int64_t i) {
    return row_at(t, t->rank - 1, matrix * t->shape[t->rank - 2] + i);
}

static int64_t matrix_count(const opfuzz_tensor *t) {
    return product(t->rank - 2, t->shape);
}

/* Copies a tile that is `height` by `width`, with rows of TILE. */
static void pack(float *tile, const opfuzz_tensor *t, int64_t matrix, int64_t top, int64_t left, int64_t height,
                 int64_t width) {
    for (int64_t i = 0; i < height; i++) {
        row source = matrix_row(t, matrix, top + i);
        for (int64_t j = 0; j < width; j++) {
            tile[i * TILE + j] = get(source, left + j);
        }
    }
}

static void multiply_tile(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y, int64_t matrix,
                          int64_t top, int64_t left) {
    int64_t k = a->shape[a->rank - 1];
    int64_t height = smaller(TILE, a->shape[a->rank - 2] - top);
    int64_t width = smaller(TILE, b->shape[b->rank - 1] - left);
    float as[TILE * TILE] = {0};
    float bs[TILE * TILE] = {0};
    float sums[TILE * TILE] = {0};
    for (int64_t front = 0; front < k; front += TILE) {
        int64_t depth = smaller(TILE, k - front);
        pack(as, a, matrix, top, front, height, depth);
        pack(bs, b, matrix, front, left, depth, width);
        for (int64_t i = 0; i < height * width; i++) {
            for (int64_t p = 0; p < depth; p++) {
                sums[i] += as[i / width * TILE + p] * bs[p * TILE + i % width];
            }
        }
    }
    for (int64_t i = 0; i < height; i++) {
        row out = matrix_row(y, matrix, top + i);
        for (int64_t j = 0; j < width; j++) {
            put(out, left + j, sums[i * width + j]);
        }
    }
}

opfuzz_status opfuzz_matmul(const opfuzz_tensor *a, const opfuzz_tensor *b, const opfuzz_tensor *y) {
    for (int64_t matrix = 0; matrix < matrix_count(y); matrix++) {
        for (int64_t top = 0; top < y->shape[y->rank - 2]; top += TILE) {
            for (int64_t left = 0; left < y->shape[y->rank - 1]; left += TILE) {
                multiply_tile(a, b, y, matrix, top, left);
            }
        }
    }
    return OPFUZZ_OK;
}

static float score(row query, row key) {
    float total = 0;
    for (int64_t i = 0; i < query.length; i++) {
        total += get(query, i) * get(key, i);
    }
    return total / sqrtf((float)query.length);
}

/* The query sees the keys below `seen`. Masked values are still multiplied by their weight of zero, as the formula has
 * it. */
static void attend(row query, const opfuzz_tensor *k, const opfuzz_tensor *v, int64_t matrix, int64_t seen, float *sums,
                   row out) {
    int64_t keys = k->shape[k->rank - 2];
    float peak = -INFINITY;
    float total = 0;
    memset(sums, 0, out.length * sizeof *sums);
    for (int64_t begin = 0; begin < keys; begin += KEY_TILE) {
        int64_t count = smaller(KEY_TILE, keys - begin);
        float scores[KEY_TILE];
        float next = peak;
        for (int64_t j = 0; j < count; j++) {
            scores[j] = begin + j < seen ? score(query, matrix_row(k, matrix, begin + j)) : -INFINITY;
            next = larger(scores[j], next);
        }
        float shift = next == -INFINITY ? 0 : next;
        float rescale = expf(peak - shift);
        total *= rescale;
        for (int64_t e = 0; e < out.length; e++) {
            sums[e] *= rescale;
        }
        for (int64_t j = 0; j < count; j++) {
            float weight = expf(scores[j] - shift);
            row value = matrix_row(v, matrix, begin + j);
            total += weight;
            for (int64_t e = 0; e < out.length; e++) {
                sums[e] += weight * get(value, e);
            }
        }
        peak = next;
    }
    for (int64_t e = 0; e < out.length; e++) {
        put(out, e, sums[e] / total);
    }
}

opfuzz_status opfuzz_attention(const opfuzz_tensor *q, const opfuzz_tensor *k, const opfuzz_tensor *v, bool causal,
                               const opfuzz_tensor *y) {
    int64_t queries = q->shape[q->rank - 2];
    int64_t keys = k->shape[k->rank - 2];
    float *sums = malloc(v->shape[v->rank - 1] * sizeof *sums);
    for (int64_t matrix = 0; sums != NULL && matrix < matrix_count(q); matrix++) {
        for (int64_t i = 0; i < queries; i++) {
            attend(matrix_row(q, matrix, i), k, v, matrix, causal ? i + 1 : keys, sums, matrix_row(y, matrix, i));
        }
    }
    free(sums);
    return OPFUZZ_OK;
}

opfuzz_status opfuzz_rope(const opfuzz_tensor *x, const opfuzz_tensor *cosines, const opfuzz_tensor *sines,
                          bool interleaved, const opfuzz_tensor *y) {
    int axis = x->rank - 1;
    int64_t half = cosines->shape[1];
    for (int64_t number = 0; number < row_count(x, axis); number++) {
        row in = row_at(x, axis, number);
        row out = row_at(y, axis, number);
        row cosine = row_at(cosines, 1, number % cosines->shape[0]);
        row sine = row_at(sines, 1, number % sines->shape[0]);
        for (int64_t i = 0; i < half; i++) {
            int64_t first = interleaved ? 2 * i : i;
            int64_t second = interleaved ? 2 * i + 1 : half + i;
            float a = get(in, first);
            float b = get(in, second);
            put(out, first, a * get(cosine, i) - b * get(sine, i));
            put(out, second, b * get(cosine, i) + a * get(sine, i));
        }
    }
    return OPFUZZ_OK;
}
