/* A tensor's elements: a recipe, so that a case of billions of elements stays small and a shape can change without its
 * values. A plain list is a cycle that is as long as the tensor. */
#ifndef OPFUZZ_CASE_FILL_H
#define OPFUZZ_CASE_FILL_H

#include "harness/case/dtype.h"

#include <string.h>

/* Element i takes turn t = i / run. The numbers are stored in engine inputs. */
typedef enum {
    FILL_NONE = 0,    /* an output with no recording, or an empty input */
    FILL_CYCLE = 1,   /* values[t % count] */
    FILL_SCATTER = 2, /* values[(the high 32 bits of SplitMix64's output t for `seed`) * count >> 32] */
    FILL_RAMP = 3,    /* values[0], moved t * step places along the dtype's order and held to its finite range */
} fill_kind;

enum { FILL_MAX_PATCHES = 64 };

typedef struct {
    int64_t index;
    uint64_t bits;
} fill_patch;

/* All zero is a valid FILL_NONE. The buffer is kept when the recipe changes, so steady use allocates nothing. */
typedef struct {
    fill_kind kind;
    int width;       /* bytes a value: dtype_size */
    uint8_t *values; /* owned; FP4 is unpacked here */
    int64_t count;
    size_t capacity;
    int64_t run;
    uint64_t seed;
    int64_t step;
    int patch_count; /* a later patch wins, and one past the end does nothing */
    fill_patch patches[FILL_MAX_PATCHES];
} fill;

/* Element `index` of an array of values `width` bytes wide. Every supported host is little-endian. */
static inline uint64_t bits_load(const void *array, int width, int64_t index) {
    switch (width) {
    case 1:
        return ((const uint8_t *)array)[index];
    case 2:
        return ((const uint16_t *)array)[index];
    case 4:
        return ((const uint32_t *)array)[index];
    default:
        return ((const uint64_t *)array)[index];
    }
}

static inline void bits_store(void *array, int width, int64_t index, uint64_t bits) {
    switch (width) {
    case 1:
        ((uint8_t *)array)[index] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)array)[index] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)array)[index] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)array)[index] = bits;
    }
}

static inline uint64_t fill_value(const fill *recipe, int64_t index) {
    return bits_load(recipe->values, recipe->width, index);
}

static inline void fill_set_value(fill *recipe, int64_t index, uint64_t bits) {
    bits_store(recipe->values, recipe->width, index, bits);
}

/* Starts a recipe anew, with `count` values that the caller sets, a run of 1 and no patches. */
void fill_reset(fill *recipe, fill_kind kind, opfuzz_dtype dtype, int64_t count);

/* The same, with one value for every element. */
void fill_set_constant(fill *recipe, opfuzz_dtype dtype, uint64_t bits);

/* Changes the number of values. Those that stay are kept; new ones are for the caller to set. */
void fill_resize(fill *recipe, int64_t count);

/* Returns false when there is no room for another. */
bool fill_add_patch(fill *recipe, int64_t index, uint64_t bits);

void fill_copy(fill *to, const fill *from);
void fill_release(fill *recipe);

/* Whether `values` lists exactly `count` elements, with nothing else to apply. */
bool fill_is_list(const fill *recipe, int64_t count);

/* Whether every element but the patches is all zero bits, so that untouched pages can stand for them. */
bool fill_is_zero(const fill *recipe);

/* One element, patches included. A recipe with no values gives 0. */
uint64_t fill_element(const fill *recipe, opfuzz_dtype dtype, int64_t index);

/* Writes `count` elements from `first` on, unpacked, into an array aligned to their size. */
void fill_expand(const fill *recipe, opfuzz_dtype dtype, int64_t first, int64_t count, void *array);

#endif
