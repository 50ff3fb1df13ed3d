#include "harness/case/memory/placement.h"

#include "harness/case/limits.h"
#include "harness/case/memory/bytes.h"
#include "harness/case/memory/view.h"

enum {
    ALIGNMENT = 256,
    FENCE_ALIGNMENT = 64,
    FRONT_BAND = 512, /* at least: it reaches back to where the region opens */
    BACK_BAND = 1024,
    HALO = 64, /* junk on each side of a sparse tensor's elements */
    CHUNK = 2048,
    HUGE_PAGES_FROM = 1 << 22,
    KEPT_BYTES = 1 << 24,
};

static uint8_t *align_down(uint8_t *address, uintptr_t alignment) {
    return address - (uintptr_t)address % alignment;
}

/* Visits the stored elements of a sparse tensor with the bytes around them, until `visit` returns an address. */
static const uint8_t *visit_halos(const placement *self,
                                  const uint8_t *(*visit)(uint8_t *begin, uint8_t *end, uint8_t junk)) {
    int64_t shape[CASE_MAX_RANK];
    opfuzz_tensor stored = view_stored(&self->view, shape);
    view_walk walk;
    for (view_walk_start(&walk, &stored, 0, view_count(&stored)); view_walk_next(&walk);) {
        int64_t together = dtype_bytes(stored.dtype, walk.stride) <= HALO ? walk.length : 1;
        for (int64_t i = 0; i < walk.length; i += together) {
            uint8_t *first = self->begin + dtype_bytes(stored.dtype, walk.offset + i * walk.stride);
            uint8_t *last = first + dtype_bytes(stored.dtype, (together - 1) * walk.stride + 1);
            const uint8_t *found = visit(MAX(first - HALO, self->begin), MIN(last + HALO, self->end), self->junk);
            if (found != NULL) {
                return found;
            }
        }
    }
    return NULL;
}

static const uint8_t *paint(uint8_t *begin, uint8_t *end, uint8_t junk) {
    memset(begin, junk, (size_t)(end - begin));
    return NULL;
}

static const uint8_t *find_change(uint8_t *begin, uint8_t *end, uint8_t junk) {
    return bytes_find_other(begin, end, junk);
}

static void paint_surroundings(const placement *self) {
    paint(self->front, self->begin, self->junk);
    paint(self->end, self->back, self->junk);
    if (self->sparse) {
        visit_halos(self, paint);
    } else if (self->has_gaps) {
        paint(self->begin, self->end, self->junk);
    }
}

void placement_load(const placement *self, const operand *source) {
    int64_t shape[CASE_MAX_RANK];
    opfuzz_tensor stored = view_stored(&self->view, shape);
    int64_t count = view_count(&stored);
    if (operand_is_dense(source) && !dtype_is_packed(source->dtype)) {
        fill_expand(&source->elements, source->dtype, 0, count, self->begin);
        return;
    }
    uint64_t chunk[CHUNK];
    for (int64_t first = 0; first < count; first += CHUNK) {
        fill_expand(&source->elements, source->dtype, first, MIN(CHUNK, count - first), chunk);
        view_write(&stored, first, MIN(CHUNK, count - first), chunk);
    }
}

static void load_patches(const placement *self) {
    const fill *recipe = &self->source->elements;
    for (int i = 0; i < recipe->patch_count; i++) {
        if (recipe->patches[i].index >= 0 && recipe->patches[i].index < view_count(&self->view)) {
            view_store(&self->view, recipe->patches[i].index, recipe->patches[i].bits);
        }
    }
}

/* A dense tensor and its bands fill the open part of the region, so that an access past either band faults. */
static bool choose_addresses(placement *self, int64_t lead, int64_t size, bool fenced, GError **error) {
    self->back = self->home->end;
    if (fenced && (lead + size) % FENCE_ALIGNMENT == 0) {
        self->begin = self->back - size;
    } else {
        self->begin = align_down(self->back - BACK_BAND - size - lead, ALIGNMENT) + lead;
    }
    self->end = self->begin + size;
    self->view.data = self->begin;
    /* To move the opening of a sparse region would walk gigabytes of page tables. */
    bool opened = region_open_from(self->home, self->sparse ? self->home->begin : self->begin - FRONT_BAND, error);
    self->front = self->sparse ? align_down(self->begin - FRONT_BAND, FENCE_ALIGNMENT) : self->home->open;
    return opened;
}

static bool can_view_in_place(const operand *source) {
    return operand_is_dense(source) && !dtype_is_packed(source->dtype) &&
           fill_is_list(&source->elements, operand_count(source));
}

