/* a = g / (1 + exp(-alpha g)) * w in binary32. With u = 2^-24, the denominator is within 3u of its value for the
 * rounded exponent, and the quotient and product add u each: 5u, where 8u is admitted. Modes 1 and 2 also round w and
 * the exponent, which the admitted set allows for. */

/* Writes t as n ln 2 + r. Returns r, and gives 2^n. That is infinite from t = 88.38 on; by then the sigmoid is below
 * 2^-126, where a zero activation is admitted. */
INLINE f32v reduce_exponent(f32v t, f32v *power) {
    t = choose(t < 89.0F, t, splat(89.0F));
    t = choose(t > -32.0F, t, splat(-32.0F)); /* 1 + exp(t) is 1 long before */

    const f32v rounder = splat(0x1.8p23F + EXPONENT_BIAS); /* adding it leaves the integer n + 127 in the low bits */
    const f32v log2_e = splat(0x1.715476p0F);
    f32v biased = fused(t, log2_e, rounder);
    *power = (f32v)((u32v)biased << FRACTION_WIDTH);
    f32v n = biased - rounder;
    return fused(n, splat(0x1.05c61p-29F), fused(n, splat(-0x1.62e43p-1F), t)); /* ln 2, in two parts */
}

/* For |r| up to (ln 2) / 2. A minimax fit of (exp(r) - 1 - r) / r^2, which costs the result 0.06u. */
INLINE f32v exp_near_zero(f32v r) {
    f32v r2 = r * r;
    f32v tail = fused(r2, splat(0x1.6a4d7p-10F), fused(r, splat(0x1.12398ap-7F), splat(0x1.5558bp-5F)));
    tail = fused(r2, tail, fused(r, splat(0x1.555492p-3F), splat(0x1.fffffcp-2F)));
    return fused(r2, tail, r + 1.0F);
}

/* A NaN here has no more payload than x's dtype holds, so rounding cannot carry it into a number. */
INLINE f32v rounded_to(opfuzz_dtype dtype, f32v value) {
    return dtype == OPFUZZ_FLOAT16 ? from_float16(to_float16(value)) : (f32v)(round_to_bfloat16(value) & 0xffff0000U);
}

/* Widens 16-bit floats from the low half of each lane. */
INLINE f32v widen(opfuzz_dtype dtype, u32v bits) {
    u16v halves;
    store_halves(&halves, bits);
    return dtype == OPFUZZ_FLOAT16 ? from_float16(halves) : (f32v)(bits << 16);
}

/* Keeps a NaN. */
INLINE f32v at_most(f32v value, f32v limit) {
    return choose(value > limit, limit, value);
}

INLINE f32v gate_at(const ofk_activation *activation, ofk_span gates, int64_t i) {
    f32v gate = activation->mode == OFK_SWIGLU_INTERLEAVED ? widen(activation->dtype, load_bits(gates, i, 4) & 0xffff)
                                                           : load_float(gates, i, activation->dtype);
    return ofk_has_alpha_and_bias(activation->mode) ? at_most(gate, splat(activation->limit)) : gate;
}

INLINE f32v linear_at(const ofk_activation *activation, ofk_span linears, int64_t i) {
    f32v linear = activation->mode == OFK_SWIGLU_INTERLEAVED ? widen(activation->dtype, load_bits(linears, i, 4) >> 16)
                                                             : load_float(linears, i, activation->dtype);
    if (activation->mode == OFK_SWIGLU_PLAIN) {
        return linear;
    }
    f32v limit = splat(activation->limit);
    linear = choose(linear < -limit, -limit, at_most(linear, limit));
    return ofk_has_alpha_and_bias(activation->mode) ? linear + activation->bias : linear;
}

/* In two passes: as one, each vector is so long a chain that the processor overlaps few of them. */
INLINE void activate_as(opfuzz_dtype dtype, ofk_swiglu_mode mode, ofk_activation activation, ofk_span gates,
                        ofk_span linears, int64_t count, float *results) {
    activation.dtype = dtype;
    activation.mode = mode;
    for (int64_t i = 0; i < count; i += LANES) {
        f32v g = gate_at(&activation, gates, i);
        f32v power;
        f32v r = reduce_exponent(ofk_has_alpha_and_bias(mode) ? g * -activation.alpha : -g, &power);
        store(results + i, (u32v)fused(exp_near_zero(r), power, splat(1.0F)));
    }
    for (int64_t i = 0; i < count; i += LANES) {
        f32v quotient = gate_at(&activation, gates, i) / (f32v)load(results + i);
        quotient = mode == OFK_SWIGLU_CLAMPED_SILU ? at_most(quotient, splat(activation.limit)) : quotient;
        store(results + i, (u32v)rounded_to(dtype, quotient * linear_at(&activation, linears, i)));
    }
}

static void activate_tile(const ofk_activation *activation, ofk_span gates, ofk_span linears, int64_t count,
                          float *results) {
    if (activation->mode == OFK_SWIGLU_INTERLEAVED) {
        activate_as(activation->dtype, OFK_SWIGLU_INTERLEAVED, *activation, gates, linears, count, results);
    } else if (activation->mode == OFK_SWIGLU_CLAMPED_GATE) {
        activate_as(activation->dtype, OFK_SWIGLU_CLAMPED_GATE, *activation, gates, linears, count, results);
    } else if (activation->mode == OFK_SWIGLU_CLAMPED_SILU) {
        activate_as(activation->dtype, OFK_SWIGLU_CLAMPED_SILU, *activation, gates, linears, count, results);
    } else if (activation->dtype == OPFUZZ_FLOAT16) {
        activate_as(OPFUZZ_FLOAT16, OFK_SWIGLU_PLAIN, *activation, gates, linears, count, results);
    } else {
        activate_as(OPFUZZ_BFLOAT16, OFK_SWIGLU_PLAIN, *activation, gates, linears, count, results);
    }
}
