/* No expression here draws twice: compilers differ in the order, and a seed must mean the same to all. */
#include <stdlib.h>

#include "tests/kernels/trial.h"

typedef struct {
    trial *trial;
    unsigned short state[3];
    int64_t size;
} maker;

static int64_t below(maker *m, int64_t limit) {
    return nrand48(m->state) / 16 % limit;
}

#define PICK(m, list) ((list)[below(m, sizeof(list) / sizeof((list)[0]))])

static uint64_t any_bits(maker *m) {
    uint64_t high = (uint32_t)jrand48(m->state);
    return high << 32 | (uint32_t)jrand48(m->state);
}

static int exponent_width(opfuzz_dtype dtype) {
    return dtype == OPFUZZ_FLOAT64 ? 11 : dtype == OPFUZZ_FLOAT16 ? 5 : 8;
}

/* Near 1 if read as a float, but one time in `rarity` anything at all, or an edge of the format. */
static uint64_t random_element(maker *m, opfuzz_dtype dtype, int64_t rarity) {
    uint64_t bits = any_bits(m);
    int width = trial_element_bits(dtype);
    if (width == 8) {
        return dtype == OPFUZZ_BOOL ? below(m, 8) != 0 : bits;
    }
    int fraction_width = width - 1 - exponent_width(dtype);
    uint64_t sign = bits & UINT64_C(1) << (width - 1);
    uint64_t bias = (UINT64_C(1) << (exponent_width(dtype) - 1)) - 1;
    if (below(m, rarity) != 0) {
        uint64_t fraction = below(m, 4) == 0 ? 0 : bits & ((UINT64_C(1) << fraction_width) - 1);
        return sign | (bias - 4 + below(m, 8)) << fraction_width | fraction;
    }
    uint64_t infinity = (2 * bias + 1) << fraction_width;
    const uint64_t rare[] = {0, 0, 1, infinity - 1, infinity, infinity + 1, bits, bits, bits, bits};
    return sign | PICK(m, rare);
}

static void fill(maker *m, trial_tensor *tensor) {
    const int64_t rarities[] = {1, 10, 1000};
    int64_t rarity = PICK(m, rarities);
    for (size_t i = 0; i < tensor->bytes * 8 / trial_element_bits(tensor->view.dtype); i++) {
        trial_put(tensor, (int64_t)i, random_element(m, tensor->view.dtype, rarity));
    }
}

/* Spends the size on the axes from a random one on. */
static trial_shape random_shape(maker *m, int least_rank, int most_rank, bool may_be_empty) {
    trial_shape shape = {.rank = least_rank + (int)below(m, most_rank - least_rank + 1)};
    int64_t left = m->size;
    int64_t start = below(m, OPFUZZ_MAX_RANK);
    for (int i = 0; i < shape.rank; i++) {
        int64_t limit = i == shape.rank - 1 || below(m, 3) == 0 ? left : left < 5 ? left : 5;
        int64_t extent = 1 + below(m, limit);
        extent -= extent > 8 && below(m, 2) == 0 ? extent % 8 : 0;
        left /= extent;
        shape.extent[(start + i) % shape.rank] = may_be_empty && below(m, 100) == 0 ? 0 : extent;
    }
    return shape;
}

/* Half are row-major. The rest are permuted and have gaps, and inputs may repeat along an axis. */
static const int64_t *random_strides(maker *m, trial_shape shape, bool is_input, int64_t *strides) {
    if (below(m, 2) == 0) {
        return NULL;
    }
    int64_t start = below(m, OPFUZZ_MAX_RANK);
    int64_t stride = 1 + below(m, 2);
    for (int i = shape.rank - 1; i >= 0; i--) {
        int64_t axis = (start + i) % shape.rank;
        strides[axis] = is_input && below(m, 8) == 0 ? 0 : stride;
        stride = stride * shape.extent[axis] + (below(m, 3) == 0);
    }
    return strides;
}

static void add_input(maker *m, int slot, opfuzz_dtype dtype, trial_shape shape) {
    int64_t strides[TRIAL_MAX_RANK];
    fill(m, trial_input(m->trial, slot, dtype, shape, random_strides(m, shape, true, strides)));
}

