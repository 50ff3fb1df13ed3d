/* Single values of any input dtype, drawn by theme. */
#ifndef OPFUZZ_SEARCH_VALUES_PALETTE_H
#define OPFUZZ_SEARCH_VALUES_PALETTE_H

#include "harness/base/random.h"
#include "harness/case/dtype.h"

typedef enum {
    THEME_ORDINARY,   /* what a network holds */
    THEME_WHOLE,      /* a few small whole numbers: ties, and sums that are exact */
    THEME_ANY,        /* any finite pattern */
    THEME_NEIGHBOURS, /* a few steps from the centre: equal once narrowed */
    THEME_BINADE,     /* of about the centre's size */
    THEME_SPARSE,     /* few bits set, or few clear: results on rounding ties */
    THEME_ONE_BIT,    /* the centre with a bit flipped: equal if only a part is compared */
    THEME_TINY,       /* subnormal, or nearly */
    THEME_HUGE,       /* near the ends of the range */
    THEME_SPECIAL,    /* palette_special */
    THEME_MIXED,      /* another theme each time */
} value_theme;

typedef struct {
    const dtype_info *info;
    value_theme theme;
    uint64_t centre;
    int sign;            /* of every float, or 0 for both */
    int special_percent; /* draws that leave the theme for palette_special */
} palette;

/* A palette with every field chosen at random. */
palette palette_choose(rng *random, opfuzz_dtype dtype);

uint64_t palette_draw(const palette *source_palette, rng *random);

/* A zero, infinity, NaN, end of a range, or a value on or beside a limit of some narrower type or library function. */
uint64_t palette_special(const dtype_info *info, rng *random);

/* The value a few places away in the dtype's order, up to 2^`reach`. */
uint64_t palette_nudge(const dtype_info *info, rng *random, uint64_t bits, int reach);

static inline uint64_t palette_sign_bit(const dtype_info *info) {
    return UINT64_C(1) << (info->bits - 1);
}

#endif
