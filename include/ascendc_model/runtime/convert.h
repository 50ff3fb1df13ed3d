/* One element of a vector: reading it, writing it, and converting it to another type. */
#ifndef ASCENDC_MODEL_RUNTIME_CONVERT_H
#define ASCENDC_MODEL_RUNTIME_CONVERT_H

#include <ascendc_model/runtime/numbers.h>

namespace AscendC::model {

template <class T> inline constexpr int bits_of = 8 * sizeof(T);
template <int Bits, int Tag> inline constexpr int bits_of<Coded<Bits, Tag>> = Bits;

template <class T> inline constexpr const Format *format_of = nullptr;
template <class Code, const Format &F> inline constexpr const Format *format_of<Narrow<Code, F>> = &F;
template <> inline constexpr const Format *format_of<float> = &float_format;
template <> inline constexpr const Format *format_of<fp4x2_e2m1_t> = &e2m1_format;
template <> inline constexpr const Format *format_of<fp4x2_e1m2_t> = &e1m2_format;

template <class T> constexpr bool is_integer = std::is_integral_v<T> || std::is_same_v<T, int4x2_t>;

template <size_t Bytes>
using Unsigned =
    std::conditional_t<Bytes == 1, uint8_t,
                       std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;
template <class T> using BitsOf = Unsigned<sizeof(T)>;

/* The type in which the model computes. It holds every value of T. */
template <class T>
using Wide =
    std::conditional_t<!is_integer<T>, double, std::conditional_t<std::is_same_v<T, uint64_t>, uint64_t, int64_t>>;

/* A 4-bit element travels in the low half of a byte. */
template <class T> T get_lane(const uint8_t *vector, int64_t lane) {
    if constexpr (bits_of<T> == 4) {
        return {static_cast<uint8_t>(vector[lane / 2] >> lane % 2 * 4 & 15)};
    } else if constexpr (std::is_same_v<T, bool>) {
        return vector[lane] != 0;
    } else {
        T value;
        memcpy(static_cast<void *>(&value), vector + lane * sizeof value, sizeof value);
        return value;
    }
}

template <class T> void set_lane(uint8_t *vector, int64_t lane, T value) {
    if constexpr (bits_of<T> == 4) {
        int shift = lane % 2 != 0 ? 4 : 0;
        vector[lane / 2] = static_cast<uint8_t>((vector[lane / 2] & 0xf0 >> shift) | (value.code & 15) << shift);
    } else {
        memcpy(vector + lane * sizeof value, &value, sizeof value);
    }
}

inline bool get_bit(const uint8_t *bits, int64_t lane) {
    return (bits[lane / 8] >> lane % 8 & 1) != 0;
}

inline void set_bit(uint8_t *bits, int64_t lane, bool value) {
    bits[lane / 8] = static_cast<uint8_t>((bits[lane / 8] & ~(1 << lane % 8)) | int{value} << lane % 8);
}

template <class T> constexpr Wide<T> widen(T value) {
    static_assert(!std::is_same_v<T, hifloat8_t>, "the values of hifloat8_t are not modelled");
    if constexpr (std::is_arithmetic_v<T>) {
        return value;
    } else if constexpr (std::is_same_v<T, int4x2_t>) {
        return (value.code ^ 8) - 8;
    } else if constexpr (std::is_same_v<T, fp8_e8m0_t>) {
        return value.code == 255 ? __builtin_nan("") : power_of_two(value.code - 127);
    } else {
        return decode(value.code, *format_of<T>);
    }
}

inline double round_to_whole(double value, RoundMode mode) {
    switch (mode) {
    case RoundMode::CAST_FLOOR:
        return floor(value);
    case RoundMode::CAST_CEIL:
        return ceil(value);
    case RoundMode::CAST_ROUND:
        return round(value);
    case RoundMode::CAST_TRUNC:
        return trunc(value);
    default:
        return nearbyint(value);
    }
}

template <class T> inline constexpr Wide<T> least_integer = std::numeric_limits<T>::min();
template <class T> inline constexpr Wide<T> most_integer = std::numeric_limits<T>::max();
template <> inline constexpr int64_t least_integer<int4x2_t> = -8;
template <> inline constexpr int64_t most_integer<int4x2_t> = 7;

template <class T, class V> T to_integer(V value, RoundMode mode, bool saturate) {
    Wide<T> result = 0;
    if constexpr (std::is_same_v<V, double>) {
        double whole = __builtin_isnan(value) ? 0 : round_to_whole(value, mode);
        bool low = whole <= static_cast<double>(least_integer<T>), high = whole >= static_cast<double>(most_integer<T>);
        if ((low || high) && (saturate || whole - whole != 0)) {
            result = low ? least_integer<T> : most_integer<T>;
        } else {
            auto magnitude = static_cast<uint64_t>(fmod(fabs(whole), 0x1p64));
            result = static_cast<Wide<T>>(whole < 0 ? 0 - magnitude : magnitude);
        }
    } else if (saturate && value > 0 && static_cast<uint64_t>(value) > static_cast<uint64_t>(most_integer<T>)) {
        result = most_integer<T>;
    } else if (saturate && value <= 0 && static_cast<int64_t>(value) < static_cast<int64_t>(least_integer<T>)) {
        result = least_integer<T>;
    } else {
        result = static_cast<Wide<T>>(value);
    }
    if constexpr (bits_of<T> == 4) {
        return {static_cast<uint8_t>(result & 15)};
    } else {
        return static_cast<T>(result);
    }
}

/* Drops the bits that a double cannot hold into a sticky one, so that only the later rounding counts. */
template <class V> double to_double_sticky(V value) {
    bool negative = value < V{1} && value != 0;
    uint64_t magnitude = negative ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
    if (magnitude >> 53 != 0) {
        magnitude = (magnitude & ~uint64_t{0x7ff}) | ((magnitude & 0x7ff) != 0 ? 0x800 : 0);
    }
    return negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

/* `value` is a Wide. */
template <class T, class V> T narrow(V value, RoundMode mode = RoundMode::CAST_RINT, bool saturate = false) {
    static_assert(!std::is_same_v<T, hifloat8_t>, "the values of hifloat8_t are not modelled");
    if constexpr (is_integer<T>) {
        return to_integer<T>(value, mode, saturate);
    } else if constexpr (std::is_same_v<T, double>) {
        return static_cast<double>(value);
    } else if constexpr (!std::is_same_v<V, double>) {
        return narrow<T>(to_double_sticky(value), mode, saturate);
    } else if constexpr (std::is_same_v<T, fp8_e8m0_t>) {
        uint32_t code = encode(fabs(value), float_format, RoundMode::CAST_TRUNC, true) >> 23;
        return {static_cast<uint8_t>(__builtin_isnan(value) ? 255 : code)};
    } else if constexpr (std::is_same_v<T, float>) {
        return mode <= RoundMode::CAST_RINT ? static_cast<float>(value)
                                            : __builtin_bit_cast(float, encode(value, float_format, mode, false));
    } else {
        return __builtin_bit_cast(T, static_cast<BitsOf<T>>(encode(value, *format_of<T>, mode, saturate)));
    }
}

/* A scalar argument as the tensors' type. */
template <class T, class S> T to_element(const S &scalar) {
    if constexpr (std::is_same_v<T, S> || std::is_arithmetic_v<T> || std::is_convertible_v<T, float>) {
        return static_cast<T>(scalar);
    } else {
        return {static_cast<uint8_t>(scalar)};
    }
}

} // namespace AscendC::model

#endif
