/* The narrow number types, and conversion between any two types under each rounding mode. */
#ifndef ASCENDC_MODEL_RUNTIME_NUMBERS_H
#define ASCENDC_MODEL_RUNTIME_NUMBERS_H

#include <ascendc_model/runtime/rules.h>

namespace AscendC {

enum class RoundMode {
    UNKNOWN = -1,
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID
};

namespace model {

/* A binary float format. `overflow` and `nan` are the codes that those results get, without a sign. */
struct Format {
    int exponent_bits, fraction_bits, bias;
    uint32_t largest, overflow, nan;
};
inline constexpr Format float_format{8, 23, 127, 0x7f7fffff, 0x7f800000, 0x7fc00000};
inline constexpr Format half_format{5, 10, 15, 0x7bff, 0x7c00, 0x7e00};
inline constexpr Format bfloat16_format{8, 7, 127, 0x7f7f, 0x7f80, 0x7fc0};
inline constexpr Format e5m2_format{5, 2, 15, 0x7b, 0x7c, 0x7f};
inline constexpr Format e4m3_format{4, 3, 7, 0x7e, 0x7f, 0x7f};
inline constexpr Format e2m1_format{2, 1, 1, 7, 7, 0};
inline constexpr Format e1m2_format{1, 2, 1, 7, 7, 0};

/* magnitude / 2^shift, for a magnitude under 2^53 and a shift of 1 or more. */
constexpr uint64_t shift_rounded(uint64_t magnitude, int shift, bool negative, RoundMode mode) {
    shift = shift < 60 ? shift : 60;
    uint64_t kept = magnitude >> shift;
    uint64_t lost = magnitude - (kept << shift);
    uint64_t tie = uint64_t{1} << (shift - 1);
    switch (mode) {
    case RoundMode::CAST_FLOOR:
        return kept + (negative && lost != 0);
    case RoundMode::CAST_CEIL:
        return kept + (!negative && lost != 0);
    case RoundMode::CAST_ROUND:
        return kept + (lost >= tie);
    case RoundMode::CAST_TRUNC:
        return kept;
    case RoundMode::CAST_ODD:
        return kept | (lost != 0);
    default:
        return kept + (lost + (kept & 1) > tie);
    }
}

/* Saturation turns an overflow into the largest value, and NaN into 0. */
constexpr uint32_t encode(double value, const Format &format, RoundMode mode, bool saturate) {
    uint64_t bits = __builtin_bit_cast(uint64_t, value);
    bool negative = bits >> 63 != 0;
    uint32_t sign = uint32_t{negative} << (format.exponent_bits + format.fraction_bits);
    int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023;
    uint64_t fraction = bits & ((uint64_t{1} << 52) - 1);
    if (exponent == 1024) {
        return fraction != 0 ? (saturate ? 0 : format.nan) : sign | (saturate ? format.largest : format.overflow);
    }
    int least = 1 - format.bias;
    int scale = exponent > least ? exponent : least;
    uint64_t significand = fraction | uint64_t{exponent > -1023} << 52;
    uint64_t code = (static_cast<uint64_t>(scale - least) << format.fraction_bits) +
                    shift_rounded(significand, 52 - format.fraction_bits + scale - exponent, negative, mode);
    if (code > format.largest) {
        bool inward = mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD ||
                      mode == (negative ? RoundMode::CAST_CEIL : RoundMode::CAST_FLOOR);
        code = saturate || inward ? format.largest : format.overflow;
    }
    return sign | static_cast<uint32_t>(code);
}

constexpr double power_of_two(int exponent) {
    return __builtin_bit_cast(double, static_cast<uint64_t>(exponent + 1023) << 52);
}

constexpr double decode(uint32_t code, const Format &format) {
    uint32_t sign = 1U << (format.exponent_bits + format.fraction_bits);
    uint32_t magnitude = code & (sign - 1);
    uint32_t hidden = 1U << format.fraction_bits;
    int exponent = static_cast<int>(magnitude >> format.fraction_bits);
    double value = ((magnitude & (hidden - 1)) + (exponent > 0 ? hidden : 0)) *
                   power_of_two((exponent > 0 ? exponent : 1) - format.bias - format.fraction_bits);
    if (magnitude > format.largest) {
        value = magnitude == format.overflow && magnitude != format.nan ? __builtin_inf() : __builtin_nan("");
    }
    return (code & sign) != 0 ? -value : value;
}

/* A float of 8 or 16 bits. Scalar arithmetic on it goes through float. */
template <class Code, const Format &F> struct Narrow {
    Code code;

    Narrow() = default;
    template <class T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0>
    constexpr Narrow(T value)
        : code(static_cast<Code>(encode(static_cast<double>(value), F, RoundMode::CAST_RINT, false))) {}
    constexpr operator float() const {
        return static_cast<float>(decode(code, F));
    }
    constexpr Narrow &operator+=(float other) {
        return *this = *this + other;
    }
    constexpr Narrow &operator-=(float other) {
        return *this = *this - other;
    }
    constexpr Narrow &operator*=(float other) {
        return *this = *this * other;
    }
    constexpr Narrow &operator/=(float other) {
        return *this = *this / other;
    }
};

/* A byte that only Cast and the moves understand. The tag tells such types apart. */
template <int Bits, int Tag> struct Coded { uint8_t code; };

} // namespace model

/* kernel.h makes these two global. Host code has types of its own by these names. */
using half = model::Narrow<uint16_t, model::half_format>;
using bfloat16_t = model::Narrow<uint16_t, model::bfloat16_format>;

} // namespace AscendC

using fp8_e5m2_t = AscendC::model::Narrow<uint8_t, AscendC::model::e5m2_format>;
using fp8_e4m3fn_t = AscendC::model::Narrow<uint8_t, AscendC::model::e4m3_format>;
using fp8_e8m0_t = AscendC::model::Coded<8, 0>;
using hifloat8_t = AscendC::model::Coded<8, 1>;
using fp4x2_e2m1_t = AscendC::model::Coded<4, 0>;
using fp4x2_e1m2_t = AscendC::model::Coded<4, 1>;
using int4x2_t = AscendC::model::Coded<4, 2>;
using float16_t = AscendC::half;
using float32_t = float;
#if __NPU_ARCH__ == 3510

using float8_e5m2_t = fp8_e5m2_t;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
#endif

namespace AscendC {
using int4b_t = int4x2_t;
using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t, ::hifloat8_t;
} // namespace AscendC

#endif
