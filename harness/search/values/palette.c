#include "harness/search/values/palette.h"

#include "harness/case/scalar.h"
#include "harness/search/pick.h"

static uint64_t low_bits(int count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* Any pattern becomes one that the dtype can hold. */
static uint64_t wrap(const dtype_info *info, uint64_t bits) {
    return bits & low_bits(info->family == DTYPE_BOOL ? 1 : info->bits);
}

/* A finite float's magnitude, from an exponent field that is held to the range. */
static uint64_t compose(const dtype_info *info, int64_t field, uint64_t mantissa) {
    field = CLAMP(field, 0, (int64_t)(info->largest >> info->mantissa_bits));
    return (uint64_t)field << info->mantissa_bits | (mantissa & low_bits(info->mantissa_bits));
}

static uint64_t whole_float(const dtype_info *info, int64_t value) {
    if (value == 0) {
        return 0;
    }
    int exponent = floor_log2(value);
    return compose(info, info->bias + exponent, (uint64_t)value << (info->mantissa_bits - exponent));
}

static uint64_t sparse_bits(rng *random, int width) {
    uint64_t bits = 0;
    for (int64_t count = random_below(random, 3); count > 0; count--) {
        bits |= UINT64_C(1) << (pick_percent(random, 30) ? 0 : random_below(random, width));
    }
    return pick_percent(random, 25) ? ~bits : bits;
}

uint64_t palette_nudge(const dtype_info *info, rng *random, uint64_t bits, int reach) {
    int64_t steps = pick_between(random, -(INT64_C(1) << reach), INT64_C(1) << reach);
    if (info->family != DTYPE_FLOAT) {
        return wrap(info, bits + (uint64_t)steps);
    }
    uint64_t sign = bits & palette_sign_bit(info);
    int64_t magnitude = (int64_t)MIN(bits ^ sign, info->largest) + steps;
    if (magnitude < 0) {
        return (sign ^ palette_sign_bit(info)) | MIN((uint64_t)(-1 - magnitude), info->largest);
    }
    return sign | MIN((uint64_t)magnitude, info->largest);
}

static uint64_t special_nan(const dtype_info *info, rng *random) {
    uint64_t infinity = info->largest + 1;
    uint64_t payloads[] = {info->quiet_nan, info->quiet_nan, 1, UINT64_MAX, random_bits(random) | 1};
    return compose(info, 0, PICK(random, payloads)) | infinity;
}

static uint64_t special_float(const dtype_info *info, rng *random) {
    /* Limits of float16, bfloat16 and binary32, of their integers, of exp, and of the usual integer types. */
    static const double landmarks[] = {0.5,     2,       65504,   65520,    0x1p-14,  0x1p-24,  0x1p-25, 0x1p-23,
                                       0x1p-12, 256,     2048,    0x1p23,   0x1p24,   0x1p31,   0x1p32,  0x1p53,
                                       0x1p63,  0x1p127, 0x1p128, 0x1p-126, 0x1p-149, 88.72284, 11.09,   1e30};
    enum { ZERO, INFINITE, NOT_A_NUMBER, ONE, EDGE, LANDMARK };
    static const uint8_t weights[] = {
        [ZERO] = 22, [INFINITE] = 16, [NOT_A_NUMBER] = 18, [ONE] = 12, [EDGE] = 18, [LANDMARK] = 14};
    uint64_t least_normal = UINT64_C(1) << info->mantissa_bits;
    uint64_t edges[] = {1, 1, 2, 3, least_normal - 1, least_normal, info->largest, info->largest, info->largest - 1};
    uint64_t sign = random_one_in(random, 2) ? palette_sign_bit(info) : 0;
    switch (PICK_WEIGHTED(random, weights)) {
    case ZERO:
        return sign;
    case INFINITE:
        return sign | (info->largest + info->has_infinity);
    case NOT_A_NUMBER:
        return sign | special_nan(info, random);
    case ONE:
        return sign | whole_float(info, 1);
    case EDGE:
        return sign | PICK(random, edges);
    default:
        return palette_nudge(info, random, sign | scalar_from_double(info->dtype, PICK(random, landmarks)), 0);
    }
}

static uint64_t special_integer(const dtype_info *info, rng *random) {
    /* Where narrower integers wrap, and where floats stop holding every integer. */
    static const int borders[] = {7, 8, 11, 15, 16, 24, 24, 31, 32, 53};
    uint64_t ends[] = {0, 1, UINT64_MAX, info->largest, info->largest, info->largest + 1, info->largest + 1};
    if (pick_percent(random, 55)) {
        return wrap(info, PICK(random, ends));
    }
    uint64_t border = UINT64_C(1) << (PICK(random, borders) % info->bits);
    return palette_nudge(info, random, random_one_in(random, 2) ? border : -border, 1);
}

uint64_t palette_special(const dtype_info *info, rng *random) {
    return info->family == DTYPE_FLOAT ? wrap(info, special_float(info, random)) : special_integer(info, random);
}

static uint64_t draw_magnitude(const palette *source_palette, value_theme theme, rng *random) {
    const dtype_info *info = source_palette->info;
    int64_t centre_field = (int64_t)((source_palette->centre & ~palette_sign_bit(info)) >> info->mantissa_bits);
    uint64_t mantissa = random_bits(random);
    switch (theme) {
    case THEME_ORDINARY:
        return compose(info, info->bias + pick_between(random, -4, 3), mantissa);
    case THEME_WHOLE:
        return whole_float(info, (int64_t)(mantissa % 4));
    case THEME_BINADE:
        return compose(info, centre_field + pick_between(random, -1, 1), mantissa);
    case THEME_SPARSE:
        centre_field -= pick_percent(random, 50) ? random_below(random, info->mantissa_bits + 3) : 0;
        return compose(info, centre_field, sparse_bits(random, info->mantissa_bits));
    case THEME_TINY:
        return pick_percent(random, 30) ? compose(info, pick_between(random, 1, 3), mantissa)
                                        : compose(info, 0, mantissa) >> random_below(random, info->mantissa_bits);
    case THEME_HUGE:
        return compose(info, (int64_t)(info->largest >> info->mantissa_bits) - random_below(random, 3), mantissa);
    default:
        return (uint64_t)random_below(random, (int64_t)info->largest + 1);
    }
}

static uint64_t draw_integer(const palette *source_palette, value_theme theme, rng *random) {
    const dtype_info *info = source_palette->info;
    uint64_t bits = random_bits(random);
    switch (theme) {
    case THEME_ORDINARY:
        return (uint64_t)pick_between(random, source_palette->sign > 0 ? 1 : -100, source_palette->sign < 0 ? -1 : 100);
    case THEME_WHOLE:
    case THEME_TINY:
        return (uint64_t)pick_between(random, -3, 3);
    case THEME_BINADE:
        return (uint64_t)pick_sign(random) * (bits & low_bits((int)pick_between(random, 1, info->bits)));
    case THEME_SPARSE:
        return sparse_bits(random, info->bits);
    case THEME_HUGE:
        return info->largest + (uint64_t)pick_between(random, -4, 4);
    default:
        return bits;
    }
}

uint64_t palette_draw(const palette *source_palette, rng *random) {
    const dtype_info *info = source_palette->info;
    value_theme theme =
        source_palette->theme == THEME_MIXED ? (value_theme)random_below(random, THEME_MIXED) : source_palette->theme;
    if (theme == THEME_SPECIAL ||
        (source_palette->special_percent > 0 && pick_percent(random, source_palette->special_percent))) {
        return palette_special(info, random);
    }
    if (theme == THEME_NEIGHBOURS) {
        return palette_nudge(info, random, source_palette->centre, 2);
    }
    if (theme == THEME_ONE_BIT) {
        return wrap(info, source_palette->centre ^ UINT64_C(1) << random_below(random, info->bits));
    }
    if (info->family != DTYPE_FLOAT) {
        return wrap(info, draw_integer(source_palette, theme, random));
    }
    bool negative = source_palette->sign == 0 ? random_one_in(random, 2) : source_palette->sign < 0;
    return draw_magnitude(source_palette, theme, random) | (negative ? palette_sign_bit(info) : 0);
}

palette palette_choose(rng *random, opfuzz_dtype dtype) {
    static const uint8_t weights[] = {
        [THEME_ORDINARY] = 24, [THEME_WHOLE] = 12,  [THEME_ANY] = 12,    [THEME_NEIGHBOURS] = 8,
        [THEME_BINADE] = 8,    [THEME_SPARSE] = 5,  [THEME_ONE_BIT] = 3, [THEME_TINY] = 5,
        [THEME_HUGE] = 4,      [THEME_SPECIAL] = 6, [THEME_MIXED] = 13};
    static const value_theme centres[] = {THEME_ORDINARY, THEME_ANY, THEME_ANY, THEME_SPECIAL};
    static const int special_percents[] = {0, 0, 0, 0, 2, 8, 25};
    palette source_palette = {.info = dtype_describe(dtype), .theme = PICK(random, centres)};
    source_palette.centre = palette_draw(&source_palette, random);
    source_palette.theme = (value_theme)PICK_WEIGHTED(random, weights);
    source_palette.sign = pick_percent(random, 30) ? pick_sign(random) : 0;
    source_palette.special_percent = PICK(random, special_percents);
    return source_palette;
}