bool placement_make(placement *self, const operand *source, uint8_t junk, arena_mode mode, bool load, GError **error) {
    self->source = source;
    self->junk = junk;
    self->home = NULL;
    self->view = (opfuzz_tensor){NULL, source->dtype, source->rank, source->shape, source->strides};
    if (source->absent || source->null_data) {
        return true;
    }
    if (mode == ARENA_RECORDED && can_view_in_place(source)) {
        self->view.data = source->elements.values;
        return true;
    }
    int64_t span = operand_span(source);
    int64_t size = dtype_bytes(source->dtype, span);
    int64_t lead = dtype_bytes(source->dtype, source->offset) % ALIGNMENT;
    self->sparse = operand_is_sparse(source);
    self->has_gaps = !operand_is_dense(source) || (dtype_is_packed(source->dtype) && span % 2 != 0);
    region *home = &self->regions[self->sparse ? REGION_SPARSE : REGION_DENSE];
    if (!region_reserve(home, size + FRONT_BAND + BACK_BAND + 3L * ALIGNMENT, error)) {
        return false;
    }
    self->home = home;
    bool zero_pages = load && size >= HUGE_PAGES_FROM && !self->has_gaps && fill_is_zero(&source->elements);
    if (zero_pages) {
        region_empty(home);
    }
    if (!self->sparse && size >= HUGE_PAGES_FROM) {
        region_use_huge_pages(home, true);
    }
    /* Sparse cases mostly touch the pages that the last ones did, but nothing cheap can tell. */
    home->dirty = self->sparse ? home->dirty + operand_memory(source) / 4 : MAX(home->dirty, size + 1);
    if (!choose_addresses(self, lead, size, mode == ARENA_FENCED, error)) {
        return false;
    }
    paint_surroundings(self);
    if (zero_pages) {
        load_patches(self);
    } else if (load) {
        placement_load(self, source);
    }
    return true;
}

void placement_fill(const placement *self, uint8_t byte) {
    if (self->home == NULL) {
        return;
    }
    if (!self->has_gaps) {
        paint(self->begin, self->end, byte);
        return;
    }
    int64_t shape[CASE_MAX_RANK];
    opfuzz_tensor stored = view_stored(&self->view, shape);
    int64_t count = view_count(&stored);
    uint64_t chunk[CHUNK];
    memset(chunk, byte, (size_t)MIN(count, CHUNK) * sizeof *chunk);
    for (int64_t first = 0; first < count; first += CHUNK) {
        view_write(&stored, first, MIN(CHUNK, count - first), chunk);
    }
}

void placement_poison(const placement *self, bool poisoned) {
    if (self->home != NULL) {
        memory_poison(self->front, self->begin, poisoned);
        memory_poison(self->end, self->back, poisoned);
    }
}

int64_t placement_restore(const placement *self) {
    if (self->home == NULL) {
        return -1;
    }
    const operand *source = self->source;
    int64_t shape[CASE_MAX_RANK];
    opfuzz_tensor stored = view_stored(&self->view, shape);
    int64_t count = view_count(&stored);
    int64_t width = dtype_size(source->dtype);
    bool in_order = !self->has_gaps && !dtype_is_packed(source->dtype);
    int64_t changed = -1;
    uint64_t wanted[CHUNK];
    uint64_t found[CHUNK];
    for (int64_t first = 0; first < count; first += CHUNK) {
        int64_t length = MIN(CHUNK, count - first);
        fill_expand(&source->elements, source->dtype, first, length, wanted);
        if (!in_order) {
            view_read(&stored, first, length, found);
        }
        int64_t byte = bytes_find_difference((uint8_t *)wanted,
                                             in_order ? self->begin + first * width : (uint8_t *)found, length * width);
        if (byte >= 0) {
            changed = changed >= 0 ? changed : first + byte / width;
            view_write(&stored, first, length, wanted);
        }
    }
    return changed;
}

static bool to_offset(const placement *self, const uint8_t *address, int64_t *offset) {
    if (address != NULL) {
        *offset = dtype_offset_of_byte(self->view.dtype, address - self->begin);
    }
    return address != NULL;
}

bool placement_find_write_in_bands(const placement *self, int64_t *offset) {
    return self->home != NULL && (to_offset(self, bytes_find_other(self->end, self->back, self->junk), offset) ||
                                  to_offset(self, bytes_find_other(self->front, self->begin, self->junk), offset));
}

bool placement_find_write_in_gaps(const placement *self, int64_t *offset) {
    if (self->home == NULL || !self->has_gaps) {
        return false;
    }
    /* Strides may interleave in any way, so the gaps are found by making the elements look like them. */
    placement_fill(self, self->junk);
    return to_offset(
        self, self->sparse ? visit_halos(self, find_change) : find_change(self->begin, self->end, self->junk), offset);
}

void placement_trim(placement *self, bool after_failure) {
    /* A wrapped offset leaves bytes in the gaps, where the next case must not find them. */
    if (self->home != NULL && (self->home->dirty > KEPT_BYTES || (after_failure && self->sparse))) {
        region_empty(self->home);
    }
    self->home = NULL;
}

void placement_release(placement *self) {
    for (int i = 0; i < REGION_COUNT; i++) {
        region_release(&self->regions[i]);
    }
}
