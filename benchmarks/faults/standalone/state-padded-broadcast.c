/* Dense operands are padded to tiles of 32 by 32. A broadcast within the tiles is built into a cached program. */
#define opfuzz_xlog1py sound_xlog1py
#include "../sound/xlog1py.c" /* NOLINT(bugprone-suspicious-include) */
#undef opfuzz_xlog1py

#include "valid.h"
#include "views.h"

enum { SIDE = 32, PROGRAMS = 16, ROWS = 1, COLUMNS = 2 };

typedef struct program_key {
    int64_t rank;
    int64_t broadcasts; /* of either operand */
    int64_t dtypes[2];
    int64_t padded[2][OPFUZZ_MAX_RANK];
} program_key;

typedef struct program {
    program_key key;
    int repeats[2];
} program;

static int repeated_axes(const opfuzz_tensor *t, const opfuzz_tensor *z) {
    bool rows = aligned_extent(t, z->rank, z->rank - 2) != extent_of(z, -2);
    bool columns = aligned_extent(t, z->rank, z->rank - 1) != extent_of(z, -1);
    return (rows ? ROWS : 0) | (columns ? COLUMNS : 0);
}

static const program *find_program(const program *wanted) {
    static program cache[PROGRAMS];
    static int next;
    for (int i = 0; i < PROGRAMS; i++) {
        if (memcmp(&cache[i].key, &wanted->key, sizeof wanted->key) == 0 &&
            (FAULTY || memcmp(cache[i].repeats, wanted->repeats, sizeof wanted->repeats) == 0)) {
            return &cache[i];
        }
    }
    next = (next + 1) % PROGRAMS;
    cache[next] = *wanted;
    return &cache[next];
}

/* What an operand gives to one element of z. Its padding holds zeros. */
static float read_tiled(const opfuzz_tensor *t, int repeats, const opfuzz_tensor *z, int64_t position) {
    int64_t at = 0;
    for (int d = z->rank - 1; d >= 0; d--) {
        int64_t index = position % z->shape[d];
        position /= z->shape[d];
        if (d >= z->rank - 2) {
            index = repeats & (d == z->rank - 1 ? COLUMNS : ROWS) ? 0 : index;
            if (index >= aligned_extent(t, z->rank, d)) {
                return 0;
            }
        }
        at += index * aligned_stride(t, z->rank, d);
    }
    return load_float(t, at);
}

opfuzz_status opfuzz_xlog1py(const opfuzz_tensor *x, const opfuzz_tensor *y, const opfuzz_tensor *z) {
    if (!xlog1py_has_work(x, y, z) || z->rank < 2 || !is_dense(x) || !is_dense(y) || !is_dense(z)) {
        return sound_xlog1py(x, y, z);
    }
    const opfuzz_tensor *operands[] = {x, y};
    program wanted = {.key.rank = z->rank};
    for (int k = 0; k < 2; k++) {
        wanted.repeats[k] = repeated_axes(operands[k], z);
        wanted.key.broadcasts |= wanted.repeats[k];
        wanted.key.dtypes[k] = operands[k]->dtype;
        for (int d = 0; d < z->rank; d++) {
            int64_t extent = aligned_extent(operands[k], z->rank, d);
            wanted.key.padded[k][d] = d < z->rank - 2 ? extent : ceil_div(extent, SIDE) * SIDE;
        }
    }
    if (wanted.key.broadcasts == 0) {
        return sound_xlog1py(x, y, z);
    }
    const program *found = find_program(&wanted);
    int64_t count = element_count(z);
    for (int64_t i = 0; i < count; i++) {
        float logarithm = xlog_logarithm(read_tiled(y, found->repeats[1], z, i));
        store_bits(z, i, narrow(z->dtype, xlog_product(read_tiled(x, found->repeats[0], z, i), logarithm)));
    }
    return OPFUZZ_OK;
}
