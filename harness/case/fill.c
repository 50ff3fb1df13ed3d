#include "harness/case/fill.h"

#include "harness/base/random.h"
#include "harness/case/scalar.h"

void fill_resize(fill *recipe, int64_t count) {
    size_t size = (size_t)MAX(count, 1) * (size_t)MAX(recipe->width, 1);
    if (size > recipe->capacity) {
        recipe->capacity = MAX(size, 2 * recipe->capacity);
        recipe->values = g_realloc(recipe->values, recipe->capacity);
    }
    recipe->count = count;
}

void fill_reset(fill *recipe, fill_kind kind, opfuzz_dtype dtype, int64_t count) {
    recipe->kind = kind;
    recipe->width = dtype_size(dtype);
    recipe->run = 1;
    recipe->seed = 0;
    recipe->step = 0;
    recipe->patch_count = 0;
    fill_resize(recipe, count);
}

void fill_set_constant(fill *recipe, opfuzz_dtype dtype, uint64_t bits) {
    fill_reset(recipe, FILL_CYCLE, dtype, 1);
    fill_set_value(recipe, 0, bits);
}

bool fill_add_patch(fill *recipe, int64_t index, uint64_t bits) {
    if (recipe->patch_count == FILL_MAX_PATCHES) {
        return false;
    }
    recipe->patches[recipe->patch_count++] = (fill_patch){index, bits};
    return true;
}

void fill_copy(fill *to, const fill *from) {
    to->kind = from->kind;
    to->width = from->width;
    to->run = from->run;
    to->seed = from->seed;
    to->step = from->step;
    to->patch_count = from->patch_count;
    memcpy(to->patches, from->patches, (size_t)from->patch_count * sizeof *from->patches);
    fill_resize(to, from->kind == FILL_NONE ? 0 : from->count);
    if (to->count > 0) {
        memcpy(to->values, from->values, (size_t)(from->count * from->width));
    }
}

void fill_release(fill *recipe) {
    g_free(recipe->values);
    *recipe = (fill){0};
}

bool fill_is_list(const fill *recipe, int64_t count) {
    return recipe->kind == FILL_CYCLE && recipe->count == count && recipe->run == 1 && recipe->patch_count == 0;
}

static bool has_values(const fill *recipe) {
    return recipe->kind != FILL_NONE && recipe->count > 0;
}

bool fill_is_zero(const fill *recipe) {
    return !has_values(recipe) ||
           (recipe->count == 1 && fill_value(recipe, 0) == 0 && (recipe->kind != FILL_RAMP || recipe->step == 0));
}

static inline uint64_t scattered_value(const fill *recipe, int64_t turn) {
    uint64_t draw = random_mix(recipe->seed + ((uint64_t)turn + 1) * RANDOM_INCREMENT) >> 32;
    return fill_value(recipe, (int64_t)(draw * (uint64_t)recipe->count >> 32));
}

static uint64_t value_of_turn(const fill *recipe, opfuzz_dtype dtype, int64_t turn) {
    if (recipe->kind == FILL_CYCLE) {
        return fill_value(recipe, turn % recipe->count);
    }
    if (recipe->kind == FILL_SCATTER) {
        return scattered_value(recipe, turn);
    }
    int64_t steps = 0;
    if (__builtin_mul_overflow(turn, recipe->step, &steps)) {
        steps = recipe->step > 0 ? INT64_MAX : INT64_MIN;
    }
    return scalar_step(dtype, fill_value(recipe, 0), steps);
}

uint64_t fill_element(const fill *recipe, opfuzz_dtype dtype, int64_t index) {
    for (int i = recipe->patch_count - 1; i >= 0; i--) {
        if (recipe->patches[i].index == index) {
            return recipe->patches[i].bits;
        }
    }
    return has_values(recipe) ? value_of_turn(recipe, dtype, index / recipe->run) : 0;
}

static void expand_cycle(const fill *recipe, int64_t first, int64_t count, uint8_t *array) {
    int64_t width = recipe->width;
    int64_t start = first % recipe->count;
    int64_t head = MIN(count, recipe->count - start);
    int64_t done = MIN(count, recipe->count);
    memcpy(array, recipe->values + start * width, (size_t)(head * width));
    memcpy(array + head * width, recipe->values, (size_t)((done - head) * width));
    for (; done < count; done *= 2) {
        memcpy(array + done * width, array, (size_t)(MIN(done, count - done) * width));
    }
}

static void expand_turns(const fill *recipe, opfuzz_dtype dtype, int64_t first, int64_t count, void *array) {
    int64_t turn = first / recipe->run;
    int64_t left_in_turn = recipe->run - first % recipe->run;
    for (int64_t i = 0; i < count; turn++, left_in_turn = recipe->run) {
        uint64_t bits = value_of_turn(recipe, dtype, turn);
        for (int64_t end = i + MIN(left_in_turn, count - i); i < end; i++) {
            bits_store(array, recipe->width, i, bits);
        }
    }
}

void fill_expand(const fill *recipe, opfuzz_dtype dtype, int64_t first, int64_t count, void *array) {
    int width = dtype_size(dtype);
    if (!has_values(recipe)) {
        memset(array, 0, (size_t)(count * width));
    } else if (recipe->kind == FILL_CYCLE && recipe->run == 1) {
        expand_cycle(recipe, first, count, array);
    } else if (recipe->kind == FILL_SCATTER && recipe->run == 1) {
        for (int64_t i = 0; i < count; i++) {
            bits_store(array, width, i, scattered_value(recipe, first + i));
        }
    } else {
        expand_turns(recipe, dtype, first, count, array);
    }
    for (int i = 0; i < recipe->patch_count; i++) {
        const fill_patch *patch = &recipe->patches[i];
        if (patch->index >= first && patch->index - first < count) {
            bits_store(array, width, patch->index - first, patch->bits);
        }
    }
}
