/* The passes that make elements plain. */
#include "harness/case/scalar.h"
#include "harness/run/shrink/shrinker.h"

#include <math.h>
#include <stdlib.h>

enum { SHORT_LIST = 64, LONGEST_LIST = 1 << 21, MOST_PIECES = 96, FEW_ELEMENTS = 16 };

static const operand *best_input(const shrinker *self, int slot) {
    return &self->best->operands[slot];
}

static fill *draft_fill(shrinker *self, int slot) {
    return &shrinker_draft(self)->operands[slot].elements;
}

/* How far a value is from plain: 0, then 1, then by its digits. */
static int oddness(opfuzz_dtype dtype, uint64_t bits) {
    double value = scalar_to_double(dtype, bits);
    if (value == 0 || !isfinite(value)) {
        return value == 0 ? 2 * (bits != 0) : 16 + (isnan(value) != 0) + (bits != scalar_from_double(dtype, value));
    }
    int exponent = ilogb(value);
    uint64_t digits = (uint64_t)ldexp(fabs(value), 52 - exponent);
    return 1 + 2 * (value < 0) + 4 * (52 - __builtin_ctzll(digits)) + (exponent < 0 ? 1 - exponent : exponent);
}

/* Replaces a recipe, but not its patches, by 0, by 1 or by its own first value. */
static void flatten_recipe(shrinker *self, int slot) {
    const operand *tensor = best_input(self, slot);
    opfuzz_dtype dtype = tensor->dtype;
    uint64_t choices[] = {0, scalar_from_double(dtype, 1), fill_value(&tensor->elements, 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        const fill *recipe = &tensor->elements;
        if (recipe->count == 1 && recipe->kind == FILL_CYCLE && fill_value(recipe, 0) == choices[i]) {
            return;
        }
        int patch_count = recipe->patch_count;
        fill *draft = draft_fill(self, slot);
        fill_set_constant(draft, dtype, choices[i]);
        draft->patch_count = patch_count;
        if (shrinker_offer(self)) {
            return;
        }
    }
}

static void drop_patches(shrinker *self, int slot) {
    const fill *recipe = &best_input(self, slot)->elements;
    for (int piece = recipe->patch_count; piece > 0; piece /= 2) {
        for (int first = 0; first + piece <= recipe->patch_count && !shrinker_stopped(self);) {
            fill *draft = draft_fill(self, slot);
            draft->patch_count -= piece;
            memmove(&draft->patches[first], &draft->patches[first + piece],
                    (size_t)(draft->patch_count - first) * sizeof *draft->patches);
            first += shrinker_offer(self) ? 0 : piece;
        }
    }
}

/* Makes the recipe a short cycle of its first values. */
static void shorten_recipe(shrinker *self, int slot) {
    const fill *recipe = &best_input(self, slot)->elements;
    for (int64_t count = 2; count < recipe->count && count <= SHORT_LIST; count *= 2) {
        fill *draft = draft_fill(self, slot);
        draft->kind = FILL_CYCLE;
        draft->seed = 0;
        draft->count = count;
        shrinker_offer(self);
    }
    if (recipe->run > 1) {
        draft_fill(self, slot)->run = 1;
        shrinker_offer(self);
    }
}

void shrink_recipes(shrinker *self) {
    for (int slot = 0; slot < self->best->op->input_count; slot++) {
        const operand *tensor = best_input(self, slot);
        if (operand_stored_count(tensor) > SHORT_LIST && tensor->elements.count > 0 && !shrinker_stopped(self)) {
            flatten_recipe(self, slot);
            drop_patches(self, slot);
            shorten_recipe(self, slot);
        }
    }
}

/* Sets those elements of a range that are odder than `bits`. */
static bool offer_range(shrinker *self, int slot, int64_t first, int64_t length, uint64_t bits) {
    if (shrinker_stopped(self)) {
        return false;
    }
    opfuzz_dtype dtype = best_input(self, slot)->dtype;
    int plain = oddness(dtype, bits);
    fill *draft = draft_fill(self, slot);
    bool changed = false;
    for (int64_t i = first; i < MIN(first + length, draft->count); i++) {
        uint64_t own = fill_value(draft, i);
        if (own != bits && own != 0 && (bits == 0 || oddness(dtype, own) > plain)) {
            fill_set_value(draft, i, bits);
            changed = true;
        }
    }
    return !changed || shrinker_offer(self);
}

/* Sets as much of a list as it can to one value, by halves. */
static void clear_list(shrinker *self, int slot, uint64_t bits) {
    index_range pieces[MOST_PIECES + 2] = {{0, best_input(self, slot)->elements.count}};
    int end = 1;
    for (int i = 0; i < end; i++) {
        index_range piece = pieces[i];
        if (!offer_range(self, slot, piece.first, piece.length, bits) && piece.length > 1 && end < MOST_PIECES) {
            pieces[end++] = (index_range){piece.first, piece.length / 2};
            pieces[end++] = (index_range){piece.first + piece.length / 2, piece.length - piece.length / 2};
        }
    }
}

/* A long list that is one value but for a few elements becomes a recipe. */
static void compress_list(shrinker *self, int slot, uint64_t bits) {
    const operand *tensor = best_input(self, slot);
    fill *draft = draft_fill(self, slot);
    fill_set_constant(draft, tensor->dtype, bits);
    for (int64_t i = 0; i < tensor->elements.count; i++) {
        uint64_t own = fill_value(&tensor->elements, i);
        if (own != bits && !fill_add_patch(draft, i, own)) {
            return;
        }
    }
    shrinker_offer(self);
}

static double with_digits(double value, int digits) {
    int shift = digits - 1 - ilogb(value);
    return ldexp(rint(ldexp(value, shift)), -shift);
}

static void simplify_element(shrinker *self, int slot, int64_t index) {
    static const double plain[] = {2, -1, 0.5, 3, -2, 4, 1.5, INFINITY, NAN};
    const operand *tensor = best_input(self, slot);
    opfuzz_dtype dtype = tensor->dtype;
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++) {
        if (isfinite(plain[i]) || !isfinite(scalar_to_double(dtype, fill_value(&tensor->elements, index)))) {
            offer_range(self, slot, index, 1, scalar_from_double(dtype, plain[i]));
        }
    }
    double value = scalar_to_double(dtype, fill_value(&tensor->elements, index));
    if (!isfinite(value) || value == 0) {
        return;
    }
    value = offer_range(self, slot, index, 1, scalar_from_double(dtype, fabs(value))) ? fabs(value) : value;
    for (int step = ilogb(value); step != 0; step /= 2) {
        double nearer = ldexp(value, -step);
        if (abs(ilogb(nearer)) < abs(ilogb(value)) &&
            offer_range(self, slot, index, 1, scalar_from_double(dtype, nearer))) {
            value = scalar_to_double(dtype, fill_value(&tensor->elements, index));
        }
        if (value == 0) {
            return;
        }
    }
    for (int digits = 1; digits < 24 && with_digits(value, digits) != value; digits++) {
        offer_range(self, slot, index, 1, scalar_from_double(dtype, with_digits(value, digits)));
    }
}

static void shrink_list(shrinker *self, int slot) {
    const operand *tensor = best_input(self, slot);
    int64_t count = operand_stored_count(tensor);
    uint64_t choices[] = {0, scalar_from_double(tensor->dtype, 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(choices) && fill_is_list(&tensor->elements, count); i++) {
        clear_list(self, slot, choices[i]);
        if (count > SHORT_LIST) {
            compress_list(self, slot, choices[i]);
        }
    }
    for (int64_t i = 0; i < count && count <= FEW_ELEMENTS; i++) {
        simplify_element(self, slot, i);
    }
}

void shrink_values(shrinker *self) {
    for (int slot = 0; slot < self->best->op->input_count; slot++) {
        operand *tensor = &self->best->operands[slot];
        int64_t count = operand_stored_count(tensor);
        if (count > 0 && count <= SHORT_LIST) {
            operand_list_elements(tensor);
        }
        if (count > 0 && count <= LONGEST_LIST && fill_is_list(&tensor->elements, count)) {
            shrink_list(self, slot);
        }
    }
}
