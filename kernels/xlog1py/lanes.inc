/* With u = 2^-24: the logarithm is within 3u of ln(1 + y) for every binary32 y, subnormals included, and the product
 * adds u. That is inside the 6u that the fp32 accuracy level admits.
 * SLEEF is not used, since its log1pf in version 3.5.1 is wrong at both ends of the range. */
#include "kernels/xlog1py/lanes.h"

/* For finite y above -1. Writes 1 + y as 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */
INLINE f32v log1p_of_ordinary(f32v y) {
    const u32v sqrt_half = (u32v)splat(0x1.6a09e6p-1F);
    i32v k = (i32v)((u32v)(y + 1.0F) - sqrt_half) >> FRACTION_WIDTH;

    /* f = y 2^-k + (2^-k - 1) never sees the rounded 1 + y, so a small y keeps all its bits.
     * Past k = 126, 2^-k is not normal, and has long been too small to matter. */
    f32v scaled = (f32v)((u32v)y - ((u32v)k << FRACTION_WIDTH));
    f32v scale = (f32v)((u32v)larger(EXPONENT_BIAS - k, splat_int(1)) << FRACTION_WIDTH);
    f32v f = scaled + (scale - 1.0F);

    /* A minimax fit of (ln(1 + f) - f) / f^2, which costs the result 0.51u. Pairs of terms shorten the chain. */
    f32v f2 = f * f;
    f32v tail = fused(f, splat(0x1.661882p-4F), splat(-0x1.25207cp-3F));
    tail = fused(f2, tail, fused(f, splat(0x1.31826p-3F), splat(-0x1.5358eap-3F)));
    tail = fused(f2, tail, fused(f, splat(0x1.98d2a8p-3F), splat(-0x1.0004b4p-2F)));
    tail = fused(f2, tail, fused(f, splat(0x1.5556f4p-2F), splat(-0x1.fffffap-2F)));

    const f32v ln2 = splat(0x1.62e43p-1F);
    return fused(__builtin_convertvector(k, f32v), ln2, fused(f2, tail, f));
}

INLINE f32v log1p_of(f32v y) {
    f32v log = choose(y == INFINITY, y, log1p_of_ordinary(y));
    log = choose(y == -1.0F, splat(-INFINITY), log);
    u32v sign = (u32v)y & SIGN_BIT;       /* news only for -0 */
    u32v undefined = ~(u32v)(y >= -1.0F); /* all ones is a NaN */
    return (f32v)((u32v)log | sign | undefined);
}

static void xlog1py_tile(const void *settings, const ofk_span *inputs, const ofk_span *outputs, int64_t count) {
    const ofk_xlog1py_dtypes dtypes = *(const ofk_xlog1py_dtypes *)settings;
    const ofk_span xs = inputs[0], ys = inputs[1], zs = outputs[0];
    for (int64_t i = 0; i < count; i += LANES) {
        f32v x = load_float(xs, i, dtypes.x);
        f32v product = x * log1p_of(load_float(ys, i, dtypes.y));
        store_float(zs, i, dtypes.x, choose(x == 0.0F, splat(0.0F), product));
    }
}

const ofk_xlog1py_lanes FOR_THIS_SET(ofk_xlog1py) = {xlog1py_tile};