static void add_output(maker *m, int slot, opfuzz_dtype dtype, trial_shape shape) {
    int64_t strides[TRIAL_MAX_RANK];
    trial_output(m->trial, slot, dtype, shape, random_strides(m, shape, false, strides));
}

/* Shapes that broadcast to `whole`: each axis has one owner that keeps it, and the others may not. */
static void random_parts(maker *m, trial_shape whole, trial_shape *parts, int count) {
    int64_t leading_owner = below(m, count);
    int dropped[TRIAL_INPUTS];
    for (int i = 0; i < count; i++) {
        dropped[i] = i != leading_owner && below(m, 4) == 0 ? (int)below(m, whole.rank + 1) : 0;
        parts[i].rank = whole.rank - dropped[i];
    }
    for (int axis = 0; axis < whole.rank; axis++) {
        int64_t owner = below(m, count);
        owner = axis < dropped[owner] ? leading_owner : owner;
        for (int i = 0; i < count; i++) {
            if (axis >= dropped[i]) {
                parts[i].extent[axis - dropped[i]] = i == owner || below(m, 2) == 0 ? whole.extent[axis] : 1;
            }
        }
    }
}

static void make_add_example(maker *m) {
    opfuzz_dtype dtype = below(m, 2) == 0 ? OPFUZZ_FLOAT32 : OPFUZZ_INT32;
    trial_shape shape = random_shape(m, 0, OPFUZZ_MAX_RANK, true);
    add_input(m, 0, dtype, shape);
    add_input(m, 1, dtype, shape);
    add_output(m, 0, dtype, shape);
}

static void make_xlog1py(maker *m) {
    const opfuzz_dtype dtypes[] = {OPFUZZ_FLOAT32, OPFUZZ_FLOAT16, OPFUZZ_BFLOAT16};
    trial_shape whole = random_shape(m, 0, OPFUZZ_MAX_RANK, true);
    trial_shape parts[2];
    random_parts(m, whole, parts, 2);
    add_input(m, 0, PICK(m, dtypes), parts[0]);
    add_input(m, 1, PICK(m, dtypes), parts[1]);
    add_output(m, 0, m->trial->inputs[0].view.dtype, whole);
}

static void make_maximum_grad(maker *m) {
    const opfuzz_dtype dtypes[] = {OPFUZZ_FLOAT32, OPFUZZ_FLOAT16, OPFUZZ_BFLOAT16, OPFUZZ_INT32};
    opfuzz_dtype dtype = PICK(m, dtypes);
    trial_shape whole = random_shape(m, 0, OPFUZZ_MAX_RANK, true);
    trial_shape parts[3];
    random_parts(m, whole, parts, 3);
    for (int i = 0; i < 3; i++) {
        add_input(m, i, dtype, parts[i]);
    }
    add_output(m, 0, dtype, below(m, 2) == 0 ? whole : parts[1]);
    add_output(m, 1, dtype, below(m, 2) == 0 ? whole : parts[2]);
    int64_t disabled = below(m, 6);
    m->trial->attrs[GRAD_X].integer = disabled != 0;
    m->trial->attrs[GRAD_Y].integer = disabled != 1;
}

static void make_cummin(maker *m) {
    const opfuzz_dtype dtypes[] = {OPFUZZ_FLOAT32, OPFUZZ_FLOAT16, OPFUZZ_BFLOAT16, OPFUZZ_FLOAT64, OPFUZZ_INT8,
                                   OPFUZZ_UINT8,   OPFUZZ_INT16,   OPFUZZ_INT32,    OPFUZZ_INT64,   OPFUZZ_BOOL};
    opfuzz_dtype dtype = PICK(m, dtypes);
    trial_shape shape = random_shape(m, 0, OPFUZZ_MAX_RANK, true);
    int64_t axes = shape.rank > 0 ? shape.rank : 1;
    m->trial->attrs[DIM].integer = below(m, 2 * axes) - axes;
    add_input(m, 0, dtype, shape);
    add_output(m, 0, dtype, shape);
    add_output(m, 1, below(m, 2) == 0 ? OPFUZZ_INT32 : OPFUZZ_INT64, shape);
}

