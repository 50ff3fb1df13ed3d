#include "harness/judge/written.h"

#include "harness/case/memory/view.h"

#include <xxhash.h>

enum { CHUNK = 2048 };

static uint64_t prefill_pattern(opfuzz_dtype dtype, uint8_t prefill) {
    return prefill * UINT64_C(0x0101010101010101) >> (64 - dtype_describe(dtype)->bits);
}

static bool holds_pattern(const void *array, int width, int64_t count, uint64_t pattern) {
    /* Most arrays lack even the first byte, and the library finds that out fastest. */
    if (memchr(array, (int)(pattern & 0xff), (size_t)(count * width)) == NULL) {
        return false;
    }
    for (int64_t i = 0; i < count; i++) {
        if (bits_load(array, width, i) == pattern) {
            return true;
        }
    }
    return false;
}

/* Which NaN a sound kernel computes can depend on the alignment of its own scratch. */
static inline void unify_nans(void *array, int width, int64_t count, const dtype_info *info) {
    uint32_t magnitude = (uint32_t)((UINT64_C(1) << (info->bits - 1)) - 1);
    uint32_t infinity = (uint32_t)info->largest + 1;
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits = (uint32_t)bits_load(array, width, i);
        bits_store(array, width, i, (bits & magnitude) > infinity ? magnitude : bits);
    }
}

output_digest digest_output(const opfuzz_tensor *view, int64_t count, uint8_t prefill) {
    output_digest digest = {0};
    int width = dtype_size(view->dtype);
    uint64_t pattern = prefill_pattern(view->dtype, prefill);
    uint64_t chunk[CHUNK];
    for (int64_t first = 0; first < count; first += CHUNK) {
        int64_t length = MIN(CHUNK, count - first);
        view_read(view, first, length, chunk);
        if (view->dtype == OPFUZZ_FLOAT32) {
            unify_nans(chunk, 4, length, dtype_describe(view->dtype));
        } else if (view->dtype == OPFUZZ_FLOAT16 || view->dtype == OPFUZZ_BFLOAT16) {
            unify_nans(chunk, 2, length, dtype_describe(view->dtype));
        }
        digest.hash = XXH3_64bits_withSeed(chunk, (size_t)(length * width), digest.hash);
        digest.shows_prefill = digest.shows_prefill || holds_pattern(chunk, width, length, pattern);
    }
    return digest;
}

int64_t find_written(const opfuzz_tensor *view, int64_t count, uint8_t prefill) {
    int width = dtype_size(view->dtype);
    uint64_t pattern = prefill_pattern(view->dtype, prefill);
    uint64_t chunk[CHUNK];
    for (int64_t first = 0; first < count; first += CHUNK) {
        int64_t length = MIN(CHUNK, count - first);
        view_read(view, first, length, chunk);
        for (int64_t i = 0; i < length; i++) {
            if (bits_load(chunk, width, i) != pattern) {
                return first + i;
            }
        }
    }
    return -1;
}

bool is_marked(const element_marks *marks, int64_t index) {
    return marks->words != NULL && (marks->words[index / 64] >> (index % 64) & 1) != 0;
}

element_marks marks_create(int64_t count) {
    return (element_marks){.words = g_new0(uint64_t, (size_t)(count / 64 + 1))};
}

void marks_set(element_marks *marks, int64_t index) {
    if (!is_marked(marks, index)) {
        marks->words[index / 64] |= UINT64_C(1) << (index % 64);
        marks->first = marks->count++ == 0 ? index : MIN(marks->first, index);
    }
}

void mark_prefilled(element_marks *marks, const opfuzz_tensor *view, int64_t count, uint8_t prefill) {
    element_marks kept = marks_create(count);
    int width = dtype_size(view->dtype);
    uint64_t pattern = prefill_pattern(view->dtype, prefill);
    uint64_t chunk[CHUNK];
    for (int64_t first = 0; first < count; first += CHUNK) {
        int64_t length = MIN(CHUNK, count - first);
        view_read(view, first, length, chunk);
        for (int64_t index = first; index < first + length; index++) {
            if (bits_load(chunk, width, index - first) == pattern &&
                (marks->words == NULL || is_marked(marks, index))) {
                marks_set(&kept, index);
            }
        }
    }
    marks_release(marks);
    *marks = kept;
}

void marks_release(element_marks *marks) {
    g_free(marks->words);
    *marks = (element_marks){0};
}
