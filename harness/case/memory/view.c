#include "harness/case/memory/view.h"

enum { COPY_CHUNK = 1024 };

int64_t view_count(const opfuzz_tensor *view) {
    uint64_t count = view != NULL;
    for (int axis = 0; view != NULL && axis < view->rank; axis++) {
        count *= (uint64_t)MAX(view->shape[axis], 0);
    }
    return (int64_t)count;
}

/* Elements from `data` to the element `index`. */
static int64_t view_offset(const opfuzz_tensor *view, int64_t index) {
    int64_t offset = 0;
    for (int axis = view->rank - 1; axis >= 0 && index > 0; axis--) {
        offset += index % view->shape[axis] * view->strides[axis];
        index /= view->shape[axis];
    }
    return offset;
}

static uint8_t load_nibble(const uint8_t *data, int64_t offset) {
    return (data[offset / 2] >> (offset % 2 * 4)) & 0xf;
}

static void store_nibble(uint8_t *data, int64_t offset, uint64_t bits) {
    int shift = (int)(offset % 2 * 4);
    data[offset / 2] = (uint8_t)((data[offset / 2] & (0xf0 >> shift)) | (bits & 0xf) << shift);
}

uint64_t view_load(const opfuzz_tensor *view, int64_t index) {
    int64_t offset = view_offset(view, index);
    return dtype_is_packed(view->dtype) ? load_nibble(view->data, offset)
                                        : bits_load(view->data, dtype_size(view->dtype), offset);
}

void view_store(const opfuzz_tensor *view, int64_t index, uint64_t bits) {
    if (dtype_is_packed(view->dtype)) {
        store_nibble(view->data, view_offset(view, index), bits);
    } else {
        bits_store(view->data, dtype_size(view->dtype), view_offset(view, index), bits);
    }
}

void view_walk_start(view_walk *walk, const opfuzz_tensor *view, int64_t first, int64_t count) {
    walk->offset = 0;
    walk->length = 0;
    walk->left = count;
    walk->shape[0] = 1;
    walk->strides[0] = 1;
    int last = 0;
    for (int axis = view->rank - 1; axis >= 0 && count > 0; axis--) {
        if (view->shape[axis] == 1) {
            continue;
        }
        if (walk->shape[last] > 1 && view->strides[axis] == walk->shape[last] * walk->strides[last]) {
            walk->shape[last] *= view->shape[axis];
        } else {
            last += walk->shape[last] > 1;
            walk->shape[last] = view->shape[axis];
            walk->strides[last] = view->strides[axis];
        }
    }
    walk->rank = last + 1;
    walk->stride = walk->strides[0];
    for (int axis = 0; axis <= last; axis++) {
        walk->position[axis] = first > 0 ? first % walk->shape[axis] : 0;
        walk->offset += walk->position[axis] * walk->strides[axis];
        first = first > 0 ? first / walk->shape[axis] : 0;
    }
}

bool view_walk_next(view_walk *walk) {
    walk->left -= walk->length;
    if (walk->left <= 0) {
        return false;
    }
    walk->position[0] += walk->length;
    walk->offset += walk->length * walk->stride;
    for (int axis = 0; axis + 1 < walk->rank && walk->position[axis] == walk->shape[axis]; axis++) {
        walk->offset += walk->strides[axis + 1] - walk->shape[axis] * walk->strides[axis];
        walk->position[axis] = 0;
        walk->position[axis + 1]++;
    }
    walk->length = MIN(walk->left, walk->shape[0] - walk->position[0]);
    return true;
}

static void copy_strided(void *to, int64_t to_stride, const void *from, int64_t from_stride, int64_t count, int width) {
    if (to_stride == 1 && from_stride == 1 && count >= 16) {
        memcpy(to, from, (size_t)(count * width));
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        bits_store(to, width, i * to_stride, bits_load(from, width, i * from_stride));
    }
}

void view_read(const opfuzz_tensor *view, int64_t first, int64_t count, void *array) {
    int width = dtype_size(view->dtype);
    uint8_t *to = array;
    view_walk walk;
    for (view_walk_start(&walk, view, first, count); view_walk_next(&walk); to += walk.length * width) {
        if (!dtype_is_packed(view->dtype)) {
            copy_strided(to, 1, (const uint8_t *)view->data + walk.offset * width, walk.stride, walk.length, width);
            continue;
        }
        for (int64_t i = 0; i < walk.length; i++) {
            to[i] = load_nibble(view->data, walk.offset + i * walk.stride);
        }
    }
}

void view_write(const opfuzz_tensor *view, int64_t first, int64_t count, const void *array) {
    int width = dtype_size(view->dtype);
    const uint8_t *from = array;
    view_walk walk;
    for (view_walk_start(&walk, view, first, count); view_walk_next(&walk); from += walk.length * width) {
        if (!dtype_is_packed(view->dtype)) {
            copy_strided((uint8_t *)view->data + walk.offset * width, walk.stride, from, 1, walk.length, width);
            continue;
        }
        for (int64_t i = 0; i < walk.length; i++) {
            store_nibble(view->data, walk.offset + i * walk.stride, from[i]);
        }
    }
}

void view_copy(const opfuzz_tensor *to, const opfuzz_tensor *from) {
    uint64_t chunk[COPY_CHUNK];
    int64_t count = view_count(from);
    for (int64_t first = 0; first < count; first += COPY_CHUNK) {
        view_read(from, first, MIN(COPY_CHUNK, count - first), chunk);
        view_write(to, first, MIN(COPY_CHUNK, count - first), chunk);
    }
}

opfuzz_tensor view_stored(const opfuzz_tensor *view, int64_t shape[CASE_MAX_RANK]) {
    opfuzz_tensor stored = *view;
    for (int axis = 0; axis < view->rank; axis++) {
        shape[axis] = view->strides[axis] == 0 ? MIN(view->shape[axis], 1) : view->shape[axis];
    }
    stored.shape = shape;
    return stored;
}
