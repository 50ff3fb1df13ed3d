#include "harness/case/scalar.h"
#include "harness/ops/xlog1py/xlog1py.h"
#include "harness/search/op_search.h"
#include "harness/search/pick.h"
#include "harness/search/values/fills.h"

#include <math.h>

/* Where a logarithm changes method: 1 + y near a power of two, or near that times the root of two, or y near a limit
 * below which a short series serves. */
static double method_boundary(rng *random) {
    static const double factors[] = {1, G_SQRT2, G_SQRT2, 1.5, 4.0 / 3};
    if (pick_percent(random, 40)) {
        double sign = pick_sign(random);
        int digits = (int)pick_spread(random, 1, 32);
        return sign * (pick_percent(random, 70) ? ldexp(1, -digits) : pow(10, -(digits % 9)));
    }
    int exponent = (int)pick_spread(random, 1, 128) - 1;
    return ldexp(PICK(random, factors), random_one_in(random, 2) ? exponent : -exponent % 25) - 1;
}

static double choose_y(rng *random, uint32_t relation) {
    double fraction = random_fraction(random);
    switch (relation % 6) {
    case 0:
        return -1 + ldexp(fraction, -(int)random_below(random, 26));
    case 1:
        return ldexp(pick_sign(random) * (1 + fraction), -(int)pick_spread(random, 1, 40));
    case 2:
        return 4 * fraction * fraction - 1;
    case 3:
        return ldexp(1 + fraction, (int)pick_spread(random, 1, 128) - 1);
    default:
        return method_boundary(random);
    }
}

/* An x that puts the result at an end of its range, or just under a power of two, where an ulp is least. */
static uint64_t aim_x(rng *random, const dtype_info *info, double y) {
    double largest = scalar_to_double(info->dtype, info->largest);
    double least = scalar_to_double(info->dtype, 1);
    double targets[] = {largest, ldexp(least, info->mantissa_bits), least / 2, least * 1.5, 2};
    double target = PICK(random, targets);
    return palette_nudge(info, random, scalar_from_double(info->dtype, pick_sign(random) * target / log1p(y)), 1);
}

static void relate(draft *d, uint32_t relation, uint64_t bits[CALL_MAX_INPUTS]) {
    rng *random = &d->random;
    const dtype_info *x_info = dtype_describe(d->call.operands[XLOG1PY_X].dtype);
    const dtype_info *y_info = dtype_describe(d->call.operands[XLOG1PY_Y].dtype);
    uint32_t x_choice = relation >> 16 & 7;
    if (x_choice == 0) {
        /* The table of special values, in which the order of the tests matters. */
        static const double xs[] = {0.0, -0.0, 0.0, INFINITY, -INFINITY, NAN, 1, -2};
        static const double ys[] = {-1, -1, -2, 0.0, -0.0, INFINITY, -INFINITY, NAN};
        bits[XLOG1PY_X] = scalar_from_double(x_info->dtype, PICK(random, xs));
        bits[XLOG1PY_Y] =
            pick_percent(random, 80) ? scalar_from_double(y_info->dtype, PICK(random, ys)) : bits[XLOG1PY_Y];
        return;
    }
    int reach = (int)pick_spread(random, 1, y_info->mantissa_bits) - 1;
    uint64_t y = scalar_from_double(y_info->dtype, choose_y(random, relation));
    bits[XLOG1PY_Y] = palette_nudge(y_info, random, y, reach);
    if (x_choice <= 2) {
        bits[XLOG1PY_X] = aim_x(random, x_info, scalar_to_double(y_info->dtype, bits[XLOG1PY_Y]));
    }
}

/* Below -1 every result is NaN, which hides all else, so most cases fold such values into the domain. */
static void fill_values(draft *d) {
    fills_draw(d);
    operand *y = &d->call.operands[XLOG1PY_Y];
    const dtype_info *info = dtype_describe(y->dtype);
    uint64_t minus_one = scalar_from_double(y->dtype, -1);
    int percent = pick_percent(&d->random, 75) ? 90 : 0;
    for (int64_t i = 0; i < y->elements.count; i++) {
        uint64_t bits = fill_value(&y->elements, i);
        if (bits > minus_one && pick_percent(&d->random, percent)) {
            fill_set_value(&y->elements, i, bits ^ palette_sign_bit(info));
        }
    }
}

const op_search xlog1py_search = {
    .broadcasts = true,
    .own_dtypes = {[XLOG1PY_Y] = DTYPE_BIT(OPFUZZ_FLOAT32) | DTYPE_BIT(OPFUZZ_FLOAT16) | DTYPE_BIT(OPFUZZ_BFLOAT16)},
    .element_cost = 18,
    .relate = relate,
    .fill = fill_values,
};