static void add_groups(maker *m, int64_t rows) {
    int64_t groups = 1 + below(m, 5);
    int64_t stride = 1 + below(m, 2);
    opfuzz_dtype dtype = below(m, 2) == 0 ? OPFUZZ_INT32 : OPFUZZ_INT64;
    trial_tensor *index = trial_input(m->trial, 1, dtype, (trial_shape){1, {groups}}, &stride);
    bool totals = below(m, 2);
    m->trial->attrs[GROUP_MODE].integer = totals;
    for (int64_t group = 0, total = 0; group < groups; group++) {
        int64_t count = below(m, rows - total + 1);
        total += count;
        trial_put(index, group * stride, totals ? total : count);
    }
}

static void random_swiglu_attrs(maker *m, attr_value *attrs) {
    const opfuzz_dtype formats[] = {OPFUZZ_FLOAT8_E5M2, OPFUZZ_FLOAT8_E4M3FN, OPFUZZ_FLOAT4_E2M1, OPFUZZ_FLOAT4_E1M2};
    const float limits[] = {7.0F, 0.3F, 1e-40F, 3e38F};
    const float reals[] = {1.702F, 1.0F, 0.0F, -0.0F, -2.5F, 40.0F, 3e38F};
    attrs[ACTIVATE_DIM].integer = -1 - below(m, 2);
    attrs[ACTIVATE_LEFT].integer = below(m, 2);
    attrs[SWIGLU_MODE].integer = attrs[ACTIVATE_DIM].integer == -1 ? below(m, 2) : 0;
    attrs[CLAMP_LIMIT].real = PICK(m, limits);
    attrs[GLU_ALPHA].real = PICK(m, reals);
    attrs[GLU_BIAS].real = PICK(m, reals);
    attrs[AXIS].integer = -1 - below(m, 2);
    attrs[SWIGLU_MODE].integer += attrs[ACTIVATE_DIM].integer == -1 && attrs[AXIS].integer == -1 ? 2 * below(m, 2) : 0;
    attrs[DST_TYPE].integer = PICK(m, formats);
    bool fp4 = attrs[DST_TYPE].integer >= OPFUZZ_FLOAT4_E2M1;
    attrs[ROUND_MODE].integer = fp4 ? below(m, 3) : OPFUZZ_ROUND_RINT;
    attrs[SCALE_ALG].integer = fp4 ? 0 : below(m, 2);
}

static void make_swiglu_mx_quant(maker *m) {
    attr_value *attrs = m->trial->attrs;
    random_swiglu_attrs(m, attrs);
    bool grouped = below(m, 3) == 0;
    bool both_last = attrs[ACTIVATE_DIM].integer == -1 && attrs[AXIS].integer == -1;
    trial_shape shape = random_shape(m, 2, (grouped && !both_last) || below(m, 2) == 0 ? 2 : 7, false);
    int64_t *columns = &shape.extent[shape.rank - 1];
    *columns += attrs[DST_TYPE].integer >= OPFUZZ_FLOAT4_E2M1 ? *columns % 2 : 0;
    int64_t rows = 1;
    for (int axis = 0; axis < shape.rank - 1; axis++) {
        rows *= shape.extent[axis];
    }
    if (grouped) {
        add_groups(m, rows);
    }
    shape.extent[shape.rank + attrs[ACTIVATE_DIM].integer] *= 2;
    add_input(m, 0, below(m, 2) == 0 ? OPFUZZ_FLOAT16 : OPFUZZ_BFLOAT16, shape);
    attrs[ACTIVATE_DIM].integer += below(m, 2) * shape.rank;
    attrs[AXIS].integer += below(m, 2) * shape.rank;
    trial_swiglu_outputs(m->trial);
}

trial *trial_create_random(trial_operator op, uint64_t seed, int64_t size) {
    static void (*const makers[])(maker *) = {make_add_example, make_xlog1py, make_maximum_grad, make_cummin,
                                              make_swiglu_mx_quant};
    uint64_t mixed = (seed + 1) * 0x9e3779b97f4a7c15;
    maker m = {trial_create(op), {(uint16_t)(mixed >> 16), (uint16_t)(mixed >> 32), (uint16_t)(mixed >> 48)}, size};
    makers[op](&m);
    return m.trial;
}
