#include "tests/kernels/trial.h"

#include <opfuzz/variants.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

trial *trial_create(trial_operator op) {
    trial *t = calloc(1, sizeof *t);
    if (t == NULL) {
        abort();
    }
    t->op = op;
    t->call.attrs = t->attrs;
    return t;
}

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t bytes) {
    return (bytes + page_size() - 1) / page_size() * page_size();
}

static void release(trial_tensor *tensors, int count) {
    for (trial_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        if (tensor->storage != NULL) {
            size_t usable = whole_pages(tensor->bytes);
            munmap(tensor->storage + tensor->bytes - usable, usable + page_size());
        }
    }
}

void trial_destroy(trial *t) {
    release(t->inputs, TRIAL_INPUTS);
    release(t->outputs, TRIAL_OUTPUTS);
    free(t);
}

int trial_element_bits(opfuzz_dtype dtype) {
    switch (dtype) {
    case OPFUZZ_FLOAT64:
    case OPFUZZ_INT64:
        return 64;
    case OPFUZZ_FLOAT32:
    case OPFUZZ_INT32:
        return 32;
    case OPFUZZ_FLOAT16:
    case OPFUZZ_BFLOAT16:
    case OPFUZZ_INT16:
        return 16;
    case OPFUZZ_FLOAT4_E2M1:
    case OPFUZZ_FLOAT4_E1M2:
        return 4;
    default:
        return 8;
    }
}

static void allocate(trial_tensor *tensor, opfuzz_dtype dtype, trial_shape shape, const int64_t *strides) {
    release(tensor, 1);
    int64_t count = 1;
    int64_t span = 1;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        tensor->shape[axis] = shape.extent[axis];
        tensor->strides[axis] = strides != NULL ? strides[axis] : count;
        span += (shape.extent[axis] - 1) * tensor->strides[axis];
        count *= shape.extent[axis];
    }
    tensor->bytes = count == 0 ? 0 : (size_t)(span * trial_element_bits(dtype) + 7) / 8;
    size_t usable = whole_pages(tensor->bytes);
    uint8_t *pages =
        mmap(NULL, usable + page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + usable, page_size(), PROT_NONE) != 0) {
        abort();
    }
    tensor->storage = pages + usable - tensor->bytes;
    tensor->view = (opfuzz_tensor){tensor->storage, dtype, shape.rank, tensor->shape, tensor->strides};
}

trial_tensor *trial_input(trial *t, int slot, opfuzz_dtype dtype, trial_shape shape, const int64_t *strides) {
    allocate(&t->inputs[slot], dtype, shape, strides);
    t->call.inputs[slot] = &t->inputs[slot].view;
    return &t->inputs[slot];
}

trial_tensor *trial_output(trial *t, int slot, opfuzz_dtype dtype, trial_shape shape, const int64_t *strides) {
    allocate(&t->outputs[slot], dtype, shape, strides);
    t->call.outputs[slot] = &t->outputs[slot].view;
    return &t->outputs[slot];
}

void trial_swiglu_outputs(trial *t) {
    trial_shape shape = {.rank = t->inputs[0].view.rank};
    memcpy(shape.extent, t->inputs[0].shape, sizeof shape.extent);
    shape.extent[(t->attrs[ACTIVATE_DIM].integer + shape.rank) % shape.rank] /= 2;
    trial_output(t, 0, (opfuzz_dtype)t->attrs[DST_TYPE].integer, shape, NULL);

    int64_t axis = (t->attrs[AXIS].integer + shape.rank) % shape.rank;
    bool packed_groups = t->call.inputs[1] != NULL && axis == shape.rank - 2;
    int64_t extent = shape.extent[axis];
    shape.extent[axis] = packed_groups ? extent / 64 + t->inputs[1].shape[0] : (extent + 63) / 64;
    shape.extent[shape.rank++] = 2;
    trial_output(t, 1, OPFUZZ_FLOAT8_E8M0, shape, NULL);
}

void trial_put(trial_tensor *tensor, int64_t place, uint64_t bits) {
    int size = trial_element_bits(tensor->view.dtype) / 8;
    memcpy(tensor->storage + place * size, &bits, size);
}

uint64_t trial_get(const trial_tensor *tensor, int64_t place) {
    int width = trial_element_bits(tensor->view.dtype);
    if (width == 4) {
        return (tensor->storage[place / 2] >> (place % 2 * 4)) & 0xf;
    }
    uint64_t bits = 0;
    memcpy(&bits, tensor->storage + place * (width / 8), width / 8);
    return bits;
}

static opfuzz_swiglu_mx_quant_attrs swiglu_attrs(const attr_value *a) {
    return (opfuzz_swiglu_mx_quant_attrs){
        a[ACTIVATE_DIM].integer, a[ACTIVATE_LEFT].integer != 0,
        a[SWIGLU_MODE].integer,  a[CLAMP_LIMIT].real,
        a[GLU_ALPHA].real,       a[GLU_BIAS].real,
        a[GROUP_MODE].integer,   a[AXIS].integer,
        a[DST_TYPE].integer,     (opfuzz_round_mode)a[ROUND_MODE].integer,
        a[SCALE_ALG].integer,    a[MAX_DTYPE_VALUE].real,
    };
}

opfuzz_status trial_call(trial *t, int variant) {
    const opfuzz_tensor *const *in = t->call.inputs;
    const opfuzz_tensor *const *out = t->call.outputs;
    opfuzz_swiglu_mx_quant_attrs attrs = swiglu_attrs(t->attrs);
    opfuzz_select_variant(variant);
    switch (t->op) {
    case ADD_EXAMPLE:
        return opfuzz_add_example(in[0], in[1], out[0]);
    case XLOG1PY:
        return opfuzz_xlog1py(in[0], in[1], out[0]);
    case MAXIMUM_GRAD:
        return opfuzz_maximum_grad(in[0], in[1], in[2], t->attrs[GRAD_X].integer, t->attrs[GRAD_Y].integer, out[0],
                                   out[1]);
    case CUMMIN:
        return opfuzz_cummin(in[0], t->attrs[DIM].integer, out[0], out[1]);
    default:
        return opfuzz_swiglu_mx_quant(in[0], in[1], &attrs, out[0], out[1]);
    }
}

opfuzz_status trial_run(trial *t, int variant) {
    for (int i = 0; i < TRIAL_OUTPUTS; i++) {
        if (t->outputs[i].storage != NULL) {
            memset(t->outputs[i].storage, TRIAL_PREFILL, t->outputs[i].bytes);
        }
    }
    return trial_call(t, variant);
}

uint64_t trial_digest(const trial *t) {
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (int i = 0; i < TRIAL_OUTPUTS; i++) {
        for (size_t byte = 0; byte < t->outputs[i].bytes; byte++) {
            hash = (hash ^ t->outputs[i].storage[byte]) * 0x100000001b3;
        }
    }
    return hash;
}
