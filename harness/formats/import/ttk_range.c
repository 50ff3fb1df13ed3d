#include "harness/formats/import/ttk_range.h"

#include "harness/case/scalar.h"
#include "harness/formats/case_file/value.h"

#include <inttypes.h>
#include <math.h>

/* As in TTK, a missing bound is -2 or 2, a NaN bound draws as 0, and bounds and extras make up a quarter of the data.
 */
enum { POOL_SIZE = 512, DEFAULT_BOUND = 2, NAMED_ONE_IN = 4 };

/* A value that the dtype cannot hold becomes the nearest that it can. */
static bool read_point(const json_t *range, size_t index, opfuzz_dtype dtype, uint64_t *bits, GError **error) {
    const json_t *value = json_array_get(range, json_array_size(range) == 1 ? 0 : index);
    uint64_t wide = 0;
    if (value == NULL || json_is_null(value)) {
        *bits = scalar_from_double(dtype, index == 0 ? -DEFAULT_BOUND : DEFAULT_BOUND);
    } else if (!value_read_element(value, dtype, bits, NULL)) {
        if (!value_read_element(value, OPFUZZ_FLOAT64, &wide, error)) {
            return false;
        }
        *bits = scalar_step(dtype, scalar_from_double(dtype, scalar_to_double(OPFUZZ_FLOAT64, wide)), 0);
    }
    return true;
}

static uint64_t draw(opfuzz_dtype dtype, uint64_t low, uint64_t high, rng *random) {
    if (low == high || (scalar_is_nan(dtype, low) && scalar_is_nan(dtype, high))) {
        return low;
    }
    low = scalar_is_nan(dtype, low) ? 0 : low;
    high = scalar_is_nan(dtype, high) ? 0 : high;
    int64_t first = MIN(scalar_ordinal(dtype, low), scalar_ordinal(dtype, high));
    int64_t last = MAX(scalar_ordinal(dtype, low), scalar_ordinal(dtype, high));
    double from = scalar_to_double(dtype, scalar_from_ordinal(dtype, first));
    double to = scalar_to_double(dtype, scalar_from_ordinal(dtype, last));
    double most = 0.99 * scalar_to_double(dtype, dtype_describe(dtype)->largest);
    /* Evenly over a float's patterns is evenly over its exponents, which TTK does when a range spans 0 and reaches an
     * end. */
    if (!dtype_is_float(dtype) || (from < 0 && to > 0 && fmax(-from, to) > most)) {
        uint64_t choices = (uint64_t)last - (uint64_t)first + 1;
        uint64_t step = choices != 0 ? random_bits(random) % choices : random_bits(random);
        return scalar_from_ordinal(dtype, (int64_t)((uint64_t)first + step));
    }
    double share = random_fraction(random);
    return scalar_from_double(dtype, fmin(fmax(from * (1 - share) + to * share, from), to));
}

json_t *ttk_range_recipe(const json_t *range, opfuzz_dtype dtype, rng *random, GError **error) {
    if (range != NULL && !json_is_null(range) && !json_is_array(range)) {
        value_unexpected(range, "(low, high)", error);
        return NULL;
    }
    size_t count = MAX(json_array_size(range), 2);
    g_autofree uint64_t *points = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        if (!read_point(range, i, dtype, &points[i], error)) {
            return NULL;
        }
    }
    json_t *values = json_array();
    for (size_t i = 0; i < (count == 2 && points[0] == points[1] ? 1 : POOL_SIZE); i++) {
        uint64_t bits =
            i % NAMED_ONE_IN == 0 ? points[i / NAMED_ONE_IN % count] : draw(dtype, points[0], points[1], random);
        json_array_append_new(values, json_sprintf("bits:%" PRIx64, bits));
    }
    return json_pack("{so sI}", "scatter", values, "seed", (json_int_t)random_below(random, INT32_MAX));
}
